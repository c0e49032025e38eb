"""What is done when a server complains.

1. The complaint may have one of the `CAUSES` that no other form of the request would mend, such as a rate limit.
2. If not, and it names a field that we added and can do without, we try the request in another form (`adaptations`).
3. If not, and it names a field that the user asked for, the run stops. The rest goes by its status: `OTHERWISE`.
4. A complaint that fits no row is taken for a passing fault, and the request is sent again.
"""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from typing import NamedTuple

from mbtilib.caller import option
from mbtilib.llm.adaptations import LIMIT_NAMES, Adaptation, Request, find_adaptation
from mbtilib.llm.replies import LIMIT_REFUSED, NO_ROOM, REJECTED, TOO_LONG, Complaint, ItemError, ServerError

KEY_VARIABLE = "OPENAI_API_KEY"
PAUSE = "pause"  # let all requests wait, and ask again
RETRY = "retry"  # ask again a few times, and then give up this item
RETRY_PATIENTLY = "retry patiently"
FEWER_AT_ONCE = "fewer at once"  # ask again, with fewer requests in flight
OVERFLOW = "overflow"  # give up this item, and find out whether its prompt or the token limit is at fault


Remedy = str | Callable[[str], Exception]  # how to wait, or else what to raise, given what the server said


class Quirk(NamedTuple):
    status: str  # a pattern for the start of a complaint's status
    words: str  # a pattern for its body and its Retry-After header
    remedy: Remedy
    field: str = "model"  # that the request must hold


def _stop(cause: str, cure: str) -> Callable[[str], Exception]:
    """In the cure, each `{name}` stands for that setting in the caller's terms."""

    def error(said: str) -> ServerError:
        spelt = re.sub(r"{(\w+)}", lambda name: option(name[1]), cure)
        return ServerError(f"{cause} ({said}). {spelt}")

    return error


_FILTERED = partial(ItemError, REJECTED, is_its_own=True)
_TOO_LONG = partial(ItemError, TOO_LONG, is_its_own=True)
_LIMIT_REFUSED = partial(ItemError, LIMIT_REFUSED)
_ADD_CREDIT = _stop("The quota is spent", "Add credit.")
_BAD_KEY = _stop("The server refused the key", f"Set {KEY_VARIABLE}.")
_BAD_EXTRA_FIELD = _stop("The server refuses a field that you added", "Change {extra_body}.")
_OUT_OF_RANGE = r"too (large|high|big|small|low)|range|at (most|least)|(less|greater) than|exceed|maximum|[<>]"
CAUSES = (
    # OpenRouter's 403 and Azure's 400. The first repeats the flagged post, which must not be taken for a complaint.
    Quirk("400|403|451", r'moderation|flagged|"reasons"|content.?(filter|policy|management)', _FILTERED),
    Quirk("429", "request too large", _TOO_LONG),  # for OpenAI's limit on tokens a minute, however long one waits
    # Gemini calls a limit per minute a quota too. One per day comes with a short delay that does not lift it.
    Quirk("429", "PerDay|per_day|quota.*(per day|daily)", _stop("The daily quota is spent", "Go on tomorrow.")),
    Quirk("429", "per.?min", PAUSE),
    Quirk("", "insufficient_quota|credit balance|insufficient (credits|balance)", _ADD_CREDIT),
    Quirk("429", r"retry.?(delay|after|in\b)|resource.exhausted", PAUSE),
    Quirk("", "exceeded your current quota", _ADD_CREDIT),
    Quirk("402", "", _ADD_CREDIT),
    Quirk("429", "", PAUSE),
    Quirk("401", "", _BAD_KEY),
    Quirk(
        "400", r"api.?key\W?(is )?(not valid|invalid|expired)|(valid|incorrect|missing) api.?key", _BAD_KEY
    ),  # Gemini
    Quirk("503|529", "", PAUSE),
    # llama.cpp's requests share one context. When it is full they all fail, however short each is.
    Quirk("5", "context size has been exceeded", FEWER_AT_ONCE),
    Quirk("400", r"max_tokens must be at least 1\b", _TOO_LONG),  # vLLM, when the prompt alone fills the context
    Quirk("(?!403|408|504)", r"context[ _](length|size|window|limit)|too long|too many tokens|model.len", OVERFLOW),
    Quirk("400|422", r"\b(context|prompt|input)s?\W[^\"]{0,30}(\btokens?\b|exceed)", OVERFLOW),
    # The limit's value is refused. Under its other name, a server might ignore it.
    Quirk("400|422", rf"{LIMIT_NAMES}[^\"]{{0,60}}({_OUT_OF_RANGE})", _LIMIT_REFUSED),
    Quirk("413", "", _TOO_LONG),
    Quirk("5", r"retry-after|overloaded|\bbusy\b|(is|still|currently) loading|loading model", PAUSE),
)
_REFUSED = "3|4(?!08|09)"  # a redirect or a fault of the request, but for a timeout and a conflict
_SCHEMA = "response.format|json.schema|structured.output"
OTHERWISE = (
    Quirk("4", "logprobs", _stop("The server gives no log probabilities", "Choose another {method}."), "logprobs"),
    Quirk("403", "", _BAD_KEY),
    Quirk("4", _SCHEMA, _stop("The server takes no JSON schema", "Leave out {constrain}."), "response_format"),
    Quirk("404|405", "", _stop("There is no such model or path", "Check {model}, and that {base_url} ends in /v1.")),
    Quirk(r"(408|5\d\d) in 200", "", RETRY_PATIENTLY),  # a gateway's provider is down for a moment
    Quirk("400|422", LIMIT_NAMES, _LIMIT_REFUSED),
    Quirk(_REFUSED, "", partial(ItemError, REJECTED)),
)


