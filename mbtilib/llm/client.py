"""One request to an OpenAI-compatible server: what is tried again, what fails one item, and what stops the run."""

import asyncio
import json
import os
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import openai

from mbtilib.errors import InputError, warn

KEY_VARIABLE = "OPENAI_API_KEY"
WAITS = (0.5, 1.0)  # seconds before each new try, after a server error or a lost connection
RATE_WAITS = (1, 2, 4, 8, 15, 30, 60)  # the same for a rate limit with no Retry-After
LONGEST_WAIT = 300  # that a Retry-After may ask for
_TOO_LONG = (
    r"context[ _](length|size|window)|too long|too many tokens"
    r"|maximum model length|max_tokens must be at least 1"
)
_QUOTA = r"insufficient_quota|exceeded your current quota|credit balance|insufficient (credits|balance)"
# What a server may refuse, how it says so, and what is done about it.
_QUIRKS = {
    "max_tokens": (r"max_tokens.{0,80}(not supported|use .?max_completion_tokens)", "max_completion_tokens is sent"),
    "temperature": (
        r"temperature.{0,80}support|unsupported.{0,30}temperature",
        "its own default applies, so rounds may differ",
    ),
    "system": (
        r"system.{0,60}(not supported|unsupported|not allowed)|(not support|unsupported).{0,40}system"
        r"|roles must alternate",
        "the system message opens the first user turn",
    ),
}


class ServerError(InputError):
    """No request can succeed until the user mends something."""


class ItemError(Exception):
    """This request failed, and others may not. Its arguments are a status and the server's words."""


class Reply(NamedTuple):
    text: str | None
    truncated: bool
    logprobs: list[dict[str, Any]]
    prompt_tokens: int
    completion_tokens: int


