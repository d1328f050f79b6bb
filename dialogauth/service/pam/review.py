"""Whether a service and its siblings can skip the voice, and the changes that would stop it."""

import grp
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from dialogauth.domain.errors import BadInput
from dialogauth.service.pam.changes import add_voice, patch
from dialogauth.service.pam.dispatch import State, grants
from dialogauth.service.pam.stack import FALLBACK, Services, Stack, rules_in
from dialogauth.service.pam.voice_line import (
    VoiceLine,
    exemptions,
    is_for_another_type,
    voice_rules,
)

# `sudo -i` and `su -` have services of their own. The second often includes the first.
_FAMILIES = (("sudo", "sudo-i"), ("su", "su-l"), ("runuser", "runuser-l"))


@dataclass
class Review:
    problems: dict[str, list[str]] = field(default_factory=dict)
    """The problems that each check found; none where it passed."""
    notes: list[str] = field(default_factory=list)
    patch: str = ""


def review_service(services: Services, service: str, voice: VoiceLine) -> Review:
    family = _family(_checked_name(services, service))
    review = _review(services, family, voice)
    if any(_faults(services.stack(name)) for name in family):
        return review
    voice, planned = _as_installed(services, family, voice), services
    for name in family:
        if _skips(planned.stack(name)):
            planned = add_voice(planned, name, voice)
            review.notes += _consequences(name, planned.stack(name))
    if planned.drafts:
        review.patch = patch(planned.drafts)
        review.notes.append(
            f"Once changed: {_exempt(voice.group)}"
            if voice.group
            else "Once changed, anyone who is not enrolled is refused. See --group."
        )
    return review


def review_installed(services: Services, voice: VoiceLine) -> Review:
    """Check each service that has the voice already, and its siblings."""
    review, families = Review(), []
    for name in services.names():
        try:
            if voice_rules(services.own_stack(name)) and _family(name) not in families:
                families.append(_family(name))
        except BadInput as error:
            review.notes.append(f"{name} was not checked: {error}")
    for family in families:
        found = _review(services, family, voice)
        review.problems |= found.problems
        review.notes += [note for note in found.notes if note not in review.notes]
    return review


def _checked_name(services: Services, service: str) -> str:
    if not service or service.startswith(".") or "/" in service or not service.isprintable():
        raise BadInput(f"{service!r} is not the name of a PAM service, such as sudo.")
    name = service.lower()
    if not services.stack(name):
        raise BadInput(
            f"Neither {name!r} nor {FALLBACK!r} has auth lines in {services.folders[0]}."
        )
    return name


def _family(service: str) -> tuple[str, ...]:
    return next((family for family in _FAMILIES if service in family), (service,))


def _review(services: Services, family: tuple[str, ...], voice: VoiceLine) -> Review:
    review, stacks = Review(), {name: services.stack(name) for name in family}
    installed = any(map(voice_rules, stacks.values()))
    for name, stack in stacks.items():
        problems = _faults(stack)
        if installed:
            problems += sorted({_explain(name, stack, state) for state in _skips(stack)})
        if stack and not grants(stack):
            # A sibling that nobody can use is no way round the voice.
            shut = f"{_start(stack)} starts a stack that lets nobody in to {name}."
            usable = not voice_rules(stack) and any(map(grants, stacks.values()))
            (review.notes if usable else problems).append(shut)
        if installed or problems:
            review.problems[f"{name} works, and cannot skip the voice"] = problems
        else:
            review.notes.append(f"{name} does not ask for the voice yet.")
        if stack and not services.own_stack(name):
            review.notes.append(f"{name} has no auth lines, so PAM uses those of {FALLBACK}.")
        review.notes += [note for note in _notes(stack, voice) if note not in review.notes]
    return review


def _faults(stack: Stack) -> list[str]:
    return [rule.fault for rule in rules_in(stack) if rule.fault]


def _skips(stack: Stack) -> set[State]:
    return {state for state in grants(stack) if not state.voice_passed}


def _start(stack: Stack) -> str:
    return next((str(rule.line) for rule in rules_in(stack)), "An empty substack")


def _explain(service: str, stack: Stack, state: State) -> str:
    if not state.missed:
        return f"{service} has no voice line in its stack, which starts at {_start(stack)}."
    voice, cause = state.missed
    if cause is voice:
        idle = next(filter(is_for_another_type, voice.arguments), None)
        return f"{voice.line} does not count when it fails ({idle or voice.line.word(1)})."
    return f"{cause.line} ({cause.line.word(1)} {cause.module}) can bypass {voice.line}."


def _notes(stack: Stack, voice: VoiceLine) -> Iterator[str]:
    for exemption in exemptions(stack):
        yield f"{exemption.rule.line}: {_exempt(exemption.group)}"
    for rule in voice_rules(stack):
        for option in ("--home", "--models"):
            if (theirs := VoiceLine(rule.arguments).option(option)) != voice.option(option):
                yield f"{rule.line} has {option} {theirs}, which is not the folder checked here."


def _exempt(group: str) -> str:
    exempt = f"people outside the group {group} are exempt from the voice."
    # pam_succeed_if takes a list of groups, joined by colons.
    for name in group.split(":"):
        with suppress(KeyError, ValueError):
            grp.getgrnam(name)
            return exempt
    return f"{exempt} There is no such group, so nobody is asked."


def _as_installed(services: Services, family: tuple[str, ...], voice: VoiceLine) -> VoiceLine:
    """A line that is moved, or copied to a sibling, keeps its options and its exemption."""
    for stack in map(services.stack, family):
        for rule in voice_rules(stack):
            arguments = tuple(word for word in rule.arguments if not is_for_another_type(word))
            group = voice.group or next((it.group for it in exemptions(stack)), None)
            return replace(voice, arguments=arguments, group=group)
    return voice


def _consequences(service: str, stack: Stack) -> Iterator[str]:
    if any(rule.module == "pam_rootok" for rule in rules_in(stack)):
        yield f"Once changed, {service} asks for the voice even when root runs it."
    for rule in voice_rules(stack)[:-1]:
        yield (
            f"{rule.line.path} keeps an earlier voice line, so {service} may ask twice. "
            "Other lines or services may depend on it: remove it by hand."
        )
