"""The check of a service, and the changes that it prints, tried on real Linux-PAM."""

import grp
import os
import pwd

import pytest

from dialogauth.domain.errors import BadInput
from dialogauth.service.pam.review import review_installed, review_service
from dialogauth.service.pam.stack import Services
from dialogauth.service.pam.voice_line import ENTRY, VoiceLine
from tests.pam import SHAPES, apply_patch, libpam_grants, write_services

NOBODYS_GROUP = grp.getgrgid(pwd.getpwnam("nobody").pw_gid).gr_name
EXEMPTION = (
    f"auth [success=1 default=ignore] pam_succeed_if.so quiet user notingroup {NOBODYS_GROUP}\n"
)


class Machine:
    """Services in which scripts stand in for the password and the voice, and log their runs."""

    def __init__(self, root):
        self.root, self.folder = root, root / "pam.d"
        self.voice = VoiceLine(("quiet", "/bin/sh", str(root / "voice"), "-m", ENTRY))

    def write(self, files):
        password = f"pam_exec.so quiet /bin/sh {self.root}/password"
        voice = " ".join(["pam_exec.so", *self.voice.arguments])
        write_services(self.folder, files, PASSWORD=password, VOICE=voice)

    def review(self, service="sudo"):
        return review_service(Services.at(self.folder), service, self.voice)

    def problems(self, service="sudo"):
        found = self.review(service).problems.values()
        return [problem.replace(f"{self.folder}/", "") for each in found for problem in each]

    def mend(self, service="sudo"):
        apply_patch(self.review(service).patch, self.folder)
        assert not self.problems(service)
        assert not self.review(service).patch

    def grants(self, service, *operations, password=True, voice=True, user="nobody"):
        (self.root / "asked").write_text("")
        (self.root / "password").write_text(f"exit {int(not password)}")
        (self.root / "voice").write_text(f"echo >> {self.root}/asked; exit {int(not voice)}")
        return libpam_grants(self.folder, service, *operations, user=user)

    @property
    def times_asked(self):
        return len((self.root / "asked").read_text())

    def assert_needs_both(self, *services):
        for service in services:
            assert self.grants(service)
            assert self.times_asked == 1
            assert not self.grants(service, voice=False)
            assert not self.grants(service, password=False)


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_fresh_service_and_its_sibling_come_to_need_both_factors(machine, shape):
    machine.write(SHAPES[shape])
    assert not machine.problems()
    machine.mend("SUDO-I")
    machine.assert_needs_both("sudo", "sudo-i")
    assert machine.grants("sudo", "acct_mgmt", "setcred")
    assert {path.name for path in machine.folder.iterdir()} == set(SHAPES[shape])


@pytest.mark.parametrize(
    ("shape", "password", "skipping", "problem"),
    [
        ("fedora", "auth include system-auth", "sudo", "system-auth:2 (sufficient pam_exec) can"),
        ("debian", "@include common-auth", "sudo-i", "sudo-i has no voice line"),
    ],
)
def test_a_line_just_after_the_passwords_is_skipped_and_mended(
    machine, shape, password, skipping, problem
):
    machine.write(SHAPES[shape] | {"sudo": f"{password}\n{EXEMPTION}auth required VOICE --plain\n"})
    assert machine.grants(skipping, voice=False)
    assert not machine.times_asked
    assert machine.problems()[0].startswith(problem)
    assert any(review_installed(Services.at(machine.folder), machine.voice).problems.values())
    machine.mend()
    assert "--plain\n" in (machine.folder / skipping).read_text()
    machine.assert_needs_both("sudo", "sudo-i")
    for service in ("sudo", "sudo-i"):
        assert machine.grants(service, voice=False, user="root")
        assert not machine.grants(service, password=False, user="root")


@pytest.mark.parametrize("shape", SHAPES)
def test_su_asks_for_the_voice_whoever_calls_it(machine, shape):
    machine.write(SHAPES[shape] | {"su": SHAPES[shape]["su"] + "auth required VOICE\n"})
    assert machine.problems("su")[0].startswith("su:1 (sufficient pam_rootok) can bypass su:")
    assert any("even when root" in note for note in machine.review("su").notes)
    machine.mend("su")
    for service in ("su", "su-l"):
        assert machine.grants(service)
        assert machine.times_asked == 1
        assert not machine.grants(service, voice=False)
        assert machine.grants(service, password=False) == (os.getuid() == 0)


@pytest.mark.parametrize(
    ("stack", "problem"),
    [
        ("required PASSWORD; optional VOICE", "vault:2 does not count when it fails (optional)"),
        ("required PASSWORD; sufficient VOICE", "vault:2 does not count"),
        ("sufficient VOICE; required PASSWORD", "vault:1 does not count"),
        ("required PASSWORD; [success=ok default=ignore] VOICE", "vault:2 does not count"),
        ("sufficient PASSWORD; required VOICE", "vault:1 (sufficient pam_exec) can bypass vault:2"),
        ("required VOICE; [default=reset] pam_permit.so; required PASSWORD", "vault:2 (default="),
        (
            "[success=2 default=die] PASSWORD; required pam_deny.so; required VOICE;"
            "required pam_permit.so",
            "vault:1 (success=2 default=die pam_exec) can bypass vault:3",
        ),
        (
            "required PASSWORD; required pam_exec.so type=account /bin/sh -m " + ENTRY,
            "vault:2 does not count when it fails (type=account)",
        ),
    ],
)
def test_a_line_that_can_be_skipped_or_does_not_count_is_named(machine, stack, problem):
    stack = stack.replace("/bin/sh", f"/bin/sh {machine.root}/voice")
    machine.write({"vault": "".join(f"auth {rule}\n" for rule in stack.split(";")), "other": ""})
    assert machine.grants("vault", voice=False)
    assert machine.problems("vault")[0].startswith(problem)
    machine.mend("vault")
    machine.assert_needs_both("vault")


