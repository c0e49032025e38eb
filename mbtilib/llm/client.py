"""Reaching an OpenAI-compatible server: the settings of a request, and sending it again while that may help."""

import asyncio
import json
import os
import re
import time
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from itertools import count
from typing import Any
from urllib.parse import parse_qsl, urlsplit
from urllib.request import getproxies, proxy_bypass

import openai

from mbtilib.caller import option, tell
from mbtilib.errors import InputError, warn
from mbtilib.llm.adaptations import NEWER_LIMIT, Adaptation, Request, adapted
from mbtilib.llm.replies import (
    SERVER_ERROR,
    TOO_LONG,
    Complaint,
    ItemError,
    Reply,
    ServerError,
    is_spent_budget,
    read_response,
)
from mbtilib.llm.server_errors import FEWER_AT_ONCE, KEY_VARIABLE, PAUSE, RETRY, RETRY_PATIENTLY, find_remedy

WAITS = (0.5, 1.0)  # seconds before each new try, after a server error or a lost connection
PATIENT_WAITS = (0.5, 1, 2, 4, 8)  # the same for an error that a gateway passes on
RATE_WAITS = (1, 2, 4, 8, 15, *[30] * 9)  # the same for a rate limit or a busy server that names no delay
LONGEST_WAIT = 300  # that a server may ask for
MAX_CONCURRENCY = 512
ExtraBody = str | Mapping[str, Any] | None
_PUT_THE_KEY = f"Put a key in {KEY_VARIABLE}."
# The name of a field in JSON that holds a secret.
_SECRET = (
    r'(api.?key|secret|password|authorization|credential)[\w-]*":'
    r'|("|(access|auth|session|api).?)token":'  # but not a model's token, as in `eos_token`
)


@dataclass
class Settings:
    """What a run sends with every request, checked before anything is sent."""

    model: str
    base_url: str
    concurrency: int
    temperature: float | None
    max_tokens: int
    timeout: float
    constrain: bool
    extra_body: Any  # an `ExtraBody`, which becomes a dict

    def __post_init__(self) -> None:
        endpoint(self.base_url)
        self.extra_body = _read_extra_body(self.extra_body)
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"{option('concurrency')} must be from 1 to {MAX_CONCURRENCY}.")
        has_temperature_in_range = self.temperature is None or 0 <= self.temperature <= 2
        if not (self.model.strip() and has_temperature_in_range and self.max_tokens >= 1 and self.timeout > 0):
            raise InputError(
                f"Give a {option('model')}, a {option('temperature')} from 0 to 2, and a {option('max_tokens')} and "
                f"{option('timeout')} above 0."
            )
        reserved = {"model", "messages", "stream"}
        if self.constrain:
            reserved.add("response_format")
        if taken := reserved & self.extra_body.keys():
            raise InputError(f"{option('extra_body')} cannot set `{min(taken)}`, which this run needs. Leave it out.")

    def request(self, **more: Any) -> dict[str, Any]:
        """A request's fields, but for its messages. They make its key in the store, so the usual ones never change."""
        temperature = None if self.temperature is None else float(self.temperature)
        fields = {"model": self.model, "temperature": temperature, "max_tokens": self.max_tokens}
        return {name: value for name, value in (fields | more | self.extra_body).items() if value is not None}

    @property
    def token_limit(self) -> int | None:
        """The most tokens that a reply may have. `extra_body` can change the limit, or leave it out."""
        limits = [self.request().get(name) for name in ("max_tokens", NEWER_LIMIT)]
        return max((limit for limit in limits if isinstance(limit, int) and limit > 0), default=None)


