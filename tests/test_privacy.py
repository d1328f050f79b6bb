"""A login sends nothing, and writes only in its own folders."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.sample_person import enrol_sample
from tests.support import SAMPLES

LOGIN = """
import sys, time
from dialogauth import Authenticator, read_audio
login = Authenticator().login("mei")
login.answer(read_audio(sys.argv[1]))
time.sleep(3)  # Telemetry is sent from a thread of its own.
"""
WRITES = re.compile(
    r'(?:open\w*\(.*?"(.*?)".*O_(?:WRONLY|RDWR|CREAT)|(?:mkdir|rename)\w*\(.*?"(.*?)")'
)


def test_a_login_opens_no_socket_and_writes_only_in_its_home(home_folder, models, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    enrol_sample(home_folder, models)
    (account := tmp_path / "account").mkdir()
    # As bare as under PAM. Libraries keep quiet where they see that they run in CI.
    environment = {name: value for name, value in os.environ.items() if "DIALOGAUTH" in name}
    trace = ["strace", "-f", "-e", "trace=%network,%file", "-o", tmp_path / "calls"]
    program = [sys.executable, "-B", "-c", LOGIN, SAMPLES / "owner-staff-id.opus"]
    subprocess.run([*trace, *program], env=environment | {"HOME": str(account)}, check=True)
    calls = (tmp_path / "calls").read_text()
    assert "decoder.onnx" in calls
    assert "AF_INET" not in calls
    written = {"".join(paths) for paths in WRITES.findall(calls)} - {os.devnull}
    assert {path for path in written if not path.startswith(str(home_folder))} == set()
    assert f"{home_folder}/store.db" in written
