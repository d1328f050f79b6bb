"""Enrolment from a script of recordings."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from os import PathLike
from pathlib import Path

from dialogauth.answers.bank import Bank
from dialogauth.audio.files import read_audio, to_flac
from dialogauth.audio.quality import Speech, require_speech
from dialogauth.domain.errors import BadInput, Unavailable
from dialogauth.domain.evidence import MATCH
from dialogauth.domain.profile import Recording, Secret
from dialogauth.domain.progress import track
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.profiles import MOST_SPEECH, ProfileWriter
from dialogauth.service.scripts.format import AnswerEntry, Script, ScriptEntry, read_script
from dialogauth.service.takes import is_noisy


def enrol_from_script(
    authenticator: Authenticator,
    user: str,
    path: str | PathLike[str],
    *,
    add: bool = False,
    replace: bool = False,
    notify: Callable[[str], None] = lambda message: None,
) -> list[str]:
    """Enrol in one write, after every file has been checked, and give the recovery codes."""
    path = Path(path)
    script, bank = read_script(path), authenticator.home.bank
    secrets = _secrets(script, bank)
    writer = ProfileWriter(authenticator, user, add=add, replace=replace)
    takes = _read_takes(script)
    speeches = [speech for _, _, _, speech in takes]
    writer.check("gmm", secrets, sum(speech.seconds for speech in speeches))

    checker = authenticator.checker(fetch=True)
    engine = writer.choose_engine(notify)
    if script.user not in (None, writer.user):
        notify(f"{path} names {script.user!r}; enrolling its recordings as {writer.user!r}.")
    if (noisy := sum(map(is_noisy, speeches))) > len(speeches) / 3:
        notify(
            f"{noisy} of the {len(speeches)} recordings hold noise, such as talk, typing or a "
            "clock, that spoils a voiceprint. Record them somewhere quieter, and use --replace."
        )
    languages = {entry.language for entry in script.entries if entry.language}
    for entry, file, _, speech in track(takes, "Checking the answers"):
        if isinstance(entry, AnswerEntry):
            heard = checker.hear(speech, bank.expect(entry.question, secrets[entry.question].text))
            languages.add(entry.language or heard.language)
            if heard.verdict != MATCH:
                notify(
                    f"{file} was not recognised as the answer to {entry.question}. "
                    "Check the value, or record it again or choose another question with --replace."
                )
    recordings = [recording for _, _, recording, _ in takes]
    consent = datetime.now(UTC)
    spoken = languages or (writer.existing.languages if writer.existing else ("en",))
    codes = writer.write(engine, secrets, spoken, recordings, speeches, ("script", consent))
    with suppress(Unavailable):  # The profile is stored, and its codes must not be lost.
        if authenticator.home.store.vault.database.pending_erasures():
            notify("The database's files may still hold erased data. Run `dialogauth users scrub`.")
    return codes


def _secrets(script: Script, bank: Bank) -> dict[str, Secret]:
    secrets: dict[str, Secret] = {}
    try:
        for entry in script.answers:
            bank.question(entry.question)
            if entry.value is None:
                continue
            secret = bank.secret(entry.question, entry.value)
            first = secrets.setdefault(entry.question, secret)
            expected = bank.expect(entry.question, first.text)
            if secret != first and expected.judge(secret.text) != MATCH:
                raise BadInput(f"{entry.question} has two different values. Keep one.")
        for entry in script.answers:
            if entry.question not in secrets:
                raise BadInput(f"{entry.question} has no value, which enrolment needs.")
    except BadInput as error:
        raise BadInput(f"{script.path}: {error}") from None
    return secrets


def _read_takes(script: Script) -> list[tuple[ScriptEntry, Path, Recording, Speech]]:
    takes, seconds = [], 0.0
    # A file named twice is still one recording's worth of speech.
    files: dict[Path, tuple[ScriptEntry, Path]] = {}
    for entry in script.entries:
        for file in script.files(entry):
            files.setdefault(file.absolute(), (entry, file))
    for entry, file in track(files.values(), "Reading the recordings"):
        utterance = read_audio(file)
        speech = require_speech(utterance, file)
        takes.append((entry, file, Recording(to_flac(utterance)), speech))
        seconds += speech.seconds
        if seconds > MOST_SPEECH:
            break  # The profile is refused, so the rest need not be decoded.
    return takes
