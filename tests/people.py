"""Scripts for the six real people of the corpus's `digits` set."""

from itertools import count

import tomlkit

from tests.support import dev_clips

PEOPLE = ["fsge", "fsja", "fslu", "fsni", "fsth", "fsyw"]
_numbers = count()


def digits_of(clip):
    return clip["text"].replace(" ", "")


def spoken_by(person, role="test"):
    return dev_clips(set="digits", speaker=person, role=role)


def write_script(folder, **script):
    path = folder / f"script-{next(_numbers)}.toml"
    path.write_text(tomlkit.dumps(script), encoding="utf-8")
    return path


def challenges(clips):
    return [{"digits": digits_of(clip), "audio": [str(clip["path"])]} for clip in clips]


def answers(clips, key="audio"):
    """Two clips stand for a staff number and an old phone number: as recordings, or as values."""
    return [
        {"question": question, key: [str(clip["path"])] if key == "audio" else digits_of(clip)}
        for question, clip in zip(("staff-id", "old-phone"), clips, strict=True)
    ]


def enrolment_script(folder, person, knows=None):
    """Enrol this person's voice, with the answers that `knows` gives in their first test clips."""
    values = answers(spoken_by(knows or person)[:2], key="value")
    return write_script(folder, answer=values, challenge=challenges(spoken_by(person, "enrol")))


def login_script(folder, user, answering, challenged=None, **extra):
    digits = challenges(spoken_by(challenged or answering)[4:10])
    script = {"answer": answers(spoken_by(answering)[:2]), "challenge": digits} | extra
    return write_script(folder, user=user, **script)
