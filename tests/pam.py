"""A folder of PAM services, and real Linux-PAM to run them."""

import ctypes.util
import os
import re
import shutil
import subprocess

from tests.stores import require

SHAPES = {
    "fedora": {
        "system-auth": (
            "auth required pam_permit.so\n"
            "auth sufficient PASSWORD\n"
            "auth required pam_deny.so\n"
            "account required pam_permit.so\n"
        ),
        "sudo": "auth include system-auth\naccount include system-auth\n",
        "sudo-i": "auth include sudo\naccount include sudo\n",
        "su": "auth sufficient pam_rootok.so\nauth substack system-auth\n",
        "su-l": "auth include su\n",
        "other": "auth required pam_deny.so\n",
    },
    "debian": {
        "common-auth": (
            "auth [success=1 default=ignore] PASSWORD\n"
            "auth requisite pam_deny.so\n"
            "auth required pam_permit.so\n"
        ),
        "common-account": "account required pam_permit.so\n",
        "sudo": "@include common-auth\n@include common-account\n",
        "sudo-i": "@include common-auth\n@include common-account\n",
        "su": "auth sufficient pam_rootok.so\n@include common-auth\n@include common-account\n",
        "su-l": "auth include su\n",
        "other": "@include common-auth\n",
    },
}
"""How the two families of distributions lay out their services."""


def require_pam_wrapper():
    found = shutil.which("pamtester") and ctypes.util.find_library("pam_wrapper")
    require(found, "needs pamtester and pam_wrapper")


def wrapper_variables(folder):
    return {
        "LD_PRELOAD": "libpam_wrapper.so",
        "PAM_WRAPPER": "1",
        "PAM_WRAPPER_SERVICE_DIR": str(folder),
    }


def write_services(folder, files, **replacements):
    """Includes get whole paths: even under pam_wrapper, libpam may seek a name in /etc/pam.d."""
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        for old, new in replacements.items():
            text = text.replace(old, new)
        (folder / name).write_text(re.sub(r"(?i)(include|substack) ", rf"\1 {folder}/", text))


def libpam_grants(folder, service, *operations, user="nobody"):
    require_pam_wrapper()
    command = ["pamtester", service, user, "authenticate", *operations]
    environment = os.environ | wrapper_variables(folder)
    result = subprocess.run(command, env=environment, capture_output=True, check=False)
    assert result.returncode in (0, 1), result.stderr
    return result.returncode == 0


def apply_patch(patch, folder):
    """Apply it as the manual says, once it is known to touch nothing outside the folder."""
    targets = [row[4:] for row in patch.splitlines() if row.startswith("+++ ")]
    assert targets and all(target.startswith(f"{folder.resolve()}/") for target in targets)
    subprocess.run(["patch", "-s", "-d", "/", "-p1"], input=patch, text=True, check=True)
