"""The fields of a request that we add and can do without, and what is sent when a server refuses one.

Servers word their refusals as they please, so we go only by which field is named. A wrong guess costs one request,
because the client keeps a change only once the server has accepted it. The token limit guards the user's money, so it
may change its name but is never left out.
"""

import re
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

Request = dict[str, Any]


class Adaptation(NamedTuple):
    """Replaces `field`, at any depth, by what `instead` makes of its value. Doing so again changes nothing."""

    field: str
    names: str  # a pattern for what servers call it
    note: str
    instead: Callable[[Any], Request] = lambda _: {}


def _system_as_user(messages: list[dict[str, str]]) -> Request:
    system, *turns = messages
    if system["role"] == "system":
        messages = [{"role": "user", "content": f"{system['content']}\n\n{turns[0]['content']}"}, *turns[1:]]
    return {"messages": messages}


NEWER_LIMIT = "max_completion_tokens"
LIMIT_NAMES = r"max\w*.?tokens"
_SYSTEM = r"\bsystem\b|roles must alternate|developer instruction"
ADAPTATIONS = (
    Adaptation("temperature", "temperature", "`temperature`; the server's default applies, so rounds may differ"),
    Adaptation("max_tokens", LIMIT_NAMES, f"`max_tokens`; {NEWER_LIMIT} is sent", lambda limit: {NEWER_LIMIT: limit}),
    Adaptation("top_logprobs", "logprobs", "20 `top_logprobs`; the likeliest 5 count", lambda _: {"top_logprobs": 5}),
    Adaptation("maxLength", "max.?length", "`maxLength`; only the token limit bounds the reasoning"),
    Adaptation("strict", r"\bstrict\b", "`strict`; a reply may stray from the schema"),
    Adaptation("messages", _SYSTEM, "`system`; the system message opens the first user turn", _system_as_user),
)


def adapted(request: Request, adaptation: Adaptation) -> Request:
    changed: Request = {}
    for name, value in request.items():
        if name == adaptation.field:
            changed |= adaptation.instead(value)
        else:
            changed[name] = adapted(value, adaptation) if isinstance(value, dict) else value
    return changed


def find_adaptation(words: str, sent: Request, fixed: Collection[str]) -> Adaptation | None:
    """The one whose field a complaint names most often, since a server that repeats the request names each once."""
    mentions = {}
    for each in ADAPTATIONS:
        changed = adapted(sent, each)
        keeps_the_fixed = all(changed.get(name) == sent.get(name) for name in fixed)
        if changed != sent and keeps_the_fixed:
            mentions[each] = len(re.findall(each.names, words, re.I))
    if not any(mentions.values()):
        return None
    return max(mentions, key=lambda each: mentions[each])
