"""Rating every user of a corpus with a language model."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from itertools import chain, islice, product
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.errors import InputError, some, unknown, warn
from mbtilib.llm import answers
from mbtilib.llm.client import Reply
from mbtilib.llm.prompts import METHODS, Prompts, numbered
from mbtilib.llm.runner import Estimate, Job, Run, Runner, Settings, check_counts, estimate
from mbtilib.llm.store import FILE_NAME as STORE
from mbtilib.llm.store import open_store
from mbtilib.llm.systems import system_name
from mbtilib.scoring.rounds import over_rounds
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.output import check_outputs, has_header, write_csv
from mbtilib.sources.predictions import FILE_NAME, REPLIED
from mbtilib.sources.tables import Source
from mbtilib.traits import DIMENSIONS, score_to_soft, trait_name

COLUMNS = ["system", "item", "trait", "prediction", "status", "repeat", "labels"]
EXAMPLES = 2


def evaluate(
    *,
    model: str,
    base_url: str,
    out: str | Path | None = None,
    method: str = "zero-shot",
    labels: str = "soft",
    corpus: Source | Corpus | None = None,
    dimensions: str | Sequence[str] | None = None,
    limit: int | None = None,
    rounds: int = 1,
    name: str | None = None,
    templates: str | Path | None = None,
    concurrency: int = 8,
    temperature: float = 0,
    max_tokens: int = 1024,
    timeout: float = 300,
    dry_run: bool = False,
) -> Run | Estimate:
    """Have a language model rate every user, and write `predictions.csv`.

    Args:
        model: Its name on the server.
        base_url: An OpenAI-compatible server. The key, if one is needed, comes from OPENAI_API_KEY.
        out: A folder for the raw replies and the results. The same call resumes from it.
        method: `zero-shot`, `step-by-step`, `few-shot`, `psycot` or `logprob`.
        labels: `soft` asks for a score from 1 to 9, and `hard` for a pole.
        corpus: The users. The default is MbtiBench.
        dimensions: Rate only these.
        name: What to call the model in tables.
        limit: Take a fixed pseudo-random sample of this size, which a larger one contains.
        rounds: How often to ask everything.
        templates: A folder with your own prompts.toml or questionnaire.toml.
        concurrency: Requests in flight at once.
        temperature: Of the sampling.
        max_tokens: The longest reply.
        timeout: Seconds to wait for one reply.
        dry_run: Count the requests and tokens, and send nothing.

    Returns: `.table` of predictions from 0 to 1, `.scores` beside the constant's, `.report` and `.complete`.
    Source: Section 5 of the paper, with prompts of the same structure in other words.

    >>> corpus = mbtilib.datasets.users(simulated=True)
    >>> mbtilib.evaluate(model="any", base_url="http://localhost:8000/v1", corpus=corpus, dry_run=True).requests
    480
    """
    if method not in METHODS:
        raise unknown("method", method, METHODS)
    if labels not in ("soft", "hard"):
        raise unknown("kind of labels", labels, ("soft", "hard"))
    if (method, labels) == ("logprob", "hard"):
        raise InputError("The logprob method gives soft labels only. Leave out --labels hard.")
    settings = Settings(model, base_url, concurrency, temperature, max_tokens, timeout)
    prompts = Prompts(templates)
    corpus = read_corpus(corpus)
    traits = _traits(dimensions, corpus)
    posts = corpus.users["posts"].map(numbered)
    if (posts == "").all():
        raise InputError(f"No user in {corpus.name} has a post of more than 10 characters.")
    if (posts == "").any():
        warn(f"Users with no post of more than 10 characters are left out: {some(posts.index[posts == ''])}.")
    posts = posts[shuffled(posts.index[posts != ""])]
    users = posts.index[:limit]
    total = rounds * len(traits) * len(users)
    check_counts(rounds, limit, total)
    shots = {trait: _examples(corpus, posts, users, trait, labels) if method == "few-shot" else {} for trait in traits}
    system = system_name(name or model, method, labels)

    def jobs() -> Iterator[Job]:
        for repeat, trait, user in product(range(1, rounds + 1), traits, users):
            dialogue = prompts.rating(method, labels, trait, posts[user], shots[trait].get(user, ()))
            about = {"system": system, "item": user, "trait": trait, "repeat": repeat, "labels": labels}
            yield Job(about, dialogue, partial(read_prediction, trait=trait, labels=labels, method=method))

    if dry_run:
        return estimate(jobs(), settings)
    chosen = {
        "method": method,
        "labels": labels,
        "corpus": corpus.name,
        **corpus.recorded_id,
        "traits": traits,
        "limit": limit,
        "rounds": rounds,
    }
    folder = run_folder(out, {FILE_NAME: COLUMNS}, corpus.reading.path)
    with open_store(folder, record(settings, chosen)) as store:
        runner = Runner(settings, store)
        extra = {"logprobs": True, "top_logprobs": 20} if method == "logprob" else {}
        table = runner.run(jobs(), total, system, **extra).reindex(columns=COLUMNS)
        save(folder / FILE_NAME, table)
    runner.raise_if_stopped()
    scores = over_rounds(table.assign(split=0), corpus).drop(columns="system")
    return Run(table, scores, dict(runner.usage))


def read_prediction(reply: Reply, trait: str, labels: str, method: str = "") -> dict[str, float] | None:
    if method == "logprob":
        score = answers.expected_score(reply.text, reply.logprobs)
        value = None if score is None else score_to_soft(score)
    else:
        value = answers.read_rating(reply.text, trait, labels)
    return None if value is None else {"prediction": value}


def shuffled(ids: Iterable[str]) -> list[str]:
    """An order that depends on the ids alone. The release is sorted by type, so its first users are no sample."""
    return sorted(ids, key=lambda name: hashlib.sha256(name.encode()).digest())


def run_folder(out: str | Path | None, tables: Mapping[str, Sequence[str]], source: object) -> Path:
    """The folder, if these tables, given by name and columns, would replace only an earlier run's."""
    if out is None:
        raise InputError("Give --out, a folder for the replies and the results.")
    folder = Path(out)
    has_run = (folder / STORE).is_file()
    check_outputs({folder / name: has_run and has_header(folder / name, tables[name]) for name in tables}, [source])
    return folder


