"""Changing a profile's answers from a script."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from dialogauth.domain.errors import BadInput
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.scripts.enrol import hear_answers, read_takes, typed_secrets
from dialogauth.service.scripts.format import blamed_on, read_script


def edit_from_script(
    authenticator: Authenticator,
    user: str,
    path: str | PathLike[str],
    *,
    force: bool = False,
    notify: Callable[[str], None] = lambda message: None,
) -> bool:
    """Set the answers that the script names, in one write. Say whether anything changed."""
    script, edit = read_script(Path(path)), authenticator.edit(user, force=force)
    if script.user not in (None, edit.user):
        notify(f"{script.path} names {script.user!r}; applying it to {edit.user!r}.")
    takes = read_takes(script)
    with blamed_on(script):
        secrets = typed_secrets(script, authenticator.home.bank)
        for id, secret in hear_answers(authenticator, secrets, takes, notify)[0].items():
            edit.set_answer(id, secret.text, secret.wordings)
        for entry in script.answers:
            edit.count_wordings(entry.question)  # An entry without a value needs an answer.
            for wording in entry.wordings:
                edit.add_wording(entry.question, wording)
            for wording in entry.drop_wordings:
                edit.drop_wording(entry.question, wording)
        for id in {entry.question for entry in script.answers if entry.drop}:
            if id in secrets:
                raise BadInput(f"{id} is both set and dropped. Keep one.")
            edit.drop_answer(id)
    for language in {entry.language for entry in script.entries if entry.language}:
        if language not in edit.languages:
            spoken = [take.recording for take in takes if take.entry.language == language]
            edit.add_language(language, spoken)
    return edit.save()
