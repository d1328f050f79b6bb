"""Sam's synthetic voice saying anything, and Sam at a terminal, reading it and answering."""

import re
from functools import cache

import numpy as np
import soxr
from huggingface_hub import hf_hub_download

from dialogauth.audio.utterance import RATE, Utterance
from dialogauth.service.home import Home

SAM, STRANGER = "en_US-ljspeech-medium", "en_US-john-medium"
ANSWERS = {
    "pet-name": ("Biscuit", "My first pet's name was Biscuit."),
    "childhood-street": ("Larkspur Road", "I grew up on Larkspur Road."),
    "first-school": ("Maple Hill Primary School", "My first school was called Maple Hill."),
    "childhood-friend": ("Oliver", "My best friend was called Oliver."),
    "first-teacher": ("Henderson", "My favourite teacher was Mister Henderson."),
    "childhood-nickname": ("Pumpkin", "My nickname was Pumpkin."),
    "staff-id": ("58261", "My staff number is five, eight, two, six, one."),
    "birthday": ("23 July", "My birthday is on the twenty-third of July."),
}
"""What Sam types, and says."""
LISTENING = r"Listening[ │]*(?:\n|$)"
"""A page that has heard nothing yet."""


@cache
def _load(voice):
    import dialogauth.audio.onnx_runtime  # noqa: F401  It turns telemetry off, so it goes first.

    # isort: split
    from piper import PiperVoice

    locale, speaker, quality = voice.split("-")
    file = f"en/{locale}/{speaker}/{quality}/{voice}.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))


@cache
def spoken(text, voice=SAM):
    """Samples at 16 kHz, the same each time."""
    piper = _load(voice)
    from piper import SynthesisConfig

    chunks = piper.synthesize(text, SynthesisConfig(noise_scale=0, noise_w_scale=0))
    samples = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return 0.5 * soxr.resample(samples, piper.config.sample_rate, RATE)


def utterance(text, voice=SAM):
    return Utterance(np.pad(spoken(text, voice), RATE // 4))


def question_in(text):
    """The id of the last question that this text holds."""
    text = _flowed(text)
    places = {
        id: max(
            text.rfind(_flowed(wording["en"])) for wording in (question.text, question.long_text)
        )
        for id, question in Home().bank.questions.items()
    }
    return max(places, key=places.get) if max(places.values()) >= 0 else None


def reply_to(text):
    """What Sam says to a page, or to a prompt's wording."""
    text = _flowed(text)
    if challenge := re.search(r"Say these \w+:? ([a-z\d, ]+?)(?= [A-Z]| [^a-z\d]|$)", text):
        return ", ".join(challenge[1].replace(",", " ").split()) + "."
    if question := question_in(text):
        return ANSWERS[question][1]
    return next(reading for reading in Home().bank.readings["en"] if reading in text)


def answer_until(terminal, microphone, until, type_in=lambda terminal, text: terminal.press(text)):
    """Type and say what the full screen asks for, until it shows a pattern."""
    while True:
        shown = terminal.wait_for(f"({until})|(Hide what I type)|{LISTENING}")
        if shown[1]:
            return
        if shown[2]:
            type_in(terminal, f"{ANSWERS[question_in(terminal.screen)][0]}\r")
            terminal.wait_for(LISTENING)
        else:
            terminal.speak(microphone, spoken(reply_to(terminal.screen)))


def _flowed(text):
    return " ".join(re.sub('[│"]', " ", text).split())