@pytest.mark.parametrize(
    "files",
    [
        {"sudo": "auth sufficient PASSWORD"},
        {"sudo": "auth optional PASSWORD\n"},
        {"sudo": "auth include password\nauth required pam_deny.so\n"},
        {"sudo": "-AUTH \\\n  Sufficient PASSWORD # why\nauth requisite pam_deny.so\n"},
        {
            "sudo": "auth sufficient PASSWORD\n",
            "sudo-first-factor": "auth required pam_permit.so\n",
        },
        {"sudo": "account required pam_permit.so\n"},
        {},
    ],
)
def test_the_voice_never_makes_up_for_a_wrong_password(machine, files):
    machine.write(
        {"password": "auth sufficient PASSWORD\n", "other": "@include password\n"} | files
    )
    machine.mend()
    machine.assert_needs_both("sudo", "sudo-i")


def test_an_include_of_every_type_keeps_its_other_types(machine):
    machine.write(SHAPES["fedora"] | {"sudo": "@include system-auth\n"})
    machine.mend()
    machine.assert_needs_both("sudo")
    assert machine.grants("sudo", "acct_mgmt")


def test_a_sibling_that_is_a_link_is_changed_once(machine):
    machine.write(SHAPES["debian"])
    (machine.folder / "sudo-i").unlink()
    (machine.folder / "sudo-i").symlink_to("sudo")
    machine.mend()
    machine.assert_needs_both("sudo", "sudo-i")


def test_a_vendors_file_is_read_last_and_copied_before_it_is_changed(machine, tmp_path):
    local, vendor = tmp_path / "etc" / "pam.d", tmp_path / "vendor"
    local.parent.mkdir()
    write_services(local, {"password": "auth sufficient pam_unix.so\n"})
    write_services(vendor, {"password": "auth required pam_deny.so\n"})
    original = "auth optional pam_env.so\nauth include password\naccount required pam_unix.so\n"
    (vendor / "vault").write_text(original)
    apply_patch(review_service(Services((local, vendor)), "vault", machine.voice).patch, local)
    substack, voice, account = (local / "vault").read_text().splitlines()
    assert (substack, account) == ("auth substack vault-first-factor", original.splitlines()[2])
    assert ENTRY in voice
    assert (local / "vault-first-factor").read_text().splitlines() == original.splitlines()[:2]


def test_backups_and_unreadable_services_do_not_fail_the_check_of_all(machine):
    skipped = "auth sufficient PASSWORD\nauth required VOICE\n"
    sound = "auth required PASSWORD\nauth required VOICE\n"
    machine.write({"vault": sound, "vault.bak": skipped, "loop": "auth include loop\n"})
    review = review_installed(Services.at(machine.folder), machine.voice)
    assert review.problems == {"vault works, and cannot skip the voice": []}
    assert review.notes[0].startswith("loop was not checked")


def test_a_shared_file_is_left_alone(machine):
    shared = SHAPES["debian"]["common-auth"] + "auth optional VOICE\n"
    machine.write(SHAPES["debian"] | {"common-auth": shared})
    review = machine.review()
    assert f"+++ {machine.folder}/common-auth" not in review.patch
    assert any("may ask twice" in note for note in review.notes)
    machine.mend()
    assert not machine.grants("sudo", voice=False)


@pytest.mark.parametrize(
    ("test", "exempts"),
    [
        ("[success=1 default=ignore] pam_succeed_if.so quiet user notingroup absent", True),
        ("[success=ignore default=1] pam_succeed_if.so user ingroup absent", True),
        ("[success=1 default=ignore] pam_succeed_if.so user ingroup absent", False),
        ("[success=1 default=ignore] pam_succeed_if.so uid >= 1000", False),
        ("[default=1] pam_succeed_if.so user notingroup absent", False),
    ],
)
def test_only_the_exemption_of_people_outside_a_group_is_allowed(machine, test, exempts):
    machine.write({"vault": f"auth required PASSWORD\nauth {test}\nauth required VOICE\n"})
    assert bool(machine.problems("vault")) != exempts
    if exempts:
        (note,) = machine.review("vault").notes
        assert "vault:2: people outside the group absent are exempt" in note
        assert "no such group" in note


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ("auth include absent", "vault:1 includes 'absent', which is missing."),
        ("auth requierd pam_permit.so", "vault:1 has the unknown control 'requierd'."),
        ("auth requisite pam_deny.so", "vault:1 starts a stack that lets nobody in to vault."),
    ],
)
def test_a_broken_stack_is_reported_and_not_changed(machine, line, problem):
    machine.write({"vault": f"{line}\nauth required VOICE\n", "other": ""})
    assert not machine.grants("vault")
    assert problem in machine.problems("vault")
    assert not machine.review("vault").patch


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("auth include inner\n", "inner:1 includes .*vault in a loop"),
        ("@include absent\n", "vault:1 includes '.*absent'"),
        ("auth required \\\n", "vault:1 is continued past the end"),
        ("", "Neither 'vault' nor 'other'"),
    ],
)
def test_files_that_libpam_cannot_load_are_bad_input(machine, text, cause):
    machine.write({"vault": text, "inner": "auth substack vault\n"})
    with pytest.raises(BadInput, match=cause):
        machine.review("vault")
