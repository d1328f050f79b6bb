import os
import subprocess
import sysconfig

from tests.support import run


def test_bash_completes_a_command_and_its_options():
    def complete(*words):
        ask = f"COMP_WORDS=(dialogauth {' '.join(words)}); COMP_CWORD={len(words)}"
        program = f'{script}\n{ask}; _dialogauth_completion dialogauth; echo "${{COMPREPLY[@]}}"'
        env = os.environ | {"PATH": f"{sysconfig.get_path('scripts')}:{os.environ['PATH']}"}
        return subprocess.check_output(["bash", "-c", program], env=env, text=True).split()

    script = run("completion", "bash").stdout
    assert complete("log") == ["login"]
    assert complete("login", "--rec") == ["--recovery"]


def test_the_variable_that_asks_for_completion_cannot_make_a_login_exit_zero(monkeypatch):
    monkeypatch.setenv("_DIALOGAUTH_COMPLETE", "bash_source")
    assert run("login", "nobody").returncode == 1
