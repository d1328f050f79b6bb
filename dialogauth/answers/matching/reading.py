"""Whether speech is a reading of a challenge's words.

Whisper often miswrites a list of unrelated words, above all in a second language. So the words
are scored against the audio, and need only come close to what it wrote.
"""

from dialogauth.answers.asr.transcription import total
from dialogauth.answers.kinds.words import ExpectedWords
from dialogauth.answers.margins import MARGINS
from dialogauth.answers.matching.recognition import Recognition, clarity
from dialogauth.answers.matching.rescoring import margin
from dialogauth.answers.matching.rewording import spellings
from dialogauth.answers.matching.syllables import UNIT
from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt, Verdict, unclear
from dialogauth.domain.questions import LANGUAGES, Language

_WORDS, _CHARACTERS_A_WORD = 3, 2


def judge_reading(expected: ExpectedWords, heard: Recognition, transcript: str) -> Verdict:
    """`transcript` is the fullest that there is."""
    if expected.parser.says_more(transcript):
        return MISMATCH
    if expected.matches(transcript) or any(_fits(expected, heard, each) for each in LANGUAGES):
        return MATCH
    drowned = heard.poor_sound and clarity(heard.hypotheses[0]) < MARGINS.unsure
    return unclear(Doubt.TOO_NOISY) if drowned else expected.judge(transcript)


def _fits(expected: ExpectedWords, heard: Recognition, language: Language) -> bool:
    if not (forms := expected.spoken(language)):
        return False
    best = heard.hypotheses[0]
    words = len(UNIT.findall(forms[0])) / (_CHARACTERS_A_WORD if language == "yue" else 1)
    leeway = MARGINS.challenge_leeway + MARGINS.further_word * max(words - _WORDS, 0)
    floor = max(best.score, heard.set_aside) - leeway
    texts = ((text, language) for form in forms for text in spellings(form))
    score = total(heard.transcriber.force(texts, floor - MARGINS.negligible))
    return (
        score > floor
        and margin(score, heard.prior.of(forms[0], language), best, MARGINS.challenge_rise) > 0
    )