def record(settings: Settings, chosen: dict[str, Any]) -> dict[str, Any]:
    return asdict(settings) | chosen | {"versions": {name: version(name) for name in ("mbtilib", "openai")}}


def save(path: Path, table: pd.DataFrame) -> None:
    """A run that got no reply at all leaves an earlier run's table alone."""
    if table["status"].isin(REPLIED).any() or not path.exists():
        write_csv(path, table)


def _traits(dimensions: str | Sequence[str] | None, corpus: Corpus) -> list[str]:
    if not dimensions:
        labelled = [trait for trait in DIMENSIONS if trait in corpus.soft]
        if not labelled and len(corpus.soft.columns):
            raise InputError(
                f"The prompts rate MBTI dimensions, and {corpus.name} is labelled for {some(corpus.soft)}. "
                "To rate it all the same, give --dimensions."
            )
        return labelled or list(DIMENSIONS)
    names = [trait_name(name) for name in (dimensions.split(",") if isinstance(dimensions, str) else dimensions)]
    for name in names:
        if name not in DIMENSIONS:
            raise unknown("dimension", name, DIMENSIONS)
    return list(dict.fromkeys(names))


def _examples(corpus: Corpus, posts: pd.Series, users: pd.Index, trait: str, labels: str) -> dict[str, list]:
    """For each user, two labelled others: from the same source if it has them, and never with the same text."""
    truth = (corpus.soft if labels == "soft" else corpus.hard).reindex(index=posts.index, columns=[trait])[trait]
    sources = corpus.sources
    pool = (
        pd.DataFrame({"posts": posts, "label": truth, "source": sources[posts.index]}).dropna().drop_duplicates("posts")
    )
    spare = pool.head(2 * EXAMPLES + 1).to_numpy().tolist()
    own = {source: part.head(EXAMPLES + 1).to_numpy().tolist() for source, part in pool.groupby("source")}
    found = {}
    for user in users:
        others = {text: label for text, label, _ in chain(own.get(sources[user], ()), spare) if text != posts[user]}
        if len(others) < EXAMPLES:
            raise InputError(
                f"Few-shot needs {EXAMPLES} other users with a label on {trait}, which {corpus.name} lacks."
            )
        found[user] = list(islice(others.items(), EXAMPLES))
    return found
