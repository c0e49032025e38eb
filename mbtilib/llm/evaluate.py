"""Rating every user of a corpus with a language model."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, check_known
from mbtilib.llm import answers
from mbtilib.llm.client import ExtraBody, Settings
from mbtilib.llm.folder import Layout, open_run
from mbtilib.llm.posts import ShownPosts, is_mbtibench
from mbtilib.llm.prompts import METHODS, Prompts
from mbtilib.llm.rated_traits import Poles, RatedTrait, choose_traits, read_poles
from mbtilib.llm.replies import Reply
from mbtilib.llm.results import Estimate, Run, estimate, marked, system_name, without_constrained_mark
from mbtilib.llm.runner import Job, Runner, check_counts
from mbtilib.scoring.averaging import over_rounds
from mbtilib.scoring.measure import ScaleEnds, read_scale
from mbtilib.sources.corpus import Corpus, read_corpus
from mbtilib.sources.predictions import FILE_NAME, OK
from mbtilib.sources.tables import Source
from mbtilib.traits import score_to_soft

COLUMNS = ["system", "item", "trait", "prediction", "status", "repeat", "labels"]
PREDICTIONS = Layout(FILE_NAME, COLUMNS, keys=["item", "trait", "repeat", "labels"], answers=["system", "prediction"])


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
    cut_posts: bool | None = None,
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
    overwrite: bool = False,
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
    cut_posts : bool, optional
        Whether to drop posts of 10 characters or fewer and cut the others to about 80 tokens, as the paper does. By
        default MbtiBench's posts are cut, and those of any other corpus are sent whole.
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
    overwrite : bool, default False
        Whether the results may replace those of another run in `out`. The stored replies are kept either way.
    dry_run : bool, default False
        Whether to only count the requests and tokens, and send nothing.

    Returns
    -------
    Run or Estimate
        A `Run`, whose `.table` has `system, item, trait, prediction, status, repeat, labels`, with the predictions on
        the scale of the corpus's labels. Its `.scores` stand beside those of a constant prediction, with the share of
        questions whose answer was `read`. They are empty if none was.
        `.report` is a summary in words, and `.complete` says whether every request got a reply. A dry run returns an
        `Estimate` instead, with `.prompt`, `.requests`, the counts of tokens and `.report`.

    Raises
    ------
    InputError
        If an argument or an input cannot be used, if the results would replace another run's or a file that no run
        wrote, or if the server stops the run, as by refusing the key. The replies that came before a fault stay stored.

    Warns
    -----
    DataWarning
        If users are left out for having no usable post, if the server cuts prompts or ignores the schema, or if it
        refuses a field of the request and gets another form.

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
    corpus = read_corpus(corpus).need_text().with_traits(described)
    traits = choose_traits(corpus, dimensions, described, scale)
    prompts.check(method, traits)
    if cut_posts is None:
        cut_posts = is_mbtibench(corpus)
    posts = ShownPosts(corpus, cut_posts=cut_posts)
    users = posts.texts.index[:limit]
    total = rounds * len(traits) * len(users)
    check_counts(rounds, limit, total)
    shots = {
        trait: posts.examples(users, trait.labels(corpus, labels), trait.name) if method == "few-shot" else {}
        for trait in traits
    }
    system = system_name(name or model, method, labels, constrain)

    def jobs() -> Iterator[Job]:
        for repeat, trait, user in product(range(1, rounds + 1), traits, users):
            dialogue = prompts.rating(method, labels, trait, posts.texts[user], shots[trait].get(user, ()))
            about = {"system": system, "item": user, "trait": trait.name, "repeat": repeat, "labels": labels}
            yield Job(about, dialogue, partial(read_prediction, trait=trait, labels=labels, method=method))

    if dry_run:
        return estimate((job.dialogue for job in jobs()), settings.token_limit)
    chosen = {
        "method": method,
        "labels": labels,
        "corpus": corpus.name,
        **corpus.recorded_id,
        "traits": [trait.name for trait in traits],
        "poles": {trait.name: [trait.first, trait.second] for trait in traits},
        "scale": None if scale is None else read_scale(scale),
        "cut_posts": cut_posts,
        "limit": limit,
        "rounds": rounds,
    }
    inputs = [corpus.reading.path, None if isinstance(poles, Mapping) else poles]
    with open_run(out, [PREDICTIONS], inputs, settings, chosen, overwrite=overwrite) as folder:
        fields = {"logprobs": True, "top_logprobs": 20} if method == "logprob" else {}
        runner = Runner(settings, folder.store, **fields)
        if folder.holds_answers(PREDICTIONS):
            folder.check(PREDICTIONS, runner.replay(jobs()).reindex(columns=COLUMNS))
        folder.start()
        table = runner.run(jobs(), total, system).reindex(columns=COLUMNS)
        folder.save(PREDICTIONS, table, ignored_schema=runner.ignored_schema)
        runner.raise_fault()
    if runner.ignored_schema:
        table = without_constrained_mark(table)
    scores = marked(_scores(table, corpus, scale), constrain and not runner.ignored_schema)
    return Run(table, scores, dict(runner.usage))


def _scores(table: pd.DataFrame, corpus: Corpus, scale: ScaleEnds) -> pd.DataFrame:
    """A request that failed counts like a reply with no answer. A trait with no answer at all gets no score."""
    is_read = table["status"] == OK
    scored = table[is_read.groupby(table["trait"]).transform("any")].assign(split=0)
    return over_rounds(scored, corpus, scale=scale).drop(columns="system")


def read_prediction(reply: Reply, trait: RatedTrait, labels: str, method: str = "") -> dict[str, Any]:
    text = answers.finished(reply)
    if method == "logprob":
        score = answers.expected_score(text, reply.logprobs)
        value = None if score is None else score_to_soft(score)
    else:
        value = answers.read_rating(text, trait.name, labels)
    return {"prediction": nan if value is None else trait.on_its_scale(value), "status": reply.status(value)}
