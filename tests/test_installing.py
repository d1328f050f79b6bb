"""Installed as a user would, in a fresh environment, and run outside the checkout."""

import subprocess
import sys

import pytest

from tests.support import ROOT

UV = [sys.executable, "-m", "uv", "--quiet"]


def wheel(folder):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    return next(folder.glob("*.whl"))


def git_url(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_a_fresh_install_runs_the_demo(source, tmp_path, home_folder):
    environment = tmp_path / "environment"
    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*UV, "pip", "install", "--python", environment, source(tmp_path)], check=True)
    command = [environment / "bin" / "dialogauth", "demo"]
    demo = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert demo.returncode == 0, demo.stdout + demo.stderr
    assert (demo.stdout.count("\nACCEPT"), demo.stdout.count("\nREJECT")) == (3, 4)
    assert "synthetic" in demo.stdout
    assert "Cantonese" in demo.stdout
    assert list(environment.glob("lib/*/site-packages/dialogauth/py.typed"))
    assert not list(environment.glob("lib/*/site-packages/torch"))
    assert not home_folder.exists()
