"""The shipped recogniser on real speech."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from scipy.signal import fftconvolve

from dialogauth.answers.bank import load_bank
from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import Speech, assess
from dialogauth.audio.utterance import RATE, Utterance
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt
from dialogauth.domain.questions import Challenge
from dialogauth.evaluation.tables import read_table
from dialogauth.service.home import Home
from dialogauth.service.models.recogniser import load_checker
from tests.spliced import cantonese, in_a_row
from tests.support import SAMPLES, dev_clips

BANK = load_bank()
SOURCE = 5 * RATE
"""Each file of everyday noise joins recordings of this length."""


@pytest.fixture(scope="module")
def checker(models, shared, tmp_path_factory):
    return load_checker(Home(tmp_path_factory.mktemp("home"), models))


@pytest.fixture
def say(shared):
    return lambda text: assess(cantonese(text, shared / "cantonese-syllables"))


def speech_of(clip):
    return assess(read_audio(clip["path"]))


def at_a_desk(samples, shared, snr):
    """In a room, through a thin microphone, with a tap running `snr` decibels down."""
    room = read_audio(shared / "noise" / "seminar-room-response.wav").samples
    sound = np.diff(fftconvolve(samples, room[np.abs(room).argmax() :][: RATE // 2]))
    noise = read_audio(shared / "noise" / "running-tap.opus").samples[: len(sound)]
    sound += noise * sound.std() / noise.std() * 10 ** (-snr / 20)
    return assess(Utterance(np.float32(0.5 * sound / np.abs(sound).max())))


def first(**wanted):
    return speech_of(dev_clips(**wanted)[0])


@pytest.mark.parametrize(
    ("text", "question", "right", "wrong"),
    [
        ("june eleventh nineteen sixty seven", "birthday", "11 June 1967", "12 June 1967"),
        ("one five two oh six", "staff-id", "15206", "15306"),
        ("r g c s seven sixty seven", "staff-id", "RGCS767", "RGCS757"),
        ("enter thirty seven", "lucky-number", "37", "47"),
        ("我都好鍾意沙灘", "pet-name", "我都好鍾意沙灘", "我都好鍾意公園"),
    ],
)
def test_the_answer_matches_and_its_neighbour_does_not(checker, text, question, right, wrong):
    check = checker.attend(first(text=text))
    assert check(BANK.expect(question, right)).verdict == MATCH
    assert check(BANK.expect(question, wrong)).verdict == MISMATCH


@pytest.mark.parametrize(
    ("text", "question", "right", "wrong"),
    [
        ("我最鍾意紫色", "favourite-colour", "purple", "red"),
        ("十二月七號", "birthday", "7 December", "8 December"),
        ("二一四零三", "staff-id", "21403", "21408"),
    ],
)
def test_cantonese_is_found_unasked_and_matches_by_meaning(
    checker, say, text, question, right, wrong
):
    check = checker.attend(say(text))
    heard = check(BANK.expect(question, right))
    assert (heard.verdict, heard.language) == (MATCH, "yue")
    assert check(BANK.expect(question, wrong)).verdict == MISMATCH


def test_the_sound_rescues_what_the_transcript_garbles(checker):
    right, unrelated = BANK.expect("pet-name", "bed"), BANK.expect("pet-name", "Mochi")
    rescued = 0
    for clip in dev_clips(set="words", text="bed")[:25]:
        if isinstance(speech := speech_of(clip), Speech):
            check = checker.attend(speech)
            heard = check(unrelated)
            assert heard.verdict != MATCH
            rescued += right.judge(heard.text) == MISMATCH and check(right).verdict == MATCH
    assert rescued >= 2


MISHEARD = pytest.mark.xfail(strict=True, reason='heard as the sentence "Good at happy."')


@pytest.mark.parametrize("speaker", [0, 1, 2, pytest.param(3, marks=MISHEARD), 4, 5])
def test_a_list_of_guesses_is_not_taken_for_one_of_them(checker, speaker):
    paths = defaultdict(dict)
    for clip in dev_clips(set="words"):
        paths[clip["speaker"]][clip["text"]] = clip["path"]
    guesses = ("bed", "cat", "happy")
    own = [own for own in paths.values() if own.keys() >= set(guesses)][speaker]
    gap = (0.05, 0.3, 1)[speaker % 3]
    check = checker.attend(assess(in_a_row([own[word] for word in guesses], gap)))
    heard = [check(BANK.expect("pet-name", word)) for word in guesses]
    assert [one.text for one in heard if one.verdict == MATCH] == []


@pytest.mark.parametrize(
    "text", ["我唔鍾意紅色", "我最鍾意紅色或者黃色", "紅色，唔係，我最鍾意黃色"]
)
def test_the_sound_never_overrules_a_denial_hedge_or_correction(checker, say, text):
    assert checker.hear(say(text), BANK.expect("favourite-colour", "red")).verdict != MATCH


def test_whether_an_answer_is_asked_again_does_not_depend_on_the_secret(checker, say):
    colours = [BANK.expect("favourite-colour", name) for name in ("blue", "black", "red", "ecru")]
    for text in ("藍色", "黑色", "白色", "紅色", "我唔記得"):
        check = checker.attend(say(text))
        assert len({check(colour).verdict.doubt for colour in colours}) == 1


def test_poor_sound_is_asked_again_whatever_the_secret(checker, shared):
    doubts = []
    for clip in dev_clips(set="digits")[::11]:
        speech = at_a_desk(read_audio(clip["path"]).samples, shared, snr=3)
        if isinstance(speech, Speech):
            check = checker.attend(speech)
            secrets = (BANK.expect("staff-id", text) for text in (clip["text"], "K4096"))
            (doubt,) = {check(secret).verdict.doubt for secret in secrets}
            doubts.append(doubt)
    assert Doubt.TOO_NOISY in doubts


def test_words_that_the_vad_misses_at_first_are_matched(checker, shared):
    found = []
    for clip in dev_clips(set="words")[:80]:
        samples = read_audio(clip["path"]).samples
        with patch("dialogauth.audio.quality.equalise", lambda sound: 0 * sound):
            if isinstance(at_a_desk(samples, shared, snr=15), Speech):
                continue
        if isinstance(speech := at_a_desk(samples, shared, snr=15), Speech):
            found.append(checker.hear(speech, BANK.expect("pet-name", clip["text"])).verdict)
    assert found.count(MATCH) > found.count(MISMATCH)


@pytest.mark.parametrize("snr", [20, 50])
@pytest.mark.parametrize(
    ("question", "recording", "secrets"),
    [
        (
            "pet-name",
            "owner-pet-name",
            ["Biscuit", "Bisket", "Zorblat the Third", "旺財", "小旺財", "no"],
        ),
        ("staff-id", "owner-staff-id", ["58261", "58262", "K4"]),
        ("birthday", "owner-birthday", ["23 July", "24 July", "1 May 1990"]),
    ],
)
def test_the_network_does_the_same_work_whatever_the_secret(
    checker, question, recording, secrets, snr
):
    speech = replace(assess(read_audio(SAMPLES / f"{recording}.opus")), snr=snr)
    work, verdicts = set(), set()
    network = checker._recogniser._whisper._decoder
    for secret in secrets:
        with patch.object(network, "run", wraps=network.run) as run:
            verdicts.add(checker.hear(speech, BANK.expect(question, secret)).verdict)
        work.add(
            tuple((c[0][1]["mask"].shape, c[0][1]["wanted"].shape) for c in run.call_args_list)
        )
    assert verdicts == {MATCH, MISMATCH}
    assert len(work) == 1


def test_silence_and_noise_never_match_what_whisper_imagines(checker, shared):
    noises = [read_audio(path).samples[: 2 * RATE] for path in (shared / "noise").glob("*.opus")]
    for samples in (np.zeros(RATE, np.float32), *noises):
        check = checker.attend(Speech(samples, level=-20, snr=20))
        for imagined in ("you", "Thank you", "Bye", "我哋"):
            assert check(BANK.expect("pet-name", imagined)).verdict.doubt


def test_an_everyday_noise_is_never_a_wrong_answer(checker, shared):
    answers = [BANK.expect("pet-name", "Mochi"), BANK.expect_challenge(Challenge("35724"))]
    paths, judged = sorted((shared / "noise" / "everyday").glob("*.opus")), []
    for path in paths:
        sound = read_audio(path).samples
        for place, source in enumerate(sound[: len(sound) // SOURCE * SOURCE].reshape(-1, SOURCE)):
            # As the VAD passes it, and as if the VAD had taken all of it for speech.
            for speech in (assess(Utterance(source)), Speech(source, level=-20, snr=20)):
                if isinstance(speech, Speech):
                    heard = map(checker.attend(speech), answers)
                    judged += [(path.stem, place, j.text) for j in heard if not j.verdict.doubt]
    assert paths
    assert judged == []


def test_a_challenge_needs_its_digits_and_nothing_else(checker):
    clip = dev_clips(text="one five two one seven")[0]
    check = checker.attend(speech_of(clip))
    assert check(BANK.expect_challenge(Challenge("15217"))).verdict == MATCH
    assert check(BANK.expect_challenge(Challenge("80934"))).verdict == MISMATCH
    for other in ("one five two oh six", "repeat"):
        both = assess(in_a_row([clip["path"], dev_clips(text=other)[0]["path"]], 0.3))
        assert checker.hear(both, BANK.expect_challenge(Challenge("15217"))).verdict != MATCH


def test_both_halves_of_thirty_seconds_are_heard_and_more_are_refused(checker):
    story = np.concatenate([speech_of(clip).samples for clip in dev_clips(set="sessions")[:20]])
    birthday = BANK.expect("birthday", "11 June 1967")
    heard = checker.hear(Speech(story[: 30 * RATE], -20, 30), birthday)
    assert "Hawkeye" in heard.text
    assert "bear's singing" in heard.text
    assert (
        checker.hear(Speech(story[: 31 * RATE], -20, 30), birthday).verdict.doubt is Doubt.TOO_LONG
    )


def test_a_file_with_a_tag_in_mid_stream_is_heard_whole(checker, shared):
    speech = assess(read_audio(shared / "odd-files" / "tag-in-mid-stream.mp3"))
    heard = checker.hear(speech, BANK.expect("pet-name", "旺財"))
    assert (heard.verdict == MATCH, heard.language) == (False, "yue")
    assert "自己" in heard.text
    assert "鍾意" in heard.text


def test_threads_can_share_a_listener(checker):
    speeches = [speech_of(clip) for clip in dev_clips(set="digits")[:4]]
    expected = BANK.expect_challenge(Challenge("35724"))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda speech: checker.hear(speech, expected), speeches))
    assert together == [checker.hear(speech, expected) for speech in speeches]


def test_the_recorded_hard_answers_match(checker, shared):
    for row in read_table(shared / "answers" / "audio" / "manifest.tsv", ["path"]):
        speech = assess(read_audio(shared / "answers" / "audio" / row["path"]))
        expected = BANK.expect(row["question"], row["enrolled"])
        assert checker.hear(speech, expected).verdict == MATCH, row["path"]
