"""Random stacks mean the same to our reader as to libpam, and all can be given the voice."""

import random

import pytest

from dialogauth.service.pam.changes import add_voice
from dialogauth.service.pam.dispatch import Impression, endings, grants
from dialogauth.service.pam.stack import Services
from dialogauth.service.pam.voice_line import ENTRY, VoiceLine, is_voice
from tests.pam import libpam_grants, write_services

SEEDS = range(150)
VALUES = ["success"] * 6 + ["auth_err", "ignore", "new_authtok_reqd", "user_unknown"]
ACTIONS = ["ok", "ok", "done", "ignore", "ignore", "bad", "die", "reset", "1", "1", "2", "3"]
KEYWORDS = ["required", "requisite", "sufficient", "optional", "Sufficient", "[OPTIONAL]"]
MALFORMED = [
    *("auth include missing", "auth substack missing", "auth optional", "autth optional x.so"),
    *("auth [success=0] pam_permit.so", "auth [SUCCESS=ok] pam_permit.so", "auth"),
]


def random_control(rng):
    if rng.random() < 0.5:
        return rng.choice(KEYWORDS)
    values = rng.sample(["success", "default", "default", "ignore", "auth_err"], rng.randint(2, 4))
    pairs = (f"{value}{rng.choice(['=', ' = '])}{rng.choice(ACTIONS)}" for value in values)
    return f"[{' '.join(pairs)}]"


def random_line(rng, includable):
    if rng.random() < 0.04:
        return rng.choice(MALFORMED)
    if includable and rng.random() < 0.35:
        form = rng.choice(["auth include", "auth substack", "AUTH SubStack", "@include"])
        return f"{form} {rng.choice(includable)}"
    debug = f"pam_debug.so auth={rng.choice(VALUES)}"
    words = [
        rng.choice(["auth"] * 5 + ["-auth", "Auth", "account"]),
        random_control(rng),
        rng.choice(["pam_permit.so", "pam_deny.so", debug, debug, debug]),
    ]
    gap = rng.choice([" ", " ", "\t", " \\\n ", "\\ \n# between\n\n"])
    return gap.join(words) + rng.choice(["", "", " # not continued \\", "#"])


def random_services(folder, seed):
    rng, files = random.Random(seed), {}
    for name in ("inner", "outer", "other", "vault"):
        lines = [random_line(rng, list(files)) for _ in range(rng.randint(0, 4))]
        files[name] = "".join(f"{line}\n" for line in lines)
    write_services(folder, files)
    return Services.at(folder)


def we_grant(stack, voice="success"):
    def returns(rule):
        if rule.module == "pam_debug":
            return [rule.arguments[0].removeprefix("auth=")]
        return [voice if is_voice(rule) else {"pam_deny": "auth_err"}.get(rule.module, "success")]

    (ending,) = endings(stack, returns)
    return ending.verdict is Impression.GRANTED


def test_random_stacks_end_as_they_do_in_libpam(tmp_path):
    granted = 0
    for seed in SEEDS:
        stack = random_services(tmp_path, seed).stack("vault")
        assert we_grant(stack) == libpam_grants(tmp_path, "vault"), seed
        granted += we_grant(stack)
    assert 0.2 < granted / len(SEEDS) < 0.8


@pytest.mark.parametrize("group", [None, "voice"])
def test_the_change_to_any_stack_adds_the_voice_and_alters_nothing_else(tmp_path, group):
    voice = VoiceLine(("/bin/python", "-m", ENTRY), group)
    for seed in SEEDS:
        services = random_services(tmp_path, seed)
        if not grants(before := services.stack("vault")):
            continue
        after = add_voice(services, "vault", voice).stack("vault")
        assert {state.voice_passed for state in grants(after)} == {True}, seed
        assert we_grant(after) == we_grant(before), seed
        # The group's test succeeds here, which exempts the user.
        assert we_grant(after, "system_err") == (bool(group) and we_grant(before)), seed


def test_a_line_that_is_already_anywhere_in_a_stack_cannot_be_skipped_once_changed(tmp_path):
    voice = VoiceLine(("/bin/python", "-m", ENTRY))
    for seed in SEEDS:
        services = random_services(tmp_path, seed)
        for path in tmp_path.iterdir():
            misplaced = path.read_text().replace("pam_permit.so", f"pam_exec.so x -m {ENTRY}")
            path.write_text(misplaced)
        if grants(services.stack("vault")):
            after = add_voice(services, "vault", voice).stack("vault")
            assert {state.voice_passed for state in grants(after)} == {True}, seed
