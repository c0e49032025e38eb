"""Holding many dialogues at once, taking each turn from the store where it can, and storing each new reply."""

import asyncio
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import openai
import pandas as pd
from tqdm import tqdm

from mbtilib.errors import InputError
from mbtilib.llm.answers import visible
from mbtilib.llm.client import Client, ItemError, Reply, ServerError, brief, endpoint, read_response
from mbtilib.llm.prompts import Dialogue, count_tokens
from mbtilib.llm.store import Store, request_key
from mbtilib.sources.predictions import NO_ANSWER, OK, REPLIED, UNREADABLE

NOT_RUN = "not-run"
MAX_CONCURRENCY = 512
MAX_DIALOGUES = 5_000_000
FAILURES_IN_A_ROW = 10  # then the fault is the server's and not the item's


class Job(NamedTuple):
    """`about` is the job's row of the results, and has its `repeat`. `read` adds what the last reply says."""

    about: dict[str, Any]
    dialogue: Dialogue
    read: Callable[[Reply], dict[str, Any] | None]


@dataclass(frozen=True)
class Settings:
    model: str
    base_url: str
    concurrency: int
    temperature: float
    max_tokens: int
    timeout: float

    def __post_init__(self) -> None:
        endpoint(self.base_url)
        if not 1 <= self.concurrency <= MAX_CONCURRENCY:
            raise InputError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
        if not (self.model.strip() and 0 <= self.temperature <= 2 and self.max_tokens >= 1 and self.timeout > 0):
            raise InputError("Give a --model, a --temperature from 0 to 2, and a --max-tokens and --timeout above 0.")


@dataclass(frozen=True)
class Run:
    """`table` has a row for each answer that was sought. `usage` counts requests and tokens, stored ones included."""

    table: pd.DataFrame = field(repr=False)
    scores: pd.DataFrame
    usage: dict[str, int]

    @property
    def complete(self) -> bool:
        """Whether the model replied to every request, readably or not."""
        return bool(self.table["status"].isin(REPLIED).all())

    @property
    def report(self) -> str:
        counts = self.table["status"].value_counts()
        used = Counter(self.usage)
        groups = {
            "unreadable": counts[counts.index.isin(NO_ANSWER)],
            "failed": counts[~counts.index.isin(REPLIED)],
        }
        parts = [
            f"{part.sum():,} {name}"
            + (f" ({', '.join(f'{n:,} {why}' for why, n in part.items())})" if set(part.index) - {name} else "")
            for name, part in groups.items()
        ]
        return (
            f"{len(self.table):,} answers: {counts.get(OK, 0):,} read, {', '.join(parts)}.\n"
            f"{used['new']:,} new requests, and {used['stored']:,} from the store. Together they used "
            f"{used['prompt_tokens']:,} prompt tokens and {used['completion_tokens']:,} completion tokens."
        )


@dataclass(frozen=True)
class Estimate:
    """What a run would send into an empty folder. Tokens are approximate, and leave out the model's own turns."""

    prompt: str = field(repr=False)
    requests: int
    prompt_tokens: int
    most_completion_tokens: int

    @property
    def report(self) -> str:
        return (
            f"{self.prompt}\n\n{self.requests:,} requests, about {self.prompt_tokens:,} prompt tokens, and at most "
            f"{self.most_completion_tokens:,} completion tokens. Nothing was sent."
        )


def estimate(jobs: Iterable[Job], settings: Settings) -> Estimate:
    prompt = ""
    requests = 0
    tokens = 0
    for _, (system, turns), _ in jobs:
        prompt = prompt or f"[system]\n{system}\n\n" + "\n\n[assistant]\n…\n\n".join(
            f"[user]\n{turn}" for turn in turns
        )
        history = count_tokens(system)
        for turn in turns:
            history += count_tokens(turn) + 12  # a chat template spends about this much on each exchange
            requests = requests + 1
            tokens = tokens + history
    return Estimate(prompt, requests, tokens, requests * settings.max_tokens)


def check_counts(rounds: int, limit: int | None, dialogues: int = 0) -> None:
    if rounds < 1 or (limit is not None and limit < 1):
        raise InputError("--rounds and --limit must be at least 1.")
    if dialogues > MAX_DIALOGUES:
        raise InputError(f"{dialogues:,} dialogues pass the limit of {MAX_DIALOGUES:,}. Lower --rounds or --limit.")


