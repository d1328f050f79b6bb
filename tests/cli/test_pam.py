"""The PAM entry through real PAM, with service files of the test's own."""

import json
import os
import pwd
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import pytest

from dialogauth.service.admin import users as administration
from dialogauth.service.home import Home
from dialogauth.service.pam.session import is_remote
from dialogauth.service.pam.setup import pam_line
from dialogauth.service.pam.trust import weaknesses
from tests.pam import SHAPES, apply_patch, require_pam_wrapper, wrapper_variables, write_services
from tests.sample_person import enrol_sample
from tests.stores import account_of, enrol, entries_of, lock_out, require
from tests.support import ROOT, assert_one_line_error, run
from tests.talker import spoken
from tests.terminal import OWNER, PATIENCE, Terminal, answer_login, enrol_owner, next_prompt
from tests.virtual_microphone import Speaker

USER = "nobody"
"""An account that every system has, and that is not root."""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root has a privilege to guard")


class Pam:
    """One PAM service, and a shell that outlives whatever happens to its caller."""

    def __init__(self, folder, home):
        self.home, self.services = home, folder / "pam.d"
        self._status = folder / "status"
        self.line = pam_line(home)

    def run_trials(self, microphone):
        self.line += "".join(f" --sound-env {name}={it}" for name, it in microphone.env.items())

    def start(self, *options, user=USER, before="", tty="$(tty)", service="vault"):
        files = {"other": "auth required pam_deny.so\n", "vault": self.line + "\n"}
        write_services(self.services, files)
        self._status.unlink(missing_ok=True)
        wrapper = " ".join(map("=".join, wrapper_variables(self.services).items()))
        script = (
            f'trap "" HUP; {before} {wrapper} pamtester -I tty={tty} "$@" authenticate;'
            f"echo $? > {self._status}.new; mv {self._status}.new {self._status}; read end"
        )
        return Terminal(["sh", "-c", script, "sh", *options, service, user])

    def authenticated(self, terminal=None):
        wait_until(self._status.exists, terminal)
        return self._status.read_text() == "0\n"


def wait_until(condition, terminal=None):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        terminal.read() if terminal else time.sleep(0.02)


