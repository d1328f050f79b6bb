"""Writes and recognises the line that runs the voice, and the one that exempts people from it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from dialogauth.service.pam.stack import Rule, Stack, rules_in
from dialogauth.service.pam.syntax import quoted

ENTRY = "dialogauth.cli.pam_entry"
_LOGGING_FLAGS = {"quiet", "quiet_success", "quiet_fail", "debug", "audit"}


@dataclass(frozen=True)
class VoiceLine:
    """The arguments of pam_exec. With a `group`, only its members are asked."""

    arguments: tuple[str, ...]
    group: str | None = None

    def rows(self, control: str = "required") -> list[str]:
        voice = f"auth {control} pam_exec.so {' '.join(map(quoted, self.arguments))}\n"
        if not self.group:
            return [voice]
        test = f"pam_succeed_if.so quiet user notingroup {quoted(self.group)}"
        return [f"auth [success=1 default=ignore] {test}\n", voice]

    def option(self, name: str) -> str | None:
        return dict(pairwise(self.arguments)).get(name)


@dataclass(frozen=True)
class Exemption:
    """A test of a group that makes people outside it jump over the voice, and nothing else."""

    rule: Rule
    group: str
    for_members: str


def is_voice(rule: Rule) -> bool:
    return rule.module == "pam_exec" and ("-m", ENTRY) in pairwise(rule.arguments)


def is_for_another_type(argument: str) -> bool:
    """With such an argument, pam_exec runs nothing on an auth line."""
    return argument.lower().startswith("type=") and argument[5:] != "auth"


def voice_rules(stack: Stack) -> list[Rule]:
    return list(filter(is_voice, rules_in(stack)))


def exemptions(stack: Stack) -> Iterator[Exemption]:
    for entry, following in pairwise((*stack, ())):
        if not isinstance(entry, Rule):
            yield from exemptions(entry)
        elif isinstance(following, Rule) and is_voice(following) and (found := _exemption(entry)):
            yield found


def _exemption(rule: Rule) -> Exemption | None:
    match [rule.module, *(word for word in rule.arguments if word not in _LOGGING_FLAGS)]:
        case ["pam_succeed_if", "user", "notingroup", group] if rule.control["success"] == 1:
            return Exemption(rule, group, "auth_err")
        case ["pam_succeed_if", "user", "ingroup", group] if rule.control["auth_err"] == 1:
            return Exemption(rule, group, "success")
    return None
