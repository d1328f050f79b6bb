"""`dialogauth record`: each of a person's questions, and some digits, into a script."""

from dataclasses import replace

from dialogauth.service.microphone import pace_of
from dialogauth.service.rehearsal import Rehearsal
from dialogauth.service.takes import Take, look_over
from dialogauth.ui.flows.speaking import Booth, prompt_page
from dialogauth.ui.front import Progress


def rehearse(booth: Booth, rehearsal: Rehearsal, user: str) -> None:
    words, count = booth.front.words, len(rehearsal.prompts)
    for done, prompt in enumerate(rehearsal.prompts):
        page = replace(
            prompt_page(words("record.title", user=user), prompt, words.both_languages),
            progress=Progress(done / count, words("record.progress", number=done + 1, of=count)),
        )
        take = booth.record(page, pace_of(prompt), look_over)
        assert isinstance(take, Take)
        rehearsal.keep(prompt, take)
