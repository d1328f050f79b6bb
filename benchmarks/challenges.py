"""Challenges of words, on real speech with known text.

python -m benchmarks.challenges readings PART CLIPS
python -m benchmarks.challenges replayers PAIRS [MODE...]
"""

import sys
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from random import Random
from types import SimpleNamespace

import numpy as np

from dialogauth import Authenticator, Challenge, Utterance, read_audio
from dialogauth.audio.quality import Speech, assess
from dialogauth.audio.utterance import RATE
from dialogauth.dialog.fusion import rate_question
from dialogauth.dialog.login import LoginDialog
from dialogauth.dialog.pooling import VoicePool
from dialogauth.domain.evidence import MATCH, Evidence, Outcome, VoiceEvidence
from dialogauth.domain.questions import LANGUAGES, Ask
from dialogauth.evaluation.manifest import Role, read_manifest
from dialogauth.evaluation.parallel import on_all_cores
from dialogauth.evaluation.trials import by_speaker, enrol_speakers, sessions_of
from dialogauth.service.engines import open_engine
from dialogauth.service.examiner import Examiner
from dialogauth.service.models.recogniser import load_checker
from dialogauth.service.policy import load_policy, repertoire_of
from tests.support import DEV

HOME = Authenticator().home
OTHERS = 10
"""For each clip, of each kind: from the lists, and other clips' texts that share no word."""
UNDER = {"under": 1, "under, softer": 0.5}
"""The owner's level, relative to the reading."""


def with_text(part):
    clips = read_manifest(DEV.parent / part / "manifest.tsv")
    sets = ("accented", "cantonese", "bilingual")
    return [clip for clip in clips if clip.set in sets and clip.language in LANGUAGES]


def readings(part, most):
    checker, repertoire, sets = (
        load_checker(HOME, threads=1),
        repertoire_of(HOME),
        defaultdict(list),
    )
    for clip in with_text(part):
        sets[clip.set] += [clip] * bool(clip.text)

    def judge(clip):
        random, speech = Random(clip.name), assess(read_audio(clip.path))
        if not isinstance(speech, Speech):
            return [("right", False)]
        units = set if clip.language == "yue" else lambda text: set(text.split())
        texts = [c.text for c in sets[clip.set] if not units(c.text) & units(clip.text)]
        tried = [("right", Challenge.of_text(clip.text))]
        tried += [("another", repertoire.challenge(random)) for _ in range(OTHERS)]
        tried += [("another", Challenge.of_text(t)) for t in random.choices(texts, k=OTHERS)]
        if len(words := clip.text.split()) == 3:
            words[random.randrange(3)] = repertoire.challenge(random).english[0]
            tried += [("one word changed", Challenge.of_text(" ".join(words)))]
        check = checker.attend(speech)
        return [(kind, check(HOME.bank.expect_challenge(c)).verdict == MATCH) for kind, c in tried]

    for name, clips in sets.items():
        sample = Random(1).sample(clips, min(len(clips), int(most)))
        counts = Counter(each for some in on_all_cores(judge, sample, name) for each in some)
        for kind in dict.fromkeys(kind for kind, _ in counts):
            passed = counts[kind, True]
            print(f"{name}, {kind}: {passed} of {passed + counts[kind, False]} pass", flush=True)


def mixed(mode, own, stolen):
    stolen = stolen * own.std() / stolen.std()
    if mode in UNDER:
        sound = own + UNDER[mode] * np.resize(stolen, len(own))
    else:
        parts = {"alone": [own], "before": [stolen, own], "after": [own, stolen]}[mode]
        sound = np.concatenate([np.pad(part, (0, RATE // 10)) for part in parts])
    return Utterance(np.float32(0.5 * sound / np.abs(sound).max()))


def replayers(count, *modes):
    """Whole logins. Each question gets its right answer, in a voice that is beyond doubt."""
    checker, engine = load_checker(HOME, threads=1), open_engine(HOME)
    policy = load_policy(HOME, engine.name)
    questions = [rate_question(q, 1e-4, policy) for q in list(HOME.bank.questions.values())[:6]]
    clips = read_manifest(DEV / "manifest.tsv")
    clips = [clip for clip in clips if clip.set in ("accented", "cantonese", "digits")]
    voiceprints, tests = enrol_speakers(clips, engine), by_speaker(clips, Role.TEST)
    pairs = [(s, name) for s in sessions_of(clips) for name in s.claimed if name != s.speaker]

    def accepted(mode, pair):
        session, owner = pair
        profile = SimpleNamespace(voiceprint=voiceprints[owner].to_bytes())
        examiner = Examiner(profile, {}.get, HOME.bank, engine, checker)
        random, dialog = Random(session.speaker + owner), LoginDialog(questions, policy)
        pool, voice = VoicePool(examiner.llr, examiner.borrowed), VoiceEvidence(0)
        while (prompt := dialog.prompt) is not None:
            verdict = MATCH
            if not isinstance(prompt, Ask):
                own = random.choice([clip for clip in session.clips if clip.text])
                sounds = [read_audio(c.path).samples for c in (own, random.choice(tests[owner]))]
                digits = own.text.replace(" ", "")
                prompt = Challenge(digits) if digits.isdigit() else Challenge.of_text(own.text)
                heard = examiner.analyse(mixed(mode, *sounds), prompt)
                verdict = heard.verdict
                voice = pool.add(heard.voice, prompt, verdict) if heard.voice else voice
            dialog.update(Evidence(verdict, replace(voice, pooled=policy.voice_cap)))
        return dialog.outcome is Outcome.ACCEPT

    for seed, mode in enumerate(modes or ("before", "after", *UNDER)):
        sample = Random(seed).sample(pairs, int(count))
        results = on_all_cores(partial(accepted, mode), sample, mode)
        print(f"{mode}: {sum(results)} of {count} accepted", flush=True)


if __name__ == "__main__":
    {"readings": readings, "replayers": replayers}[sys.argv[1]](*sys.argv[2:])
