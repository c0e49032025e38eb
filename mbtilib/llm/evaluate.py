"""Rating every user of a corpus with a language model."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from importlib.metadata import version
from itertools import chain, islice, product
from math import nan
from pathlib import Path
from typing import Any

import openai
import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, check_known, some, warn
from mbtilib.llm import answers
from mbtilib.llm.client import ExtraBody, Settings
from mbtilib.llm.prompts import METHODS, Prompts, numbered
from mbtilib.llm.rated_traits import Poles, RatedTrait, choose_traits, read_poles
from mbtilib.llm.replies import Reply
from mbtilib.llm.results import Estimate, Run, estimate, system_name
from mbtilib.llm.runner import Job, Runner, check_counts
from mbtilib.llm.store import Store, open_store
from mbtilib.scoring.averaging import over_rounds
from mbtilib.scoring.measure import ScaleEnds, read_scale
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.ownership import check_outputs, has_header
from mbtilib.sources.predictions import CONSTRAINED, FILE_NAME, OK, STORE
from mbtilib.sources.tables import Source
from mbtilib.traits import score_to_soft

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
    poles: Poles = None,
    scale: ScaleEnds = None,
    limit: int | None = None,
    rounds: int = 1,
    name: str | None = None,
    templates: str | Path | None = None,
    concurrency: int = 8,
    temperature: float | None = 0,
    constrain: bool = False,
    extra_body: ExtraBody = None,
    max_tokens: int = 1024,
    timeout: float = 300,
    dry_run: bool = False,
) -> Run | Estimate:
    """Have a language model rate every user, and write `predictions.csv`.

    The model reads each user's posts, and is asked about one trait at a time. Every raw reply is stored as it arrives.
    A long run reports its progress on standard error.

    Parameters
    ----------
    model : str
        The model's name on the server.
    base_url : str
        The address of an OpenAI-compatible server, such as `http://localhost:8000/v1`. The key, if one is needed,
        comes from the environment variable OPENAI_API_KEY.
    out : str or Path, optional
        The folder for the raw replies and the results. Only a dry run needs none. The same call resumes from this
        folder, and sends no request whose reply is stored there.
    method : {"zero-shot", "step-by-step", "few-shot", "psycot", "logprob"}, default "zero-shot"
        How to ask. `zero-shot` asks outright, `step-by-step` has the model reason first, `few-shot` shows it two other
        users with their labels, and `psycot` has it fill in a questionnaire first. `logprob` takes the mean of the
        scores 1 to 9, weighted by the model's probability for each.
    labels : {"soft", "hard"}, default "soft"
        What to ask for: `soft` is a score from 1 to 9, and `hard` is one of the trait's two poles, such as E or I.
    corpus : str, Path, DataFrame or Corpus, optional
        The users, with their posts. The default is MbtiBench.
    dimensions : str or list of str, optional
        Rate only these traits.
    poles : str, Path, DataFrame or dict, optional
        A description of the two ends of each trait that is not one of MBTI's: a file or table with the columns
        `trait, low, high`, or a dict with a pair of texts for each trait.
    scale : str or tuple of (float, float), optional
        The labels that an answer of 1 and of 9 stand for on those traits. The default is the labels' own range.
    limit : int, optional
        Take a fixed pseudo-random sample of this many users. A larger sample contains every smaller one.
    rounds : int, default 1
        How often to ask every question.
    name : str, optional
        What to call the model in tables. The default is `model`.
    templates : str or Path, optional
        A folder with your own `prompts.toml` or `questionnaire.toml`.
    concurrency : int, default 8
        The number of requests in flight at once.
    temperature : float or None, default 0
        The sampling temperature, from 0 to 2. None leaves it to the server.
    constrain : bool, default False
        Whether the server should keep each answer to a JSON schema. The paper does not do so, so tables mark such runs.
    extra_body : dict or str, optional
        More fields for each request, as a dict or as JSON. A field that is None is left out of the request.
    max_tokens : int, default 1024
        The number of tokens that a reply may have.
    timeout : float, default 300
        The seconds to wait for one reply.
    dry_run : bool, default False
        Whether to only count the requests and tokens, and send nothing.

    Returns
    -------
    Run or Estimate
        A `Run`, whose `.table` has `system, item, trait, prediction, status, repeat, labels`, with the predictions on
        the scale of the corpus's labels. Its `.scores` stand beside those of a constant prediction, with the share of
        replies in which an answer was `read`. They are empty if no reply held one.
        `.report` is a summary in words, and `.complete` says whether every request got a reply. A dry run returns an
        `Estimate` instead, with `.prompt`, `.requests`, `.prompt_tokens`, `.most_completion_tokens` and `.report`.

    Raises
    ------
    InputError
        If an argument or an input cannot be used, if the results would replace a file that no run wrote, or if the
        server stops the run, as by refusing the key. The replies that came before the fault stay stored.

    Warns
    -----
    DataWarning
        If users are left out for having no usable post, if the server cuts prompts, or if it refuses a field of the
        request and gets another form.

    See Also
    --------
    score : Score the predictions of one or more runs.
    stress : Test whether a personality profile helps a model to detect stress.

    Notes
    -----
    This is the experiment of Section 5 of the paper, with prompts of the same structure in other words.

    Examples
    --------
    >>> corpus = mbtilib.datasets.users(simulated=True)
    >>> mbtilib.evaluate(model="any", base_url="http://localhost:8000/v1", corpus=corpus, dry_run=True).requests
    480
    """
    check_known("method", method, METHODS)
    check_known("kind of labels", labels, ("soft", "hard"))
    if (method, labels) == ("logprob", "hard"):
        raise InputError(f"The logprob method gives soft labels only. Leave out {option('labels', 'hard')}.")
    settings = Settings(model, base_url, concurrency, temperature, max_tokens, timeout, constrain, extra_body)
    prompts = Prompts(templates, constrain=constrain)
    described = read_poles(poles)
    corpus = read_corpus(corpus).with_traits(described)
    traits = choose_traits(corpus, dimensions, described, scale)
    prompts.check(method, traits)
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
    system = system_name(name or model, method, labels, constrain)

    def jobs() -> Iterator[Job]:
        for repeat, trait, user in product(range(1, rounds + 1), traits, users):
            dialogue = prompts.rating(method, labels, trait, posts[user], shots[trait].get(user, ()))
            about = {"system": system, "item": user, "trait": trait.name, "repeat": repeat, "labels": labels}
            yield Job(about, dialogue, partial(read_prediction, trait=trait, labels=labels, method=method))

    if dry_run:
        return estimate((job.dialogue for job in jobs()), max_tokens)
    chosen = {
        "method": method,
        "labels": labels,
        "corpus": corpus.name,
        **corpus.recorded_id,
        "traits": [trait.name for trait in traits],
        "poles": {trait.name: [trait.first, trait.second] for trait in traits},
        "scale": None if scale is None else read_scale(scale),
        "limit": limit,
        "rounds": rounds,
    }
    inputs = [corpus.reading.path, None if isinstance(poles, Mapping) else poles]
    with open_run(out, {FILE_NAME: COLUMNS}, inputs, settings, chosen) as (folder, store):
        runner = Runner(settings, store, **({"logprobs": True, "top_logprobs": 20} if method == "logprob" else {}))
        table = runner.run(jobs(), total, system).reindex(columns=COLUMNS)
        runner.save(folder / FILE_NAME, table)
    scored = table if (table["status"] == OK).any() else table[:0]  # else the score would be the midpoint's
    scores = over_rounds(scored.assign(split=0), corpus, scale=scale).drop(columns="system")
    return Run(table, marked(scores, constrain), dict(runner.usage))


def read_prediction(reply: Reply, trait: RatedTrait, labels: str, method: str = "") -> dict[str, Any]:
    text = answers.finished(reply)
    if method == "logprob":
        score = answers.expected_score(text, reply.logprobs)
        value = None if score is None else score_to_soft(score)
    else:
        value = answers.read_rating(text, trait.name, labels)
    return {"prediction": nan if value is None else trait.on_its_scale(value), "status": reply.status(value)}


def marked(table: pd.DataFrame, constrain: bool) -> pd.DataFrame:
    """Say that the answers were constrained, in a table that has no system's name to say so."""
    return table.assign(**{CONSTRAINED: "yes"}) if constrain else table


