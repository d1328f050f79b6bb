"""A login, by voice or by recovery code. It shows no score, transcript or hint."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

from dialogauth.domain.evidence import Doubt
from dialogauth.domain.questions import Ask, Prompt, Request
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.conversation import Conversation
from dialogauth.ui.flows.speaking import Booth, Interrupted, prompt_page
from dialogauth.ui.front import Cancelled, Expired, Front, Page, Typed, ask
from dialogauth.ui.messages import Messages

_KEYS = {"a": Request.REPEAT, "w": Request.WAIT, "n": Request.ANOTHER, "h": Request.HELP}
_LANGUAGE_KEY = "l"


def converse(booth: Booth, authenticator: Authenticator, user: str, via: str) -> tuple[bool, Page]:
    """Give the outcome and the last page. It counts an attempt, so check the microphone first."""
    front, login = booth.front, authenticator.login(user, via)

    def title(number: int) -> str:
        return front.messages("login.title-numbered", user=user, number=number)

    try:
        talk(booth, login, title, {"r": "keys.recovery"}, _in_background(login.preload))
    except Interrupted:
        accepted = redeem_code(front, authenticator, user, via)
        return accepted, verdict_page(front.messages, user, accepted)
    if login.expired:
        raise Expired
    cure = front.messages(f"cure.{login.hindrance or 'general'}", user=user)
    return login.accepted, verdict_page(front.messages, user, login.accepted, cure)


def talk(
    booth: Booth,
    conversation: Conversation,
    title: Callable[[int], str],
    keys: Mapping[str, str] = {},
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Ask and listen until it is over. `keys` name their labels, and raise `Interrupted`."""
    front, number = booth.front, 0
    while (prompt := conversation.prompt) is not None:
        number += conversation.request is None
        if conversation.language:
            front.messages = Messages(conversation.language)
        messages = front.messages
        own = [each for each in messages.both_languages if each in conversation.languages]
        languages = [conversation.language] if conversation.language else own
        labels = {key: messages(name) for key, name in {"h": "keys.help", **keys}.items()}
        page = replace(
            prompt_page(title(number), prompt, languages),
            notice=_remark(messages, conversation, prompt),
            keys=dict.fromkeys([*_KEYS, _LANGUAGE_KEY], "") | labels,
        )
        listener = conversation.listen(hands_free=not booth.push_to_talk)
        try:
            booth.listen(page, listener, meanwhile)
        except Interrupted as pressed:
            if pressed.key in keys:
                raise
            switch = Request.CANTONESE if languages[0] == "en" else Request.ENGLISH
            conversation.honour(_KEYS.get(str(pressed.key), switch))
        else:
            conversation.take(listener)
    if conversation.cancelled:
        raise Cancelled


def _remark(messages: Messages, conversation: Conversation, prompt: Prompt) -> str:
    """Answer a request, or say what the last answer lacked. Neither depends on a secret."""
    match conversation.request, conversation.doubt:
        case Request.ANOTHER, _:
            return messages("request.no-other" if conversation.declined else "request.another")
        case Request.WAIT | Request.HELP as request, _:
            return messages(f"request.{request}")
        case None, Doubt.NO_ANSWER | Doubt.INCOMPLETE as doubt:
            wanted = prompt.question.kind if isinstance(prompt, Ask) else "challenge"
            return f"{messages(f'doubt.{doubt}')} {messages(f'wanted.{wanted}')}"
        case None, Doubt() as doubt:
            return messages(f"doubt.{doubt}")
    return ""


def redeem_code(
    front: Front, authenticator: Authenticator, user: str, via: str, reason: str = ""
) -> bool:
    messages = front.messages
    page = Page(
        messages("login.title", user=user),
        (messages("login.type-code"),),
        detail=messages("login.code-once"),
        notice=reason,
        entry="hidden",
    )
    reply = ask(front, page)
    return isinstance(reply, Typed) and authenticator.recover(user, reply.text, via)


def verdict_page(messages: Messages, user: str, accepted: bool, cure: str = "") -> Page:
    title = messages("login.title-done", user=user)
    if accepted:
        return Page(title, (messages("login.accepted", user=user),), "good")
    return Page(title, (messages("login.rejected"),), "bad", detail=cure)


def _in_background(work: Callable[[], None]) -> Callable[[], None]:
    """The first call starts the work, and a later one raises its error as soon as there is one."""
    started = cache(lambda: ThreadPoolExecutor(1).submit(work))
    return lambda: started().result() if started().done() else None