def find_remedy(complaint: Complaint, sent: Request, fixed: Collection[str], is_lasting: bool) -> Adaptation | str:
    """What to send instead, or how to wait. If neither would help, it raises `ItemError` or `ServerError`.

    `fixed` are the fields that must be sent as they are. In each table, the first row that fits decides.

    Some servers refuse a field with a 500, but one that is only busy may say "system" of itself. So such a status
    counts as a refusal only if it `is_lasting`.
    """
    words = complaint.words[:8000]
    if complaint.retry_after:
        words += " Retry-After"

    remedy = _first_remedy(CAUSES, complaint.status, words, sent)
    if remedy is None:
        is_refusal = is_lasting or re.match(_REFUSED, complaint.status)
        if is_refusal and (adaptation := find_adaptation(words, sent, fixed)):
            return adaptation
        asked_for = [Quirk("400|422", rf"(?<![\w\\]){re.escape(name)}\b", _BAD_EXTRA_FIELD, name) for name in fixed]
        remedy = _first_remedy([*asked_for, *OTHERWISE], complaint.status, words, sent) or RETRY
    if remedy == OVERFLOW:
        remedy = partial(ItemError, NO_ROOM) if _limit_leaves_no_room(words) else _TOO_LONG
    if callable(remedy):
        raise remedy(str(complaint)) from None
    return remedy


def _first_remedy(quirks: Iterable[Quirk], status: str, words: str, sent: Request) -> Remedy | None:
    for quirk in quirks:
        if quirk.field in sent and re.match(quirk.status, status) and re.search(quirk.words, words, re.I | re.S):
            return quirk.remedy
    return None


def _limit_leaves_no_room(words: str) -> bool:
    """Whether a complaint of overflow blames the token limit too, and its numbers do not show that to be wrong."""
    if not re.search(rf"{LIMIT_NAMES}|in the (completion|output)|output tokens", words, re.I):
        return False
    context = re.search(r"(?:context length (?:is|of)|<=|\+ \d+ >) (\d+)", words)
    prompt = re.search(r"(\d+) (?:in the messages|in your prompt|of text input|\W?inputs?\W? tokens|\+ \d+ >)", words)
    return not (context and prompt and int(prompt[1]) >= int(context[1]))
