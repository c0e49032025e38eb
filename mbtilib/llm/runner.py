"""Holding many dialogues at once, taking each turn from the store where it can, and storing each new reply."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from typing import Any, NamedTuple

import pandas as pd

from mbtilib.caller import for_caller, option, progress_counter
from mbtilib.errors import InputError, warn
from mbtilib.llm import cut_prompts
from mbtilib.llm.adaptations import NEWER_LIMIT, Request
from mbtilib.llm.client import Client, Settings
from mbtilib.llm.prompts import AnswerForm, Dialogue
from mbtilib.llm.reasoning import outside_think_tags, visible
from mbtilib.llm.replies import (
    LIMIT_REFUSED,
    NOT_RUN,
    SERVER_ERROR,
    Complaint,
    ItemError,
    Reply,
    ServerError,
    brief,
    read_response,
)
from mbtilib.llm.results import advice, more_tokens_advice
from mbtilib.llm.store import Store, request_key
from mbtilib.sources.predictions import OK, TRUNCATED

MAX_DIALOGUES = 5_000_000
FAILURES_IN_A_ROW = 10  # then the fault is the server's and not the item's
CUT_OFF_PER_READ = 10  # replies that the token limit may cut off for each answer that is read, and before the first
DRAFTS_WERE_SENT = "In some stored dialogues the model was shown its own drafts. Use a new folder to ask afresh."


class Job(NamedTuple):
    """`about` is the job's row of the results, and has its `repeat`. `read` adds the last reply's answer and status."""

    about: dict[str, Any]
    dialogue: Dialogue
    read: Callable[[Reply], dict[str, Any]]


def check_counts(rounds: int, limit: int | None, dialogues: int) -> None:
    if rounds < 1 or (limit is not None and limit < 1):
        raise InputError(f"{option('rounds')} and {option('limit')} must be at least 1.")
    if dialogues > MAX_DIALOGUES:
        cure = f"Lower {option('rounds')} or {option('limit')}."
        raise InputError(f"{dialogues:,} dialogues pass the limit of {MAX_DIALOGUES:,}. {cure}")


class Runner:
    """Puts one set of jobs to one model, with these further `fields` in each request.

    After a fault that stops the run, no more is sent, but stored replies are still read, so that the caller can save
    them before it calls `raise_fault`. `ignored_schema` says whether any reply broke the schema of a constrained run.
    """

    def __init__(self, settings: Settings, store: Store, **fields: Any) -> None:
        self.usage: Counter[str] = Counter()
        self.ignored_schema = False
        self._may_send = True
        self._settings = settings
        self._fields = settings.request(**fields)
        self._store = store
        self._client = Client(settings)
        self._stopped: BaseException | None = None
        self._failures = 0  # in a row
        self._read = 0  # dialogues whose answer was read
        self._cut_off = 0  # new replies that reached the token limit with no answer
        self._asking: dict[str, asyncio.Task[Reply]] = {}
        self._cuts = cut_prompts.CutFinder(self._probe)
        self._warn_once = cache(warn)

    def run(self, jobs: Iterable[Job], total: int, title: str) -> pd.DataFrame:
        """A row for each job, with its `status`. The work has a thread of its own, so it also runs inside Jupyter."""
        with ThreadPoolExecutor(1) as thread:
            work = thread.submit(asyncio.run, self._all(iter(jobs), progress_counter(total, title, always=True)))
            while not work.done():
                try:
                    wait([work], timeout=0.2)  # on Windows, Ctrl-C cannot end a wait that has no timeout
                except (KeyboardInterrupt, SystemExit) as error:
                    self._stopped = error
        return pd.DataFrame(work.result())

    def replay(self, jobs: Iterable[Job]) -> pd.DataFrame:
        """The rows that `run` would give from the stored replies alone. Nothing is sent, and nothing is counted."""

        async def from_the_store() -> list[dict[str, Any]]:
            return [job.about | await self._outcome(job) for job in jobs]

        self._may_send = False
        with ThreadPoolExecutor(1) as thread:
            rows = thread.submit(asyncio.run, from_the_store()).result()
        self._may_send = True
        self.usage.clear()
        self._read = 0
        return pd.DataFrame(rows)

    def raise_fault(self) -> None:
        """Raise what stopped the run, if anything did."""
        if isinstance(self._stopped, ServerError):
            same = for_caller(shell="the same command", python="the same call")
            raise ServerError(f"{self._stopped} Stored replies are kept, and {same} resumes.")
        if self._stopped:
            raise self._stopped

    async def _all(self, jobs: Iterator[Job], count_one: Callable[[], None]) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []

        async def worker() -> None:
            for job in jobs:
                row = job.about | {"status": NOT_RUN}
                rows.append(row)
                try:
                    row |= await self._outcome(job)
                except (ServerError, asyncio.CancelledError) as error:
                    self._stopped = self._stopped or error
                    continue
                count_one()

        async with self._client.connect():
            workers = asyncio.gather(*(worker() for _ in range(self._settings.concurrency)))
            while not workers.done():
                await asyncio.wait([workers], timeout=0.1)
                if self._stopped and not workers.done():
                    await asyncio.wait([workers], timeout=1)  # replies on their way are paid for
                    for task in self._asking.values():
                        task.cancel()
            workers.result()
        return rows

    async def _outcome(self, job: Job) -> dict[str, Any]:
        try:
            return await self._converse(job)
        except ItemError as error:
            return {"status": error.status}

    async def _converse(self, job: Job) -> dict[str, Any]:
        """The answer and the status of the dialogue's last reply.

        Earlier releases sent some drafts back to the model, so they stored the turns after those under other keys.
        Such a turn is taken from the store too.
        """
        said: list[str] = []
        said_with_drafts: list[str] = []
        tokens = 0
        for number in range(1, len(job.dialogue.turns) + 1):
            request, key = self._request(job, said)
            old_key = self._request(job, said_with_drafts)[1] if said_with_drafts != said else ""
            if old_key in self._store.keys:
                self._warn_once(DRAFTS_WERE_SENT)
                key = old_key
            is_new = key not in self._store.keys
            reply = await self._reply(key, job.about | {"turn": number}, request, tokens)
            self._failures = 0
            self.usage.update(reply.usage)
            self._check_schema(job.dialogue.forms[number - 1], reply)
            tokens = 0 if key == old_key else reply.usage["prompt_tokens"]  # without drafts, the next may have fewer
            said.append(visible(reply.text).strip())
            said_with_drafts.append(outside_think_tags(reply.with_thoughts).strip())
            is_last = number == len(job.dialogue.turns)
            row = job.read(reply) if is_last else {"status": reply.status(said[-1] or None)}
            if is_new and row["status"] == TRUNCATED:
                self._note_cut_off()
        if row["status"] == OK:
            self._read += 1
        return row

    def _request(self, job: Job, said: list[str]) -> tuple[Request, str]:
        """The request that follows what the model has `said` so far, and its key."""
        request = self._fields | {"messages": job.dialogue.messages(said)}
        form = job.dialogue.forms[len(said)]
        if self._settings.constrain and form:
            request["response_format"] = form.response_format(self._settings.max_tokens)
        return request, request_key(self._client.url, request, job.about["repeat"])

    async def _reply(self, key: str, about: dict[str, Any], request: Request, tokens_before: int) -> Reply:
        """Two jobs can make the very same request, as when a profile is 50/50 either way round. It is sent once."""
        if key in self._asking or key in self._store.keys:
            try:
                if key in self._asking:
                    reply = await self._asking[key]
                else:
                    reply = read_response(self._store.get(key))
                self.usage["stored"] += 1
                return reply
            except Complaint:  # an earlier release took it for an empty reply
                self._store.put_failure(key, about, SERVER_ERROR, self._store.get(key))
        if not self._may_send:
            raise ItemError(NOT_RUN, "the store holds no reply")
        if self._stopped:
            raise asyncio.CancelledError
        self._asking[key] = asyncio.create_task(self._fetch(key, about, request, tokens_before))
        self._asking[key].add_done_callback(lambda _: self._asking.pop(key))
        return await self._asking[key]

    async def _fetch(self, key: str, about: dict[str, Any], request: Request, tokens_before: int) -> Reply:
        try:
            sent, body, reply = await self._client.ask(request)
            self._check_logprobs(request, reply)
            self._check_limit(request, sent, reply)
            if await self._cuts.was_cut(request, reply, tokens_before):
                self._warn_once(cut_prompts.ADVICE)
                raise ItemError(cut_prompts.PROMPT_CUT, f"{cut_prompts.ADVICE} {body}", is_its_own=True)
            self._store.put(key, about, sent, body)
        except ItemError as error:
            self._store.put_failure(key, about, error.status, error.detail)
            self._note_failure(error)
            raise
        finally:
            await asyncio.sleep(0)  # replies that arrive together share one write to the disk
            self._store.commit()
        self.usage["new"] += 1
        return reply

    def _check_logprobs(self, request: Request, reply: Reply) -> None:
        offered = (token.get("top_logprobs") for token in reply.logprobs)
        if request.get("top_logprobs") and reply.text and not any(offered):
            cure = f"Choose another {option('method')}, or a server such as vLLM or llama.cpp."
            raise ServerError(f"The server returned no log probabilities. {cure}")

    def _check_limit(self, request: Request, sent: Request, reply: Reply) -> None:
        """A server may accept the limit under its newer name only because it ignores fields that it does not know."""
        was_renamed = NEWER_LIMIT in sent and NEWER_LIMIT not in request
        if was_renamed and reply.usage["completion_tokens"] > sent[NEWER_LIMIT]:
            self._stop(f"A reply was longer than {NEWER_LIMIT} allows. {advice()[LIMIT_REFUSED]}")

    def _check_schema(self, form: AnswerForm | None, reply: Reply) -> None:
        said = visible(reply.text)
        if not (self._settings.constrain and form and said.strip()) or reply.truncated or reply.is_refusal:
            return
        if not (form.allows(reply.text) or form.allows(said)):
            self.ignored_schema = True
            self._warn_once(
                f"A reply broke the schema, so the server ignores {option('constrain')}. The replies are still read, "
                "but the run is not marked as constrained."
            )

    async def _probe(self, request: Request) -> int:
        _, _, reply = await self._client.ask(request, may_adapt=False)
        self.usage.update(reply.usage, probes=1)
        return reply.usage["prompt_tokens"]

    def _note_failure(self, error: ItemError) -> None:
        if not error.is_its_own:
            self._failures += 1
        if error.status == "timeout":  # these are slow to fail, so one more than were in flight together is enough
            most = min(self._settings.concurrency, FAILURES_IN_A_ROW) + 1
            cause = f"no reply within {option('timeout')}"
        else:
            most = FAILURES_IN_A_ROW
            cause = brief(error.detail)
        if self._failures >= most:
            cure = advice().get(error.status, "")
            self._stop(f"{self._failures} requests in a row failed ({cause}). {cure}".strip())

    def _note_cut_off(self) -> None:
        self._cut_off += 1
        if self._cut_off >= CUT_OFF_PER_READ * (self._read + 1):
            self._stop(f"{self._cut_off} replies reached the token limit with no answer. {more_tokens_advice()}")

    def _stop(self, cause: str) -> None:
        self._stopped = self._stopped or ServerError(cause)