def descendants(process):
    """pamtester, the entry, and the child that records."""
    lists = Path(f"/proc/{process}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def has_ended(process):
    try:
        return "zombie" in Path(f"/proc/{process}/status").read_text()
    except OSError:
        return True


@pytest.fixture
def pam(tmp_path):
    require_pam_wrapper()
    if is_remote(os.getpid()):
        pytest.skip("the PAM entry refuses this session, which is remote")
    home = Home(tmp_path / "a home")
    if os.geteuid() == 0 and (weakness := next(weaknesses(home, thorough=False), None)):
        pytest.skip(f"the PAM entry refuses this checkout: {weakness}")
    return Pam(tmp_path, home)


@pytest.fixture(scope="module")
def enrolled(models, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pam") / "home"
    return folder, enrol_sample(folder, models, USER)


@pytest.fixture(scope="module")
def public_python():
    """This environment, through an interpreter that other users may run."""
    if os.geteuid() != 0:
        yield sys.executable
        return
    with tempfile.TemporaryDirectory() as name:
        Path(name).chmod(0o755)
        version = f"python{sysconfig.get_python_version()}"
        base = shutil.which(version, path=os.defpath) or sys.executable
        subprocess.run([base, "-m", "venv", "--without-pip", name], check=True)
        paths = f"{ROOT}\n{sysconfig.get_path('purelib')}\n"
        Path(name, "lib", version, "site-packages", "ours.pth").write_text(paths)
        python = f"{name}/bin/python"
        check = ["setpriv", f"--reuid={USER}", python, "-c", "import dialogauth, sounddevice"]
        if subprocess.call(check, cwd="/"):
            pytest.skip("other users cannot read this checkout or its environment")
        yield python


@pytest.fixture
def spoken_pam(pam, enrolled, microphone, public_python):
    shutil.copytree(enrolled[0], pam.home.folder)
    pam.line = pam.line.replace(sys.executable, public_python)
    pam.run_trials(microphone)
    if os.geteuid() == 0:
        # The sound server is the user's, as on a desktop.
        for path in (microphone.folder, *microphone.folder.rglob("*")):
            shutil.chown(path, USER)
    return pam


def test_the_owner_is_accepted_and_only_the_recorder_is_theirs(spoken_pam, microphone, shared):
    shutil.rmtree(spoken_pam.home.folder)
    enrol_owner(spoken_pam.home.folder, spoken_pam.home.models, USER)
    # The dialog is random, and turns an owner away now and then.
    for _ in range(3):
        with spoken_pam.start() as terminal:
            next_prompt(terminal, 1)
            owners = [Path(f"/proc/{pid}").stat().st_uid for pid in descendants(terminal.child.pid)]
            answer_login(terminal, microphone, Speaker(OWNER))
            if spoken_pam.authenticated(terminal):
                break
    me = os.geteuid()
    assert owners == [me, me, me or pwd.getpwnam(USER).pw_uid]
    assert spoken_pam.authenticated()
    last = entries_of(spoken_pam.home.store)[-1]
    assert (last.user, last.event, last.via) == (USER, "accepted", "pam:vault")


@pytest.mark.parametrize("way_out", ["ctrl+q", "hang-up", "caller killed", "entry terminated"])
def test_no_way_out_authenticates_or_leaves_anything_running(spoken_pam, way_out):
    with spoken_pam.start() as terminal:
        terminal.wait_for("question 1.*Listening")
        caller, entry, recorder = descendants(terminal.child.pid)
        match way_out:
            case "ctrl+q":
                terminal.press("\x11")
            case "hang-up":
                with Path(os.devnull).open() as nothing:
                    os.dup2(nothing.fileno(), terminal.child.child_fd)
            case "caller killed":
                os.kill(caller, signal.SIGKILL)
            case "entry terminated":
                os.kill(entry, signal.SIGTERM)
        watched = None if way_out == "hang-up" else terminal
        assert not spoken_pam.authenticated(watched)
        wait_until(lambda: has_ended(entry) and has_ended(recorder), watched)
        if watched:
            terminal.wait_for("Cancelled")
            assert terminal.is_restored
    assert account_of(spoken_pam.home.store, USER).logins.failures == 1


def type_code(pam, code, *options, **keywords):
    with pam.start(*options, **keywords) as terminal:
        terminal.wait_for("recovery code")
        terminal.press(f"{code}\r")
        authenticated = pam.authenticated(terminal)
        assert code not in terminal.output
        return authenticated


@pytest.fixture
def deaf_pam(pam, tmp_path):
    """No microphone, whatever this machine has."""
    (tmp_path / "no-devices").touch()
    pam.line += f" --sound-env ALSA_CONFIG_PATH={tmp_path / 'no-devices'}"
    return pam


def test_without_a_microphone_a_code_works_once_and_no_attempt_is_spent(deaf_pam):
    code = enrol(deaf_pam.home.store, "mei")[0]
    assert type_code(deaf_pam, code, user="mei")
    assert not type_code(deaf_pam, code, user="mei")
    assert account_of(deaf_pam.home.store).logins.failures == 0


def test_a_locked_user_is_offered_a_code_and_a_disabled_one_is_not(spoken_pam, enrolled):
    lock_out(spoken_pam.home.store, USER)
    assert type_code(spoken_pam, enrolled[1][0])
    administration.set_disabled(spoken_pam.home, USER, True)
    assert_refused(spoken_pam, "disabled")


def test_the_callers_variables_are_ignored(deaf_pam, tmp_path):
    store, decoy = deaf_pam.home.store, Home(tmp_path / "decoy")
    code = enrol(store, "mei")[0]
    enrol(store, "ken"), enrol(decoy.store, "mei")
    for module in ("sitecustomize", "argparse", "driver"):
        (tmp_path / f"{module}.py").write_text("import os; os._exit(7)")
    variables = {
        "DIALOGAUTH_HOME": decoy.folder,
        "PYTHONPATH": tmp_path,
        "PYTHONHOME": tmp_path,
        "TEXTUAL_DRIVER": "driver:Driver",
        "TEXTUAL_LOG": tmp_path / "log",
        "PAM_USER": "ken",
    }
    options = [word for name, value in variables.items() for word in ("-E", f"{name}={value}")]
    assert type_code(deaf_pam, code, *options, user="mei", before=f"cd {tmp_path};")
    assert not (tmp_path / "log").exists()


def assert_refused(pam, cause, *options, **keywords):
    with pam.start(*options, **keywords) as terminal:
        terminal.wait_for(cause)
        assert not pam.authenticated(terminal)


def test_remote_sessions_and_callers_without_a_terminal_are_refused(deaf_pam):
    store = deaf_pam.home.store
    enrol(store, USER)
    assert_refused(deaf_pam, "remote session", "-I", "rhost=localhost")
    assert_refused(deaf_pam, "remote session", before="SSH_CONNECTION=yes")
    assert_refused(deaf_pam, "pamtester: ", tty=":0")
    details = [entry.detail for entry in entries_of(store, events=("refused",))]
    assert details == ["remote session", "remote session", "no terminal"]
    assert account_of(store, USER).logins.failures == 0


def test_a_process_below_an_ssh_server_is_remote(tmp_path):
    (tmp_path / "sshd").symlink_to(shutil.which("sh"))
    program = f"import os; from {is_remote.__module__} import *; print(is_remote(os.getpid()))"
    command = [tmp_path / "sshd", "-c", '"$@"; true', "sh", sys.executable, "-c", program]
    assert subprocess.check_output(command, text=True) == "True\n"


def test_an_unknown_user_or_a_mistaken_line_never_authenticates(deaf_pam):
    enrol(deaf_pam.home.store, USER)
    assert_refused(deaf_pam, "not enrolled", user="ken")
    assert_refused(deaf_pam, "not spelt", user=f"{USER} ")
    line = deaf_pam.line
    deaf_pam.line = f"{line} --help"
    assert_refused(deaf_pam, "unrecognized")
    deaf_pam.line = line.replace(" -I ", " ")
    assert_refused(deaf_pam, "needs `seteuid` and `-I`")


@as_root
def test_a_home_that_is_not_roots_is_refused(deaf_pam):
    enrol(deaf_pam.home.store, USER)
    shutil.chown(deaf_pam.home.folder, USER)
    assert_refused(deaf_pam, "does not belong to root".replace(" ", r"\s*"))


@as_root
@pytest.mark.parametrize(
    "weak", ["", "home", "home/store.db", "home/settings.toml", "models/a/b", "elsewhere"]
)
def test_whatever_others_could_change_is_found(pam, tmp_path, weak):
    home = Home(tmp_path / "home", tmp_path / "models")
    for name in ("models/a/b", "elsewhere/bank.toml"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    home.change_settings(banks=["link.toml"])
    (home.folder / "link.toml").symlink_to("../elsewhere/bank.toml")
    enrol(home.store)
    assert not list(weaknesses(home, thorough=False))
    (tmp_path / weak).chmod(0o777)
    weakness = next(weaknesses(home, thorough=False))
    assert Path(weakness.partition(" can be changed")[0]).resolve() == tmp_path / weak


def test_the_command_prints_the_line_and_what_is_left_to_do(tmp_path, home_folder):
    result = run("pam", "--models", tmp_path / "no models", "--service-dir", tmp_path)
    assert result.returncode == 4
    assert result.stdout.startswith("auth required pam_exec.so ")
    assert result.stdout.endswith(f"--home {home_folder} --models [{tmp_path}/no models]\n")
    assert "Nobody is enrolled" in result.stderr
    assert "recogniser model" in result.stderr
    assert "dialogauth pam SERVICE" in result.stderr
    assert not home_folder.exists()
    assert_one_line_error(run("pam", "--home", tmp_path / "a#b"), "#")


def test_a_bad_service_folder_or_group_is_named(tmp_path):
    write_services(tmp_path, SHAPES["debian"], PASSWORD="pam_unix.so")
    here = ("--service-dir", tmp_path)
    assert_one_line_error(run("pam", "../sudo", *here), "'../sudo'")
    assert_one_line_error(run("pam", "sudo", "--service-dir", tmp_path / "absent"), "absent")
    assert_one_line_error(run("pam", "sudo", "--group", "a#b", *here), "a#b")
    assert_one_line_error(run("pam", "--group", "voice", *here), "--group")


@pytest.mark.parametrize("shape", SHAPES)
def test_the_printed_set_up_runs_the_entry_for_sudo_and_its_sibling(deaf_pam, shape):
    pam, codes = deaf_pam, enrol(deaf_pam.home.store, "mei")
    write_services(pam.services, SHAPES[shape], PASSWORD="pam_debug.so auth=success")
    printed = run("pam", "sudo", "--home", pam.home.folder, "--service-dir", pam.services).stdout
    apply_patch(printed.replace(pam_line(pam.home), pam.line), pam.services)
    for service, code in zip(["sudo", "sudo-i"], codes, strict=False):
        assert type_code(pam, code, user="mei", service=service)
        assert entries_of(pam.home.store)[-1].via == f"pam:{service}"
        assert_refused(pam, "not enrolled", user="ken", service=service)


@as_root
def test_a_sound_set_up_passes_every_check_and_one_that_skips_fails(pam, enrolled, public_python):
    def check(*arguments):
        command = [public_python, "-m", "dialogauth", "pam", "--json", "--home", enrolled[0]]
        variables = wrapper_variables(pam.services) | {"LD_PRELOAD": ""}
        result = subprocess.run(
            [*command, *arguments], env=os.environ | variables, capture_output=True, check=False
        )
        return result.returncode, json.loads(result.stdout)

    write_services(pam.services, SHAPES["fedora"], PASSWORD="pam_unix.so")
    status, report = check()
    assert status == 0
    assert not any(report["problems"].values())
    write_services(pam.services, {"sudo": f"auth include system-auth\n{report['line']}\n"})
    assert check()[0] == 4
    status, report = check("sudo", "--group", "voice")
    assert status == 4
    assert f"{pam.services}/system-auth:2" in str(report["problems"])
    apply_patch(report["patch"], pam.services)
    status, report = check("sudo")
    assert (status, report["patch"]) == (0, "")
    assert "outside the group voice are exempt" in report["notes"][0]


@as_root
def test_root_enrols_through_the_person_s_own_recorder(spoken_pam, microphone, public_python):
    home, sound = spoken_pam.home, [f"--sound-env={k}={v}" for k, v in microphone.env.items()]
    command = [public_python, "-m", "dialogauth", "enrol", USER, "--add", "--pam", "--plain"]
    with Terminal([*command, "--home", home.folder, *sound]) as terminal:
        terminal.wait_for("Start.*for 1:")
        terminal.press("\r")
        terminal.wait_for("3 5 7 2 4.*Listening")
        (recorder,) = descendants(terminal.child.pid)
        assert Path(f"/proc/{recorder}").stat().st_uid == pwd.getpwnam(USER).pw_uid
        terminal.speak(microphone, spoken("Three, five, seven, two, four."))
        terminal.wait_for("8 0 9 1 6.*Listening")
    assert len(home.store.draft(USER)[1]) == 1


def test_it_speaks_as_the_person_at_the_terminal(spoken_pam, microphone):
    require(shutil.which("espeak-ng"), "needs espeak-ng")
    spoken_pam.line += " --speak"
    with microphone.overhear() as listener, spoken_pam.start() as terminal:
        terminal.wait_for("Speaking")
        wait_until(lambda: len(descendants(terminal.child.pid)) > 3, terminal)
        owner = Path(f"/proc/{descendants(terminal.child.pid)[-1]}").stat().st_uid
        played = listener.stdout.read(4 * 16_000 * 4)
        listener.kill()
    assert owner == (os.geteuid() or pwd.getpwnam(USER).pw_uid)
    assert len(played.replace(b"\0", b"")) > 4 * 16_000 // 2