def _read_extra_body(given: ExtraBody) -> dict[str, Any]:
    try:
        fields = json.loads(given) if isinstance(given, str) else dict(given or {})
        text = json.dumps(fields, allow_nan=False)
    except (ValueError, TypeError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        example = option("extra_body", '{"seed": 1}')
        raise InputError(f"{option('extra_body')} must be a JSON object, with double quotes, as in {example}.")
    if re.search(_SECRET, text, re.I) or _without_the_key(text) != text:
        raise InputError(f"{option('extra_body')} is recorded, so it must hold no key or password. {_PUT_THE_KEY}")
    return json.loads(text)


def _api_key() -> str:
    return os.environ.get(KEY_VARIABLE, "").strip()


def _without_the_key(text: str) -> str:
    """Some servers echo the key. A very short one is a placeholder, which may well occur in a reply."""
    key = _api_key()
    return text.replace(key, "[key]") if len(key) >= 8 else text


def endpoint(base_url: str) -> str:
    """The server's address in the one spelling that the store's keys use."""
    try:
        parts = urlsplit(base_url.strip())
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise InputError(f"{option('base_url')} must look like http://localhost:8000/v1.")
    if parts.username or parts.password or not re.fullmatch(r"(api-version=[\w.-]+)?", parts.query):
        allowed = "no password, and no query but Azure's api-version"
        raise InputError(f"{option('base_url')} is recorded, so it must hold {allowed}. {_PUT_THE_KEY}")
    return parts._replace(path=parts.path.rstrip("/").removesuffix("/chat/completions")).geturl()


class Client:
    """Sends one model's requests, inside `async with client.connect()`."""

    def __init__(self, settings: Settings) -> None:
        self.url = endpoint(settings.base_url)
        self._settings = settings
        if not re.fullmatch("[!-~]*", _api_key()):
            raise InputError(f"{KEY_VARIABLE} holds a space or a character that no key has. Set it again.")
        self._adaptations: list[Adaptation] = []
        self._paused_until = 0.0
        self._answered = 0
        self._most_at_once = settings.concurrency
        self._in_flight = 0
        self._one_ended = asyncio.Event()

    def connect(self) -> openai.AsyncOpenAI:
        address, _, query = self.url.partition("?")
        # Azure takes a key in a header of its own, which a redirect would carry along. An Entra token is a bearer's.
        is_for_azure = bool(query)
        is_entra_token = _api_key().startswith("eyJ")
        headers = {"api-key": _api_key()} if is_for_azure and not is_entra_token else {}
        try:
            http = openai.DefaultAsyncHttpxClient(follow_redirects=not headers)
        except Exception:  # the kind differs by version and by mistake, and the words may hold the proxy's password
            if not getproxies():
                raise
            raise InputError(
                "The proxy in ALL_PROXY, HTTPS_PROXY or HTTP_PROXY cannot be used. Write it as socks5://HOST:PORT or "
                "http://HOST:PORT, or unset it."
            ) from None
        self._api = openai.AsyncOpenAI(
            base_url=address,
            api_key=_api_key() or "none",
            default_headers=headers,
            default_query=dict(parse_qsl(query)),
            max_retries=0,  # its own would also repeat a request whose quota is spent
            timeout=openai.Timeout(self._settings.timeout, connect=min(self._settings.timeout, 2.5)),
            http_client=http,
        )
        return self._api

    async def ask(self, request: Request, *, may_adapt: bool = True) -> tuple[Request, str, Reply]:
        """The request as it was sent, the body of the response, and the reply in it."""
        waits = {RETRY: iter(WAITS), RETRY_PATIENTLY: iter(PATIENT_WAITS), PAUSE: iter(RATE_WAITS)}
        answered = self._answered
        trying: list[Adaptation] = []
        for tries in count(1):
            while (pause := self._paused_until - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            sent = request
            for adaptation in self._adaptations + trying:
                sent = adapted(sent, adaptation)
            try:
                async with self._turn() as most_at_once:
                    body = await self._post(sent)
                reply = read_response(body)
                break
            except openai.APIConnectionError as error:
                await _wait_or_raise(waits[RETRY], self._lost(error))
            except Complaint as complaint:
                if is_spent_budget(complaint):
                    body = complaint.words
                    reply = read_response(body)
                    break
                fixed = self._settings.extra_body if may_adapt else sent
                is_lasting = tries > len(WAITS) and not answered
                remedy = find_remedy(complaint, sent, fixed, is_lasting=is_lasting)
                if isinstance(remedy, Adaptation):
                    trying.append(remedy)
                elif remedy == FEWER_AT_ONCE and most_at_once > 1:
                    self._send_fewer_than(most_at_once)
                elif remedy == FEWER_AT_ONCE:  # it was sent alone, but other programs may use the server too
                    await _wait_or_raise(waits[RETRY_PATIENTLY], ItemError(TOO_LONG, str(complaint)))
                elif remedy == PAUSE:
                    if self._answered > answered:  # the limit does lift, and other requests were quicker
                        waits[PAUSE] = iter(RATE_WAITS)
                        answered = self._answered
                    self._pause(complaint, next(waits[PAUSE], None))
                else:
                    await _wait_or_raise(waits[remedy], ItemError(SERVER_ERROR, str(complaint)))
        self._answered += 1
        for each in trying:
            if each not in self._adaptations:
                self._adaptations.append(each)
                warn(f"The server refuses {each.note}.")
        return sent, body, reply

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[int]:
        """Wait until one more request may be in flight, and yield how many may be."""
        while self._in_flight >= self._most_at_once:
            self._one_ended.clear()
            await self._one_ended.wait()
        self._in_flight += 1
        try:
            yield self._most_at_once
        finally:
            self._in_flight -= 1
            self._one_ended.set()

    def _send_fewer_than(self, too_many: int) -> None:
        if too_many // 2 < self._most_at_once:
            self._most_at_once = too_many // 2
            tell(f"The server's shared context is full, so requests are sent {self._most_at_once} at a time.")

    async def _post(self, sent: Request) -> str:
        try:
            body = await self._api.post("/chat/completions", body=sent, cast_to=bytes)
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after", "").strip()
            raise Complaint(str(error.status_code), _without_the_key(error.response.text), retry_after) from None
        return _without_the_key(body.decode(errors="replace"))

    def _lost(self, error: openai.APIConnectionError) -> Exception:
        """What to raise if the connection keeps failing in this way. A reply that took too long is not asked again."""
        cause = type(error.__cause__)
        if "Connect" in cause.__name__ or "Proxy" in cause.__name__ or cause.__module__.startswith("socksio"):
            address = urlsplit(self.url)
            message = f"Could not reach {self.url}. Check that the server is running, and {option('base_url')}."
            if getproxies().keys() & {"all", address.scheme} and not proxy_bypass(address.netloc):
                message += f" A proxy is set, as by ALL_PROXY; NO_PROXY={address.hostname} goes around it."
            return ServerError(message)
        if isinstance(error, openai.APITimeoutError):
            raise ItemError("timeout", "no reply came in time") from None
        return ItemError(SERVER_ERROR, "the connection broke before the reply was whole")

    def _pause(self, complaint: Complaint, fallback: float | None) -> None:
        """A rate limit holds for every request, so all of them wait."""
        asked = _asked_delay(complaint)
        if fallback is None or (asked or 0) > LONGEST_WAIT:
            cause = "The rate limit does not lift" if complaint.status.startswith("429") else "The server stays busy"
            raise ServerError(f"{cause} ({complaint}). Try later, or lower {option('concurrency')}.")
        seconds = fallback if asked is None else asked
        now = time.monotonic()
        added = now + seconds - max(self._paused_until, now)
        if added > 5:  # seconds; a shorter wait is not worth a line
            tell(f"Waiting {seconds:.0f} s ({complaint}).")
        self._paused_until = max(self._paused_until, now + seconds)


def _asked_delay(complaint: Complaint) -> float | None:
    """The seconds that the server asks for in Retry-After, which may hold a date. Gemini puts them in the body."""
    if date := parsedate_tz(complaint.retry_after):
        return mktime_tz(date) - time.time()
    in_the_header = re.fullmatch(r"(\d+(?:\.\d+)?)", complaint.retry_after)
    found = in_the_header or re.search(r"(?:retryDelay\W+|retry in )(\d+(?:\.\d+)?)s", complaint.words, re.I)
    return float(found[1]) if found else None


async def _wait_or_raise(waits: Iterator[float], failure: Exception) -> None:
    if (wait := next(waits, None)) is None:
        raise failure from None
    await asyncio.sleep(wait)
