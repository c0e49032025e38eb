"""What the body of a server's response holds: a model's reply, or a complaint, whatever its HTTP status was."""

import json
import re
from dataclasses import dataclass
from typing import Any

from mbtilib.errors import InputError
from mbtilib.sources.predictions import OK, TRUNCATED, UNREADABLE

SERVER_ERROR = "server-error"
REJECTED = "rejected"
TOO_LONG = "too-long"  # the prompt alone overflows the context
NO_ROOM = "no-room"  # the prompt and the token limit together do
LIMIT_REFUSED = "limit-refused"
NOT_RUN = "not-run"
# Servers have many words for a reply that was cut off, and few for one that is whole. So we list the latter.
_WHOLE = (
    r"|stop(ped|_sequence|_token|_word)?"  # the empty first choice is for a server that gives no reason
    r"|eos(_token)?|end(_turn|_?of\w+)?|completed?|finished|normal|tool_\w+"
)
_FILTERED = r"filter|safety|sensitive|refusal|recitation|prohibited|blocklist|guardrail"
# An error that says that a reasoning model used up its tokens. It names the limit, but does not refuse it.
_SPENT_BUDGET = r"""
    (max\w*.?tokens | output.(token.)?limit) [^."]{0,40} \b(was|been|is)\ (reached|exhausted|hit|used\ up)
    | (reached|exhausted|hit|used\ up) [^."]{0,20} (max\w*.?tokens | output.(token.)?limit)
    | (higher|larger)\ \W?max\w*.?tokens
"""
_CUT_OFF_BEFORE_A_WORD = {"choices": [{"message": {}, "finish_reason": "length"}]}
_COUNTS = ("prompt_tokens", "completion_tokens")
_STRING = r'"((?:[^"\\]|\\.)*)"'  # in JSON


class ServerError(InputError):
    """No request can succeed until the user mends something."""


@dataclass(eq=False)
class ItemError(Exception):
    """One request failed, and others may not. `is_its_own` says that the cause lies in its text, not in the server."""

    status: str
    detail: str
    is_its_own: bool = False


@dataclass(eq=False)
class Complaint(Exception):
    """A response that holds an error and no reply. Its `status` is as in `429`, or `429 in 200` if the body gave it."""

    status: str
    words: str  # the body
    retry_after: str = ""

    def __str__(self) -> str:
        return f"HTTP {self.status}: {brief(self.words)}"


class Reply:
    """A model's reply, from a chat completion. Its `text` lacks any parts that the server marked as reasoning."""

    def __init__(self, data: dict[str, Any]) -> None:
        choice = data["choices"][0]
        finish = str(choice.get("finish_reason") or "")
        if re.search(_FILTERED, finish, re.I):
            raise ItemError(REJECTED, f"stopped by a content filter: {str(data)[:2000]}", is_its_own=True)
        message = choice["message"]
        content = message.get("content") or message.get("refusal") or ""
        parts = content if isinstance(content, list) else [{"text": content}]
        said = [part for part in parts if not re.search("think|thought|reason", str(part.get("type")))]
        self.text = _joined(said)
        self.with_thoughts = _joined(parts)
        self.is_refusal = bool(message.get("refusal"))  # OpenAI sends one apart from the schema
        has_error = data.get("error") or choice.get("error")
        ended_well = self.with_thoughts and finish == "stop"
        if finish in ("error", "abort") or (has_error and not ended_well):
            raise ValueError("The response holds an error and no reply.")
        self.truncated = not re.fullmatch(_WHOLE, finish, re.I)
        self.thought_apart = bool(said != parts or message.get("reasoning") or message.get("reasoning_content"))
        self.logprobs = (choice.get("logprobs") or {}).get("content") or []
        usage = data.get("usage") or {}
        self.usage = {name: int(usage.get(name) or 0) for name in _COUNTS}
        self.is_from_ollama = "ollama" in str(data.get("system_fingerprint"))

    def status(self, answer: object) -> str:
        """The status of this reply's row in the results, given the answer that was read from it, or None."""
        if answer is not None:
            return OK
        if self.truncated:
            return TRUNCATED
        return UNREADABLE if self.text.strip() else "empty"


def read_response(body: str) -> Reply:
    """Raises `ItemError` for a reply that a filter stopped, and `Complaint` for anything but a chat completion."""
    try:
        return Reply(json.loads(body))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        complaint = _error_within(body)
    if is_spent_budget(complaint):
        return Reply(_CUT_OFF_BEFORE_A_WORD)
    raise complaint


def is_spent_budget(complaint: Complaint) -> bool:
    """Such an error stands for a reply that was paid for and cut off, and it is stored and read as one."""
    is_about_the_request = complaint.status.startswith(("400", "422", "200"))
    return is_about_the_request and bool(re.search(_SPENT_BUDGET, complaint.words[:8000], re.I | re.X))


def _joined(parts: list[dict[str, str]]) -> str:
    return "".join(part.get("text", "") for part in parts).encode(errors="replace").decode()  # may hold half an emoji


def _error_within(body: str) -> Complaint:
    """An error that a gateway sent with 200, without the model's own words."""
    start = max(body.find('"error":'), 0)
    words = re.sub(rf'"content":\s*{_STRING}', "", body[start:])
    if code := re.search(r'"(?:code|status|status_code)":\s*"?([45]\d\d)\b', words):
        return Complaint(f"{code[1]} in 200", words)
    is_rate_limit = re.search("rate.?limit|too many requests|resource.exhausted|quota", words, re.I)
    return Complaint("429 in 200" if is_rate_limit else "200", words)


def brief(words: str) -> str:
    """A server's complaint, on one line."""
    message = re.search(rf'"(?:message|detail)":\s*{_STRING}', words)
    printable = re.sub(r"[\x00-\x1f]", " ", message[1] if message else words)
    return " ".join(printable.split())[:200]
