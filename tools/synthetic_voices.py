"""Piper's English voices, and one of them made to speak Cantonese.

No Cantonese voice with a free licence is at hand that Whisper understands. So each syllable is
spelt in English sounds, and Praat then gives it its tone. The result has a heavy accent.
"""

import re
from functools import cache

import numpy as np
import parselmouth
import ToJyutping
from huggingface_hub import hf_hub_download
from parselmouth.praat import call
from piper import PiperVoice, SynthesisConfig

RATE = 22_050
INITIALS = {"g": "ɡ", "gw": "ɡw", "z": "dz", "c": "tʃ", "ng": "ŋ"}
RHYMES = {
    "aa": "ɑː", "aai": "aɪ", "aau": "aʊ", "a": "ʌ", "ai": "aɪ", "au": "aʊ",
    "e": "ɛ", "ei": "eɪ", "eo": "ʊ", "eoi": "ɔɪ", "i": "iː", "ing": "ɪŋ", "ik": "ɪk",
    "o": "ɔː", "ou": "oʊ", "oi": "ɔɪ", "oe": "ɜː", "u": "uː", "ung": "ʊŋ", "uk": "ʊk", "yu": "uː",
}  # fmt: skip
TONES = {"1": (5, 5), "2": (2, 5), "3": (3, 3), "4": (2, 0.3), "5": (1.7, 3), "6": (2.2, 1.9)}
LEVEL_TWO_HERTZ, SEMITONES_A_LEVEL = 185, 2.2


@cache
def load(name: str) -> PiperVoice:
    locale, speaker, quality = name.split("-")
    file = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
    hf_hub_download("rhasspy/piper-voices", f"{file}.json")
    return PiperVoice.load(hf_hub_download("rhasspy/piper-voices", file))


def speak(name: str, text: str) -> np.ndarray:
    if text.isascii():
        return np.concatenate([chunk.audio_float_array for chunk in load(name).synthesize(text)])
    readings = (reading for _, reading in ToJyutping.get_jyutping_list(text))
    return np.concatenate([syllable(load(name), reading) for reading in readings if reading])


def syllable(voice: PiperVoice, jyutping: str) -> np.ndarray:
    ids = voice.phonemes_to_ids([*phonemes(jyutping[:-1]), "."])
    samples = voice.phoneme_ids_to_audio(ids, SynthesisConfig(noise_scale=0.3, noise_w_scale=0.3))
    power = np.convolve(samples**2, np.ones(RATE // 100), "same")
    loud = np.flatnonzero(power > power.max() / 500)
    sound = parselmouth.Sound(samples[loud[0] : loud[-1]].astype(float), RATE)

    pitch = call("Create PitchTier", "tone", 0, sound.duration)
    for place, level in zip((0.35, 0.9), TONES[jyutping[-1]], strict=True):
        hertz = LEVEL_TWO_HERTZ * 2 ** ((level - 2) * SEMITONES_A_LEVEL / 12)
        call(pitch, "Add point", place * sound.duration, hertz)
    length = call("Create DurationTier", "length", 0, sound.duration)
    call(length, "Add point", 0, (0.2 if jyutping[-2] in "ptk" else 0.28) / sound.duration)
    manipulation = call(sound, "To Manipulation", 0.01, 70, 400)
    call([manipulation, pitch], "Replace pitch tier")
    call([manipulation, length], "Replace duration tier")
    shaped = call(manipulation, "Get resynthesis (overlap-add)").values[0]
    return shaped / np.abs(shaped).max()


def phonemes(sound: str) -> str:
    if not (match := re.fullmatch(r"(ng|gw|kw|[^aeiouy]|)(aa|oe|eo|yu|[aeiou])(.*)", sound)):
        return "ˈʌm"  # A bare nasal, as in 唔 and 五.
    initial, vowel, final = match.groups()
    rhyme = RHYMES.get(vowel + final) or RHYMES[vowel] + final.replace("ng", "ŋ")
    return f"{INITIALS.get(initial, initial)}ˈ{rhyme}"