def read_response(body: str) -> Reply:
    """Raises `ItemError` for anything that is not a chat completion, whatever its HTTP status was."""
    try:
        data = json.loads(body)
        choice = data["choices"][0]
        usage = data.get("usage") or {}
        text = choice["message"].get("content") or choice["message"].get("refusal")
        if isinstance(text, list):
            text = "".join(part.get("text", "") for part in text)
        if choice.get("finish_reason") in ("error", "abort"):
            raise ValueError
        return Reply(
            text and text.encode(errors="replace").decode(),  # JSON can carry half an emoji
            choice.get("finish_reason") == "length",
            (choice.get("logprobs") or {}).get("content") or [],
            int(usage.get("prompt_tokens") or 0),
            int(usage.get("completion_tokens") or 0),
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        raise ItemError("server-error", f"not a chat completion: {body[:2000]}") from None


def endpoint(base_url: str) -> str:
    try:
        parts = urlsplit(base_url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError("--base-url must look like http://localhost:8000/v1.")
    if parts.username or parts.password or parts.query:
        raise InputError(f"--base-url is recorded, so it must hold no password or query. Put a key in {KEY_VARIABLE}.")
    return parts.geturl().rstrip("/").removesuffix("/chat/completions")


class Client:
    def __init__(self, url: str, timeout: float) -> None:
        self.url = url
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch("[!-~]*", self._key):
            raise InputError(f"{KEY_VARIABLE} holds a space or a character that no key has. Set it again.")
        self._timeout = openai.Timeout(timeout, connect=min(timeout, 2.5))
        self._quirks: set[str] = set()
        self._paused_until = 0.0

    def connect(self) -> openai.AsyncOpenAI:
        # The client's own retries would also repeat a request whose quota is spent.
        return openai.AsyncOpenAI(base_url=self.url, api_key=self._key or "none", max_retries=0, timeout=self._timeout)

    async def ask(self, api: openai.AsyncOpenAI, request: Mapping[str, Any]) -> tuple[dict[str, Any], str]:
        """The request as it was sent, and the body of a valid reply."""
        waits = iter(WAITS)
        rate_waits = iter(RATE_WAITS)
        while True:
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            known = set(self._quirks)
            sent = self._adapted(request)
            failure: Exception
            try:
                body = self._hidden(await api.post("/chat/completions", body=sent, cast_to=bytes))
                read_response(body)
                return sent, body
            except ItemError as error:
                failure = error
            except openai.APIConnectionError as error:
                if isinstance(error, openai.APITimeoutError) and "Connect" not in type(error.__cause__).__name__:
                    raise ItemError("timeout", "no reply within --timeout") from None
                failure = ServerError(f"Could not reach {self.url}. Check that the server is running, and --base-url.")
                if "Connect" not in type(error.__cause__).__name__:
                    failure = ItemError("server-error", "the connection broke before the reply was whole")
            except openai.APIStatusError as error:
                words = self._hidden(error.response.content)
                if self._learns(words, known):
                    continue
                self._raise_if_final(error.status_code, words, sent)
                if error.status_code == 429:
                    self._pause(error.response.headers, next(rate_waits, None), words)
                    continue
                failure = ItemError("server-error", f"HTTP {error.status_code}: {words[:2000]}")
            if (wait := next(waits, None)) is None:
                raise failure
            await asyncio.sleep(wait)

    def _hidden(self, body: bytes) -> str:
        """Some servers echo the key. A very short one is a placeholder, which may well occur in a reply."""
        text = body.decode(errors="replace")
        return text.replace(self._key, "[key]") if len(self._key) >= 8 else text

    def _adapted(self, request: Mapping[str, Any]) -> dict[str, Any]:
        sent = dict(request)
        if "max_tokens" in self._quirks:
            sent["max_completion_tokens"] = sent.pop("max_tokens")
        if "temperature" in self._quirks:
            del sent["temperature"]
        if "system" in self._quirks:
            system, first, *rest = sent["messages"]
            sent["messages"] = [{"role": "user", "content": f"{system['content']}\n\n{first['content']}"}, *rest]
        return sent

    def _learns(self, words: str, known: set[str]) -> bool:
        found = {name for name, (pattern, _) in _QUIRKS.items() if re.search(pattern, words[:500], re.I)} - known
        for name in sorted(found - self._quirks):
            warn(f"The server refuses `{name}`; {_QUIRKS[name][1]}.")
        self._quirks |= found
        return bool(found)

    def _raise_if_final(self, status: int, words: str, sent: Mapping[str, Any]) -> None:
        said = f"HTTP {status}: {brief(words)}"
        if status == 402 or re.search(_QUOTA, words, re.I):
            raise ServerError(f"The quota is spent ({said}). Add credit.")
        if status < 500 and "logprobs" in sent and "logprobs" in words:
            raise ServerError(f"The server gives no log probabilities ({said}). Choose another --method.")
        if status in (401, 403):
            raise ServerError(f"The server refused the key ({said}). Set {KEY_VARIABLE}.")
        if status in (404, 405):
            raise ServerError(
                f"The server has no such model or path ({said}). Check --model, and that --base-url ends in /v1."
            )
        if status == 413 or re.search("request too large" if status == 429 else _TOO_LONG, words, re.I):
            raise ItemError("too-long", said)
        if status < 500 and status not in (408, 409, 429):
            raise ItemError("rejected", said)

    def _pause(self, headers: Mapping[str, str], fallback: float | None, words: str) -> None:
        """A rate limit holds for every request, so all of them wait."""
        header = headers.get("retry-after", "").strip()
        asked = float(header) if re.fullmatch(r"\d+(\.\d+)?", header) else None
        if date := asked is None and parsedate_tz(header):
            asked = mktime_tz(date) - time.time()
        if fallback is None or (asked or 0) > LONGEST_WAIT:
            raise ServerError(f"The rate limit does not lift ({brief(words)}). Try later, or lower --concurrency.")
        self._paused_until = max(self._paused_until, time.monotonic() + (fallback if asked is None else asked))


def brief(words: str) -> str:
    """A server's complaint, on one line."""
    message = re.search(r'"(?:message|detail)":\s*"((?:[^"\\]|\\.)*)"', words)
    return " ".join(re.sub(r"[\x00-\x1f]", " ", message[1] if message else words).split())[:200]
