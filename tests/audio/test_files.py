import os
import shutil
import subprocess
import sys
import wave

import numpy as np
import pytest
import soxr

from dialogauth import Authenticator, BadInput, Home, Utterance, enrol_from_script, replay
from dialogauth.audio.files import from_flac, read_audio, to_flac
from dialogauth.audio.quality import Unusable, assess, require_speech
from dialogauth.audio.reduction import BLOCK_SIZE
from dialogauth.domain.evidence import MATCH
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


def write_wav(path, pcm, rate):
    with wave.open(str(path), "wb") as file:
        file.setparams((pcm.shape[1], 2, rate, 0, "NONE", ""))
        file.writeframes(pcm.astype("<i2").tobytes())
    return path


def generate(path, source, *options):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    subprocess.run(
        ["ffmpeg", "-v", "error", "-f", "lavfi", "-i", source, *options, path], check=True
    )
    return path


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
    assert clean == (MATCH, "accept"), digits_of(spoken_by("fsja")[0])
    verdicts = {path.name: verdict(path) for path in (variants / "same").iterdir()}
    assert len(verdicts) == 23
    assert verdicts == dict.fromkeys(verdicts, clean)


def test_every_ordinary_form_holds_as_much_speech_as_the_clean_file(variants):
    paths = [spoken_by("fsja")[0]["path"], *(variants / "same").iterdir()]
    clean, *others = (require_speech(read_audio(path), path).seconds for path in paths)
    assert others == pytest.approx([clean] * 23, abs=0.5)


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


def test_a_tag_that_is_not_utf_8_is_no_obstacle(tmp_path):
    title = "我的錄音".encode("big5")
    path = generate(tmp_path / "big5.wav", "sine=d=1", "-metadata", b"title=" + title)
    assert title in path.read_bytes()
    assert read_audio(path).seconds == 1


def test_any_kind_of_path_is_read(tmp_path):
    path = write_wav(tmp_path / "a.wav", np.zeros((16_000, 1)), 16_000)
    with os.scandir(tmp_path) as entries, os.scandir(bytes(tmp_path)) as byte_entries:
        paths = [str(path), *entries, *byte_entries]
    assert [read_audio(each).seconds for each in paths] == [1, 1, 1]


@pytest.mark.parametrize(
    ("channels", "rate", "cause"),
    [(1, 1, "rate of 1 Hz"), (1, 2_000_000_000, "rate of 2000000000 Hz"), (65, 8000, "channels")],
)
def test_an_absurd_header_is_refused_with_its_cause(tmp_path, channels, rate, cause):
    with pytest.raises(BadInput, match=cause):
        read_audio(write_wav(tmp_path / "odd.wav", np.zeros((100, channels)), rate))


def test_a_long_recording_is_reduced_as_a_whole_and_not_block_by_block(tmp_path):
    time = np.arange(2 * BLOCK_SIZE)
    late = (40_000 * np.sin(time / 20)).clip(-20_000, 20_000).round() * (time > BLOCK_SIZE) + 3000
    murmur = 100 * np.sin(time / 30)
    utterance = read_audio(write_wav(tmp_path / "long.wav", np.c_[murmur, late], 48_000))
    whole = soxr.resample((late - late.mean()) / 2**15, 48_000, 16_000)
    assert np.allclose(utterance.samples, whole, atol=1e-5)
    assert utterance.clipped == np.mean(late > 0.995 * late.max())


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("form", ["r=48000:cl=stereo:d=600", "r=192000:cl=7.1:d=40"])
def test_a_small_file_cannot_fill_the_memory(tmp_path, form):
    path = generate(tmp_path / "small.flac", f"anullsrc={form}")
    program = (
        "import sys; from dialogauth.audio.files import read_audio; read_audio(sys.argv[1]);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    kilobytes = int(subprocess.check_output([sys.executable, "-c", program, path]))
    assert kilobytes < 350_000
