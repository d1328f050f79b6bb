"""Our graphs, short window and all, against CTranslate2 in full precision on 30 seconds."""

import ctranslate2
import kaldi_native_fbank as kaldi
import numpy as np
import pytest

from dialogauth.answers.asr.conversion import convert
from dialogauth.answers.asr.features import log_mel
from dialogauth.answers.asr.transcription import Transcriber, _without_loop
from dialogauth.answers.asr.whisper import Whisper
from dialogauth.audio.files import read_audio
from dialogauth.audio.quality import assess
from dialogauth.audio.utterance import RATE
from tests import ctranslate
from tests.hub import tiny_checkpoint
from tests.support import dev_clips


@pytest.fixture(scope="module")
def whisper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ours")
    convert(tiny_checkpoint(), folder)
    return Whisper(folder)


@pytest.fixture(scope="module")
def recordings(shared):
    clips = dev_clips(set="sessions", role="test")[::90]
    return [assess(read_audio(clip["path"])).samples for clip in clips]


def reference_mel(samples):
    bank = kaldi.OnlineWhisperFbank(kaldi.WhisperFeatureOptions())
    bank.accept_waveform(RATE, np.pad(samples, (0, 30 * RATE - len(samples))).tolist())
    bank.input_finished()
    decades = np.log10(np.maximum([bank.get_frame(frame) for frame in range(3000)], 1e-10)).T
    return np.ascontiguousarray((np.maximum(decades, decades.max() - 8) + 4) / 4, np.float32)


def test_the_spectrogram_has_the_spectrum_of_whispers_own(recordings):
    # The reference centres its frames half a hop later.
    ours = log_mel(recordings[0][80:], 80, 3000)
    difference = (ours - reference_mel(recordings[0]))[:, 2:]
    assert np.abs(difference - np.median(difference)).max() < 0.01


def test_token_probabilities_agree_with_an_independent_implementation(
    whisper, recordings, tmp_path
):
    ctranslate.convert(tiny_checkpoint(), tmp_path, "float32")
    reference = ctranslate2.models.Whisper(str(tmp_path), intra_threads=1)
    prefix = whisper.prefixes["en"]
    ours, theirs = [], []
    for samples in recordings:
        sound = reference.encode(ctranslate2.StorageView.from_array(reference_mel(samples)[None]))
        (result,) = reference.generate(sound, [list(prefix)], beam_size=1, max_length=40)
        tokens = result.sequences_ids[0]
        theirs += reference.align(sound, list(prefix[:-1]), [tokens], 3000)[0].text_token_probs
        beginnings = [(*prefix, *tokens[:length]) for length in range(len(tokens))]
        following = whisper.decoder(whisper.encode(samples)).after(beginnings)
        # The reference shares the probability among text tokens alone.
        shares = np.exp(following)[:, : whisper.end]
        ours += list(shares[range(len(tokens)), tokens] / shares.sum(axis=1))
    assert len(ours) > 30
    differences = np.abs(np.subtract(ours, theirs))
    assert differences.mean() < 0.06
    assert np.median(differences) < 0.02


def test_texts_score_the_same_together_as_alone(whisper, recordings):
    sound = whisper.encode(recordings[0])
    texts = [("Purple rain.", "en"), ("Purple.", "en"), ("Pepper", "en"), ("紫色", "yue")]
    together = {each.text: each.score for each in Transcriber(whisper, sound).force(texts)}
    for text in texts:
        (alone,) = Transcriber(whisper, sound).force([text])
        # Rows share an 8-bit scale, which blurs the score of a text in the wrong language.
        blur = 2 if alone.language == "yue" else 0.2
        assert alone.score == pytest.approx(together[alone.text], abs=blur)


def test_forcing_the_transcript_gives_its_own_score(whisper, recordings):
    sound = whisper.encode(recordings[0])
    best = Transcriber(whisper, sound).hypotheses(len(recordings[0]) / RATE)[0]
    (forced,) = Transcriber(whisper, sound).force([(best.text, best.language)])
    assert forced.score == pytest.approx(best.score, abs=0.3)


def test_a_loop_is_cut_to_its_first_turn_but_a_repeated_digit_is_kept():
    assert _without_loop((9, *(1, 2, 3) * 8)) == (9, 1, 2, 3)
    assert _without_loop((7, 0) * 8) is None
