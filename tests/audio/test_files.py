import shutil
import subprocess

import numpy as np
import pytest

from dialogauth import Authenticator, BadInput, Home, Utterance, enrol_from_script, replay
from dialogauth.audio.files import from_flac, read_audio, to_flac
from dialogauth.audio.quality import Unusable, assess, require_speech
from tests.people import digits_of, enrolment_script, login_script, spoken_by
from tests.support import dev_clips

CAUSES = {
    "empty.wav": "empty",
    "header-only.wav": "no sound",
    "truncated-header.wav": "damaged",
    "text.wav": "not an audio file",
    "digital-silence.wav": "no speech",
    "noise-only.wav": "no speech",
    "click-50ms.wav": "no speech",
    "nan.wav": "not finite",
    "clipped.wav": "clipped",
    "silent-2h.flac": "limit of 10 minutes",
}


@pytest.fixture(scope="module")
def variants(shared, tmp_path_factory):
    if not (shutil.which("ffmpeg") and shutil.which("sox")):
        pytest.skip("needs ffmpeg and sox")
    folder = tmp_path_factory.mktemp("variants")
    recipe = ["bash", shared / "recipes" / "audio-variants", spoken_by("fsja")[0]["path"], folder]
    subprocess.run(recipe, check=True)
    return folder


def test_every_ordinary_form_gives_the_clean_file_s_verdict(variants, tmp_path):
    authenticator = Authenticator(Home())
    authenticator.home.change_settings(engine="gmm")
    enrol_from_script(authenticator, "fsja", enrolment_script(tmp_path, "fsja"))

    def verdict(path):
        answer = [{"question": "staff-id", "audio": [str(path)]}]
        result = replay(authenticator, login_script(tmp_path, "fsja", "fsja", answer=answer), 0)
        return result.played[0].turn.verdict, result.outcome

    clean = verdict(spoken_by("fsja")[0]["path"])
    assert clean == (True, "accept"), digits_of(spoken_by("fsja")[0])
    verdicts = {path.name: verdict(path) for path in (variants / "same").iterdir()}
    assert len(verdicts) == 23
    assert verdicts == dict.fromkeys(verdicts, clean)


@pytest.mark.parametrize("name", CAUSES)
def test_a_bad_file_is_refused_with_its_cause(variants, name):
    path = variants / "bad" / name
    with pytest.raises(BadInput, match=f"{name}.*{CAUSES[name]}"):
        require_speech(read_audio(path), path)


def test_a_tag_in_mid_stream_loses_no_speech(shared):
    assert read_audio(shared / "odd-files" / "tag-in-mid-stream.mp3").seconds > 14


def test_a_playlist_cannot_name_other_files(shared, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(dev_clips()[0]["path"], "other.opus")
    (tmp_path / "list.wav").write_text("ffconcat version 1.0\nfile other.opus\n")
    with pytest.raises(BadInput, match="not an audio file"):
        read_audio(tmp_path / "list.wav")


def test_kept_audio_comes_back_as_it_was(shared):
    utterance = read_audio(dev_clips()[0]["path"])
    assert np.allclose(from_flac(to_flac(utterance)).samples, utterance.samples, atol=1e-4)


@pytest.mark.parametrize(("scale", "offset", "dtype"), [(2**15, 0, "i2"), (2**7, 2**7, "u1")])
def test_integer_samples_are_scaled_to_one(scale, offset, dtype):
    tone = 0.5 * np.sin(np.arange(48_000) / 20)
    utterance = Utterance.from_samples((tone * scale + offset).astype(dtype), 48_000)
    assert (utterance.seconds, utterance.samples.max()) == (1, pytest.approx(0.5, abs=0.03))


@pytest.mark.parametrize("value", [0, np.nan, np.inf])
def test_sound_without_a_level_is_unusable(value):
    assert isinstance(assess(Utterance(np.full(16_000, value, np.float32))), Unusable)


def test_files_joined_at_different_rates_are_read_whole(variants, tmp_path):
    mp3 = variants / "same" / "mp3.mp3"
    other = subprocess.check_output(
        ["ffmpeg", "-v", "error", "-i", mp3, "-ar", "22050", "-f", "mp3", "-"]
    )
    (tmp_path / "joined.mp3").write_bytes(mp3.read_bytes() + other)
    assert read_audio(tmp_path / "joined.mp3").seconds > 1.9 * read_audio(mp3).seconds


def test_a_recording_of_just_ten_minutes_is_within_the_limit(tmp_path):
    (tmp_path / "long.flac").write_bytes(to_flac(Utterance(np.zeros(600 * 16_000, np.float32))))
    assert read_audio(tmp_path / "long.flac").seconds == 600
