"""Enrolment from a script of recordings."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from dialogauth.answers.bank import Bank
from dialogauth.audio.files import read_audio, to_flac
from dialogauth.audio.quality import Speech, require_speech
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.evidence import MATCH
from dialogauth.domain.profile import Recording, Secret
from dialogauth.domain.progress import track
from dialogauth.domain.questions import Language
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.enrolment.takes import is_noisy
from dialogauth.service.enrolment.wordings import learnable, steady, with_wording
from dialogauth.service.profiles import MOST_SPEECH, Contents, ProfileWriter
from dialogauth.service.scripts.format import (
    AnswerEntry,
    Script,
    ScriptEntry,
    blamed_on,
    read_script,
)


class ScriptTake(NamedTuple):
    entry: ScriptEntry
    file: Path
    recording: Recording
    speech: Speech


def enrol_from_script(
    authenticator: Authenticator,
    user: str,
    path: str | PathLike[str],
    *,
    add: bool = False,
    replace: bool = False,
    force: bool = False,
    notify: Callable[[str], None] = lambda message: None,
) -> list[str]:
    """Enrol in one write, after every file has been checked, and give the recovery codes."""
    path = Path(path)
    script, bank = read_script(path), authenticator.home.bank
    secrets = {} if add else script_secrets(script, bank)
    writer = ProfileWriter(authenticator, user, add=add, replace=replace, force=force)
    takes = read_takes(script)
    speeches = [take.speech for take in takes]
    if add and not takes:
        raise BadInput(
            f"{path} names no recording to add. To change answers, use `dialogauth edit`."
        )
    writer.check("gmm", secrets, sum(speech.seconds for speech in speeches))

    authenticator.checker(fetch=True)
    engine = writer.choose_engine(notify)
    if script.user not in (None, writer.user):
        notify(f"{path} names {script.user!r}; enrolling its recordings as {writer.user!r}.")
    if add and any(entry.value or entry.wordings or entry.drop for entry in script.answers):
        notify(
            "--add takes only the speech, and leaves the answers. `dialogauth edit` changes those."
        )
    if (noisy := sum(map(is_noisy, speeches))) > len(speeches) / 3:
        notify(
            f"{noisy} of the {len(speeches)} recordings hold noise, such as talk, typing or a "
            "clock, that spoils a voiceprint. Record them somewhere quieter, and use --replace."
        )
    secrets, heard_in = hear_answers(authenticator, secrets, takes, notify)
    languages = {entry.language for entry in script.entries if entry.language} | heard_in
    recordings, consent = [take.recording for take in takes], datetime.now(UTC)
    contents = Contents(secrets, languages or ("en",), recordings, speeches, ("script", consent))
    codes = writer.write(engine, contents)
    with suppress(Unavailable):  # The profile is stored, and its codes must not be lost.
        if authenticator.home.store.vault.database.pending_erasures():
            notify("The database's files may still hold erased data. Run `dialogauth users scrub`.")
    return codes


def hear_answers(
    authenticator: Authenticator,
    secrets: Mapping[str, Secret],
    takes: Sequence[ScriptTake],
    notify: Callable[[str], None],
) -> tuple[dict[str, Secret], set[Language]]:
    """Give the answers with what the recogniser steadily makes of them, and their languages."""
    bank, learned, languages = authenticator.home.bank, dict(secrets), set[Language]()
    missed: dict[Path, tuple[str, str]] = {}
    wordings: dict[str, list[str]] = defaultdict(list)
    for entry, file, _, speech in track(takes, "Checking the answers"):
        if not isinstance(entry, AnswerEntry) or (id := entry.question) not in learned:
            continue
        heard = authenticator.checker(fetch=True).hear(speech, bank.read(id, learned[id]))
        languages.add(entry.language or heard.language)
        if heard.verdict == MATCH:
            continue
        missed[file] = id, heard.text
        if wording := learnable(bank, id, learned[id], heard.text):
            wordings[id].append(wording)
            if steady(bank, id, wordings[id]):
                learned[id] = with_wording(bank, id, learned[id], wording)
                notify(f"The recordings give {id} in another wording, which is now accepted too.")
    for file, (id, text) in missed.items():
        if bank.read(id, learned[id]).judge(text) != MATCH:
            notify(
                f"{file} was not recognised as the answer to {id}. "
                "Check the value, and change it or add a wording with `dialogauth edit`."
            )
    return learned, languages


def script_secrets(script: Script, bank: Bank) -> dict[str, Secret]:
    with blamed_on(script):
        for entry in script.answers:
            bank.question(entry.question)
            if entry.drop or entry.drop_wordings:
                raise BadInput("only `dialogauth edit` can drop an answer or a wording.")
        secrets = typed_secrets(script, bank)
        for entry in script.answers:
            if (secret := secrets.get(entry.question)) is None:
                raise BadInput(f"{entry.question} has no value, which enrolment needs.")
            wordings = [*secret.wordings, *entry.wordings]
            secrets[entry.question] = bank.secret(entry.question, secret.text, wordings)
    return secrets


def typed_secrets(script: Script, bank: Bank) -> dict[str, Secret]:
    """The one `value` of each question that has any."""
    secrets: dict[str, Secret] = {}
    for entry in script.answers:
        if entry.value is not None:
            secret = bank.secret(entry.question, entry.value)
            first = secrets.setdefault(entry.question, secret)
            if secret != first and bank.read(entry.question, first).judge(secret.text) != MATCH:
                raise BadInput(
                    f"{entry.question} has two different values. Keep one, or list the other "
                    "under `wordings`."
                )
    return secrets


def read_takes(script: Script) -> list[ScriptTake]:
    takes, seconds = [], 0.0
    # A file named twice is still one recording's worth of speech.
    files: dict[Path, tuple[ScriptEntry, Path]] = {}
    for entry in script.entries:
        for file in script.files(entry):
            files.setdefault(file.absolute(), (entry, file))
    for entry, file in track(files.values(), "Reading the recordings"):
        utterance = read_audio(file)
        speech = require_speech(utterance, file)
        takes.append(ScriptTake(entry, file, Recording(to_flac(utterance)), speech))
        seconds += speech.seconds
        if seconds > MOST_SPEECH:
            break  # The profile is refused, so the rest need not be decoded.
    return takes