class Runner:
    """After a fault that stops the run, `stopped` holds it and no more is sent; stored replies are still read."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self.settings = settings
        self.store = store
        self.client = Client(endpoint(settings.base_url), settings.timeout)
        self.usage: Counter[str] = Counter()
        self.stopped: BaseException | None = None
        self._failures = 0
        self._asking: dict[str, asyncio.Task] = {}

    def run(self, jobs: Iterable[Job], total: int, title: str, **extra: Any) -> pd.DataFrame:
        """A row for each job, with its `status`. The work has a thread of its own, so it also runs inside Jupyter."""
        rows: dict[int, dict] = {}
        interrupted = threading.Event()
        settings = self.settings
        request = {
            "model": settings.model,
            "temperature": float(settings.temperature),
            "max_tokens": settings.max_tokens,
        }
        with (
            ThreadPoolExecutor(1) as thread,
            tqdm(total=total, desc=title, unit="answer", delay=1, mininterval=1) as bar,
        ):
            work = thread.submit(asyncio.run, self._all(enumerate(jobs), request | extra, rows, bar, interrupted))
            try:
                work.result()
            except KeyboardInterrupt:
                interrupted.set()
                work.result()
        return pd.DataFrame([rows[at] for at in sorted(rows)])

    def raise_if_stopped(self) -> None:
        if isinstance(self.stopped, ServerError):
            raise ServerError(f"{self.stopped} Stored replies are kept, and the same command resumes.")
        if self.stopped:
            raise self.stopped

    async def _all(
        self, jobs: Iterator[tuple[int, Job]], request: dict, rows: dict, bar: tqdm, interrupted: threading.Event
    ) -> None:
        async def worker(api: openai.AsyncOpenAI) -> None:
            for at, job in jobs:
                rows[at] = job.about | await self._converse(api, job, request)
                bar.update(rows[at]["status"] != NOT_RUN)

        async with self.client.connect() as api:
            workers = asyncio.gather(*(worker(api) for _ in range(self.settings.concurrency)))
            while not (await asyncio.wait([workers], timeout=0.1))[0]:
                if interrupted.is_set() or self.stopped:
                    # Replies on their way are paid for, so they get a moment to arrive.
                    self.stopped = self.stopped or KeyboardInterrupt()
                    await asyncio.wait([workers], timeout=1)
                    for task in self._asking.values():
                        task.cancel()
            workers.result()

    async def _converse(self, api: openai.AsyncOpenAI, job: Job, settings: Mapping[str, Any]) -> dict[str, Any]:
        messages = [{"role": "system", "content": job.dialogue.system}]
        try:
            for turn, text in enumerate(job.dialogue.turns, start=1):
                messages = [*messages, {"role": "user", "content": text}]
                request = {**settings, "messages": messages}
                key = request_key(self.client.url, request, job.about["repeat"])
                if key in self.store.keys or key in self._asking or not self.stopped:
                    reply = await self._reply(key, partial(self._fetch, api, key, job.about | {"turn": turn}, request))
                else:
                    return {"status": NOT_RUN}
                messages = [*messages, {"role": "assistant", "content": visible(reply.text).strip() or "(no answer)"}]
        except ItemError as error:
            return {"status": error.args[0]}
        except (ServerError, asyncio.CancelledError) as error:
            self.stopped = self.stopped or error
            return {"status": NOT_RUN}
        if (answer := job.read(reply)) is not None:
            return {"status": OK} | answer
        return {"status": "truncated" if reply.truncated else UNREADABLE if (reply.text or "").strip() else "empty"}

    async def _reply(self, key: str, fetch: Callable[[], Any]) -> Reply:
        """Two jobs can make the very same request, as when a profile is 50/50 either way round. It is sent once."""
        new = key not in self.store.keys and key not in self._asking
        if new:
            self._asking[key] = asyncio.create_task(fetch())
            self._asking[key].add_done_callback(lambda _: self._asking.pop(key))
        reply = read_response(await self._asking[key] if key in self._asking else self.store.get(key))
        self._failures = 0
        self.usage["new" if new else "stored"] += 1
        self.usage.update(prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens)
        return reply

    async def _fetch(self, api: openai.AsyncOpenAI, key: str, about: dict, request: dict) -> str:
        try:
            sent, body = await self.client.ask(api, request)
            _check(read_response(body), request, body)
        except ItemError as error:
            status, detail = error.args
            await asyncio.to_thread(self.store.put_failure, key, about, status, detail)
            self._failures += status not in ("too-long", "prompt-cut")
            if self._failures >= (
                min(self.settings.concurrency, FAILURES_IN_A_ROW) + 1 if status == "timeout" else FAILURES_IN_A_ROW
            ):
                self.stopped = self.stopped or ServerError(
                    f"{self._failures} requests in a row failed ({brief(detail)})."
                )
            raise
        await asyncio.to_thread(self.store.put, key, about, sent, body)
        return body


def _check(reply: Reply, request: Mapping[str, Any], body: str) -> None:
    if "logprobs" in request and reply.text and not any(token.get("top_logprobs") for token in reply.logprobs):
        raise ServerError(
            "The server returned no log probabilities. Choose another --method, or a server such as vLLM or llama.cpp."
        )
    # Ollama may cut a prompt to its context and answer as usual. A word is at least a token, and no context is tiny.
    if 256 <= reply.prompt_tokens < 0.9 * sum(len(message["content"].split()) for message in request["messages"]):
        raise ItemError("prompt-cut", body)
