"""A login, by voice or by recovery code. It shows no score, transcript or hint."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial

from dialogauth.service.authenticator import Authenticator
from dialogauth.service.conversation import Conversation
from dialogauth.ui.flows.speaking import Booth, Interrupted, prompt_page
from dialogauth.ui.front import Expired, Front, Page, Typed, ask
from dialogauth.ui.messages import Messages


def converse(booth: Booth, authenticator: Authenticator, user: str, via: str) -> tuple[bool, Page]:
    """Give the outcome and the last page. It counts an attempt, so check the microphone first."""
    messages = booth.front.messages
    login = authenticator.login(user, via)
    title = partial(messages, "login.title-numbered", user=user)
    try:
        keys = {"r": messages("keys.recovery")}
        talk(booth, login, lambda number: title(number=number), keys, _in_background(login.preload))
    except Interrupted:
        accepted = redeem_code(booth.front, authenticator, user, via)
        return accepted, verdict_page(messages, user, accepted)
    if login.expired:
        raise Expired
    cure = messages(f"cure.{login.hindrance or 'general'}", user=user)
    return login.accepted, verdict_page(messages, user, login.accepted, cure)


def talk(
    booth: Booth,
    conversation: Conversation,
    title: Callable[[int], str],
    keys: Mapping[str, str] = {},
    meanwhile: Callable[[], None] = lambda: None,
) -> None:
    """Ask and listen until it is over. One of the `keys` raises `Interrupted`."""
    messages, number = booth.front.messages, 0
    while (prompt := conversation.prompt) is not None:
        number += 1
        page = replace(
            prompt_page(title(number), prompt, messages.both_languages),
            notice=messages(f"doubt.{conversation.doubt}") if conversation.doubt else "",
            keys=keys,
        )
        listener = conversation.listen(hands_free=not booth.push_to_talk)
        booth.listen(page, listener, meanwhile)
        conversation.take(listener)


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