def shuffled(ids: Iterable[str]) -> list[str]:
    """An order that depends on the ids alone. The release is sorted by type, so its first users are no sample."""
    return sorted(ids, key=lambda name: hashlib.sha256(name.encode()).digest())


@contextmanager
def open_run(
    out: str | Path | None, tables: Mapping[str, list[str]], inputs: list, settings: Settings, chosen: dict[str, Any]
) -> Iterator[tuple[Path, Store]]:
    """A run's folder and its store, which records how the run was made.

    The `tables`, given by name and columns, may replace only an earlier run's.
    """
    if out is None:
        raise InputError(f"Give {option('out')}, a folder for the replies and the results.")
    folder = Path(out)

    def is_ours(path: Path) -> bool:
        columns = tables[path.name]
        return (folder / STORE).is_file() and (has_header(path, columns) or has_header(path, [*columns, CONSTRAINED]))

    check_outputs([folder / name for name in tables], inputs, is_ours)
    versions = {"mbtilib": version("mbtilib"), "openai": openai.__version__}
    with open_store(folder, asdict(settings) | chosen | {"versions": versions}) as store:
        yield folder, store


def _examples(corpus: Corpus, posts: pd.Series, users: pd.Index, trait: RatedTrait, labels: str) -> dict[str, list]:
    """For each user, two labelled others: from the same source if it has them, and never with the same text."""
    everyone = pd.DataFrame({"posts": posts, "label": trait.labels(corpus, labels), "source": corpus.sources})
    pool = everyone.loc[posts.index].dropna().drop_duplicates("posts")
    spare = pool.head(2 * EXAMPLES + 1).to_numpy().tolist()
    own = {source: part.head(EXAMPLES + 1).to_numpy().tolist() for source, part in pool.groupby("source")}
    found = {}
    for user, theirs, _, source in everyone.loc[users].itertuples():
        others = {text: label for text, label, _ in chain(own.get(source, ()), spare) if text != theirs}
        if len(others) < EXAMPLES:
            raise InputError(f"Few-shot needs {EXAMPLES} other users labelled for {trait.name} in {corpus.name}.")
        found[user] = list(islice(others.items(), EXAMPLES))
    return found
