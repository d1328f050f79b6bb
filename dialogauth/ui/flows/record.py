"""`dialogauth record`: each of a person's questions, and some challenges, into a script."""

from dataclasses import replace

from dialogauth.service.enrolment.takes import look_over
from dialogauth.service.listening import pace_of
from dialogauth.service.scripts.record import ScriptRecorder
from dialogauth.ui.flows.speaking import Booth, prompt_page
from dialogauth.ui.front import Progress


def record_script(booth: Booth, recorder: ScriptRecorder, user: str) -> None:
    messages, count = booth.front.messages, len(recorder.prompts)
    for done, prompt in enumerate(recorder.prompts):
        page = replace(
            prompt_page(messages("record.title", user=user), prompt, recorder.languages[:1]),
            progress=Progress(done / count, messages("record.progress", number=done + 1, of=count)),
        )
        recorder.keep(prompt, booth.record(page, pace_of(prompt), look_over))
