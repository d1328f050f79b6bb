"""Follows every path through an auth stack, by the rules of libpam's dispatcher."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

from dialogauth.service.pam.stack import Rule, Stack
from dialogauth.service.pam.syntax import RETURN_VALUES, Action
from dialogauth.service.pam.voice_line import (
    exemptions,
    is_for_another_type,
    is_voice,
    voice_rules,
)

Returns = Callable[[Rule], Collection[str]]
"""The values that each rule's module may return."""

# `incomplete` only suspends the stack.
_ANYTHING = frozenset(RETURN_VALUES) - {"incomplete"}
_CONSTANT = {"pam_permit": {"success"}, "pam_deny": {"auth_err"}}


class Impression(Enum):
    """Only a stack that ends GRANTED authenticates."""

    UNDECIDED = auto()
    GRANTED = auto()
    FAILED_OK = auto()
    """A failure was taken as `ok`. It will be returned, but `done` still ends the stack."""
    DENIED = auto()


@dataclass(frozen=True)
class State:
    verdict: Impression = Impression.UNDECIDED
    voice_passed: bool = False
    missed: tuple[Rule, Rule] | None = None
    """A voice rule that was skipped or failed, and the rule that let the stack go on."""


def endings(stack: Stack, returns: Returns | None = None) -> set[State]:
    """By default a module may return anything, and the user is not exempt."""
    return _run(stack, State(), returns or _possible_returns(stack))


def grants(stack: Stack) -> set[State]:
    return {state for state in endings(stack) if state.verdict is Impression.GRANTED}


def _possible_returns(stack: Stack) -> Returns:
    for_members = {it.rule: {it.for_members} for it in exemptions(stack)}

    def returns(rule: Rule) -> Collection[str]:
        if is_voice(rule):
            idle = any(map(is_for_another_type, rule.arguments))
            return {"ignore"} if idle else _ANYTHING - {"ignore"}
        return for_members.get(rule) or _CONSTANT.get(rule.module, _ANYTHING)

    return returns


def _run(stack: Stack, start: State, returns: Returns) -> set[State]:
    """Jumps only go forward, so one pass finds the states that can arrive at each entry."""
    arrivals: list[set[State]] = [{start}, *(set() for _ in stack)]
    for index, entry in enumerate(stack):
        for state in arrivals[index]:
            if not isinstance(entry, Rule):
                arrivals[index + 1] |= _run(entry, state, returns)
                continue
            for value in ["perm_denied"] if entry.fault else returns(entry):
                skipped, after = _step(entry, value, state, start, stack[index + 1 :])
                arrivals[index + 1 + skipped].add(after)
    return arrivals[-1]


def _step(rule: Rule, value: str, state: State, start: State, rest: Stack) -> tuple[int, State]:
    """How many of the `rest` are skipped when the module returns `value`, and the new state."""
    action = rule.control[value]
    skipped, verdict = _act(action, value, state.verdict, start.verdict, len(rest))
    state = replace(state, verdict=verdict)
    if is_voice(rule) and value == "success":
        state = replace(state, voice_passed=True)
    elif is_voice(rule):
        state = replace(state, missed=(rule, rule))
    elif passed_over := voice_rules(rest[:skipped]):
        state = replace(state, missed=(passed_over[0], rule))
    elif action == "reset" and state.missed and state.missed[0] is state.missed[1]:
        state = replace(state, missed=(state.missed[0], rule))
    return skipped, state


def _act(
    action: Action, value: str, verdict: Impression, at_start: Impression, left: int
) -> tuple[int, Impression]:
    match action:
        case int(jump):
            return (jump, verdict) if jump <= left else (left, Impression.DENIED)
        case "ok" | "done":
            if verdict in (Impression.UNDECIDED, Impression.GRANTED):
                verdict = Impression.GRANTED if value == "success" else Impression.FAILED_OK
            return (left if action == "done" and verdict is not Impression.DENIED else 0), verdict
        case "bad" | "die":
            return (left if action == "die" else 0), Impression.DENIED
        case "reset":
            return 0, at_start
    return 0, verdict
