"""ASR hypotheses for a recording, by a beam search that knows nothing of the answer."""

from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np

from dialogauth.answers.asr.decoder import EncoderOutput, Tokens
from dialogauth.answers.asr.whisper import CANTONESE_CONTEXT, WORD_CONTEXT, Whisper
from dialogauth.answers.margins import MARGINS, Nats
from dialogauth.domain.evidence import Probability, Seconds
from dialogauth.domain.questions import Language

Text = tuple[str, Language]

_TOKENS_PER_SECOND = 12
_MOST_TOKENS = 224
_LOOP_TOKENS, _LOOP_TURNS = 24, 3
_LISTED_WORDS = WORD_CONTEXT.casefold().replace(".", "").split()


@dataclass(frozen=True)
class Hypothesis:
    text: str = field(repr=False)
    language: Language
    score: Nats


class Budget(NamedTuple):
    """How many new tokens a pass may score."""

    tokens: int
    padded: bool
    """Whether a pass is padded to that size, so that its timing reveals nothing."""


class _Beam(NamedTuple):
    score: Nats
    language: Language
    tokens: Tokens


class Transcriber:
    """Decodes and scores texts against one recording."""

    def __init__(self, whisper: Whisper, encoded: EncoderOutput, *, one_word: bool = False) -> None:
        self._whisper, self._decoder = whisper, whisper.decoder(encoded)
        prefixes = whisper.word_prefixes if one_word else whisper.prefixes
        first, opening, *_ = self._decoder.after(
            [(whisper.start,), whisper.prefixes["en"], *prefixes.values()]
        )
        self.no_speech: Probability = float(np.exp(first[whisper.no_speech]))
        # The suppressed tokens are the marks that open a caption, such as "(dog barks)".
        caption = float(np.exp(opening[np.flatnonzero(whisper.suppressed)]).sum())
        self.not_words: Probability = self.no_speech + (1 - self.no_speech) * caption
        log_probs = {language: float(first[tag]) for language, tag in whisper.tags.items()}
        log_probs["yue"] += MARGINS.cantonese_bonus
        likeliest = max(log_probs.values())
        self.languages: dict[Language, Nats] = {
            language: (score - likeliest) * MARGINS.language_scale
            for language, score in log_probs.items()
        }
        # The list of words makes any English likelier, and would drown a Cantonese word.
        self.one_word = one_word and log_probs["en"] == likeliest
        self._prefixes = whisper.word_prefixes if self.one_word else whisper.prefixes

    def hypotheses(self, seconds: Seconds, only: Language | None = None) -> list[Hypothesis]:
        """The N-best hypotheses, best first."""
        paths = [
            _Beam(score, language, ())
            for language, score in self.languages.items()
            if score > MARGINS.unlikely_language and only in (None, language)
        ]
        finished: list[_Beam] = []
        for _ in range(min(int(_TOKENS_PER_SECOND * (seconds + 1)), _MOST_TOKENS)):
            longer = sorted(self._extend(paths), reverse=True)
            finished += [path for path in longer if path.tokens[-1] == self._whisper.end]
            if not (paths := self._worth_following(longer, finished)):
                break
        hypotheses = (
            Hypothesis(self._whisper.text(path.tokens).strip(), path.language, path.score)
            for path in sorted(finished, reverse=True)
        )
        return [hypothesis for hypothesis in hypotheses if not self._is_echo(hypothesis.text)]

    def _is_echo(self, text: str) -> bool:
        """When it recognises nothing, Whisper writes nothing or repeats its prompt."""
        listed = self.one_word and text.strip(" .!?").casefold() in _LISTED_WORDS
        return listed or not text.strip(f"{CANTONESE_CONTEXT},.，")

    def _extend(self, paths: Sequence[_Beam]) -> Iterator[_Beam]:
        whisper = self._whisper
        beginnings = [self._prefixes[path.language] + path.tokens for path in paths]
        for path, log_probs in zip(paths, self._decoder.after(beginnings), strict=True):
            allowed = log_probs[: whisper.end + 1] + whisper.suppressed
            near = np.flatnonzero(allowed > allowed.max() - MARGINS.beam)
            for token in near[np.argsort(-allowed[near])[: MARGINS.beam_width]].tolist():
                longer = (*path.tokens, token)
                if once := _without_loop(longer):
                    longer = (*once, whisper.end)
                yield _Beam(path.score + float(log_probs[token]), path.language, longer)

    def _worth_following(self, longer: Sequence[_Beam], finished: Sequence[_Beam]) -> list[_Beam]:
        going = [
            path
            for path in longer
            if path not in finished and not any(_outruns(done, path) for done in finished)
        ]
        kept = []
        for language in self.languages:
            own = [path for path in going if path.language == language]
            kept += [
                path
                for path in own[: MARGINS.beam_width]
                if path.score > own[0].score - MARGINS.beam
            ]
        return kept

    def fork(self) -> Self:
        twin = copy(self)
        twin._decoder = self._decoder.fork()
        return twin

    def count_tokens(self, hypothesis: Hypothesis) -> int:
        return len(self._tokens(hypothesis.text, hypothesis.language))

    def force(
        self, texts: Iterable[Text], floor: Nats = -np.inf, budget: Budget | None = None
    ) -> list[Hypothesis]:
        """Score given texts, to their end, in one pass. Those under `floor` are left out.

        So are the least hopeful, where the budget does not reach them all.
        """
        tokens = {text: self._tokens(*text) for text in texts}
        hopes = [text for text in tokens if len(tokens[text]) <= _MOST_TOKENS]
        hopes = [text for text in hopes if self._upper_bound(text, tokens[text]) > floor]
        hopes.sort(key=lambda text: -self._upper_bound(text, tokens[text]))
        new: set[Tokens] = set()
        scored = []
        for text in hopes:
            prefix, own = self._prefixes[text[1]], tokens[text]
            beginnings = (prefix + own[:length] for length in range(len(own)))
            more = new | {each for each in beginnings if not self._decoder.knows(each)}
            if budget is None or len(more) <= budget.tokens:
                new = more
                scored.append(text)
        self._decoder.after(sorted(new), budget.tokens if budget and budget.padded else 0)
        hypotheses = (Hypothesis(*text, self._upper_bound(text, tokens[text])) for text in scored)
        return sorted((each for each in hypotheses if each.score > floor), key=lambda r: -r.score)

    def _tokens(self, text: str, language: Language) -> Tokens:
        return (*self._whisper.tokens(_as_written(text, language)), self._whisper.end)

    def _upper_bound(self, text: Text, tokens: Tokens) -> Nats:
        language = text[1]
        prefix = self._prefixes[language]
        return self.languages[language] + self._decoder.upper_bound(prefix, tokens)


def total(hypotheses: Iterable[Hypothesis]) -> Nats:
    """The log of the texts' summed probability."""
    return float(
        np.logaddexp.reduce([hypothesis.score for hypothesis in hypotheses], initial=-np.inf)
    )


def _outruns(done: _Beam, path: _Beam) -> bool:
    """Scores only fall, so a path behind a finished text can at best be a runner-up."""
    behind, length = done.score - path.score, len(done.tokens)
    if done.language == path.language:
        return behind > MARGINS.beam or (behind > 0 and len(path.tokens) > length)
    return behind > MARGINS.other_language or (behind > 0 and len(path.tokens) > 2 * length + 1)


def _as_written(text: str, language: Language) -> str:
    return f" {text}" if language == "en" else text


def _without_loop(tokens: Tokens) -> Tokens | None:
    """If the text has begun to loop, return it up to the end of its first cycle."""
    for period in range(1, len(tokens) // _LOOP_TURNS + 1):
        tail = tokens[-max(_LOOP_TOKENS, _LOOP_TURNS * period) :]
        if len(tail) >= _LOOP_TOKENS and tail[period:] == tail[:-period]:
            return tokens[: period - len(tail)]
    return None
