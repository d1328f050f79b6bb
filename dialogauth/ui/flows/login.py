"""A login, by voice or by recovery code. It shows no score, transcript or hint."""

import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from dialogauth.domain.diagnosis import News
from dialogauth.domain.errors import DialogAuthError
from dialogauth.domain.evidence import Doubt, Seconds
from dialogauth.domain.questions import Ask, Prompt, Request
from dialogauth.service.authenticator import Authenticator
from dialogauth.service.conversation import Conversation
from dialogauth.service.deadline import Deadline
from dialogauth.ui.flows.speaking import Booth, Interrupted, prompt_page
from dialogauth.ui.front import Cancelled, Expired, Front, Page, Typed, ask
from dialogauth.ui.messages import Messages

_KEYS = {"a": Request.REPEAT, "w": Request.WAIT, "n": Request.ANOTHER, "h": Request.HELP}
_LANGUAGE_KEY = "l"
_OFFER: Seconds = 6


class LoginResult(NamedTuple):
    news: News | None
    """None unless accepted."""
    page: Page
    by_code: bool = False


def converse(booth: Booth, authenticator: Authenticator, user: str, via: str) -> LoginResult:
    """It counts an attempt, so check the microphone first."""
    front, login = booth.front, authenticator.login(user, via)

    def title(number: int) -> str:
        return front.messages("login.title-numbered", user=user, number=number)

    try:
        talk(booth, login, title, {"r": "keys.recovery"}, _in_background(login.preload))
    except Interrupted:
        login.honour(Request.STOP)
        return redeem_code(front, authenticator, user, via)
    except Cancelled:
        # Whoever leaves after giving right answers in the wrong voice is still on record.
        with suppress(DialogAuthError):
            login.honour(Request.STOP)
        raise
    if login.expired:
        raise Expired
    cure = front.messages(f"cure.{login.hindrance or 'general'}", user=user)
    return LoginResult(login.news, verdict_page(front.messages, user, login.news, cure))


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
) -> LoginResult:
    messages = front.messages
    page = Page(
        messages("login.title", user=user),
        (messages("login.type-code"),),
        detail=messages("login.code-once"),
        notice=reason,
        entry="hidden",
    )
    reply = ask(front, page)
    store = authenticator.home.store
    news = store.redeem(user, reply.text, via) if isinstance(reply, Typed) else None
    return LoginResult(news, verdict_page(messages, user, news), by_code=True)


def verdict_page(messages: Messages, user: str, news: News | None, cure: str = "") -> Page:
    title = messages("login.title-done", user=user)
    if news is None:
        return Page(title, (messages("login.rejected"),), "bad", detail=cure)
    lines = [messages("news.failures", count=news.failures)] * bool(news.failures)
    lines += [messages("news.leaked", user=user)] * news.leaked
    if news.last_login:
        lines.insert(
            0, messages("news.last", time=f"{news.last_login.astimezone():%Y-%m-%d %H:%M}")
        )
    return Page(title, (messages("login.accepted", user=user),), "good", detail="\n".join(lines))


def wants_microphone_added(front: Front, user: str) -> bool:
    """It goes on by itself, since the person came to do something else."""
    messages = front.messages
    page = Page(
        messages("login.title-done", user=user),
        (messages("offer.heading"),),
        detail=messages("offer.detail"),
        menu=messages.labels("offer", "no", "yes"),
    )
    front.show(page)
    deadline = Deadline(_OFFER + front.reading_time)
    while (reply := front.poll()) is None and not deadline.passed:
        time.sleep(0.05)
    return reply == "yes"


def _in_background(work: Callable[[], None]) -> Callable[[], None]:
    """The first call starts the work, and a later one raises its error as soon as there is one."""
    started = cache(lambda: ThreadPoolExecutor(1).submit(work))
    return lambda: started().result() if started().done() else None
