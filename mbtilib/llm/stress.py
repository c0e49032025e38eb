"""The Dreaddit experiment (Section 6.2.1), with two controls that the paper does not have."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, product
from pathlib import Path

import pandas as pd

from mbtilib.caller import option
from mbtilib.errors import InputError, warn
from mbtilib.llm import answers
from mbtilib.llm.client import ExtraBody, Settings
from mbtilib.llm.evaluate import COLUMNS, PREDICTIONS, read_prediction
from mbtilib.llm.folder import Layout, open_run
from mbtilib.llm.posts import shuffled
from mbtilib.llm.prompts import Prompts
from mbtilib.llm.rated_traits import MBTI
from mbtilib.llm.reasoning import visible
from mbtilib.llm.replies import Reply
from mbtilib.llm.results import Estimate, Run, estimate, marked, system_name
from mbtilib.llm.runner import Job, Runner, check_counts
from mbtilib.scoring import conditions as analysis
from mbtilib.sources import dreaddit, logs, release
from mbtilib.sources.predictions import NO_ANSWER, OK
from mbtilib.sources.tables import Source
from mbtilib.traits import DIMENSIONS, MIDPOINT

Profiles = dict[str, pd.DataFrame]  # by condition: posts by dimensions, each the degree of the second letter
PROFILES = PREDICTIONS._replace(file="profiles.csv")
ANSWERS = Layout(
    dreaddit.ANSWERS, dreaddit.ANSWER_COLUMNS, keys=["item", "condition", "round"], answers=["truth", "final"]
)


def stress(
    *,
    model: str,
    base_url: str,
    out: str | Path | None = None,
    rounds: int = 1,
    limit: int | None = None,
    posts: Source | None = None,
    recorded_profiles: bool = False,
    profile_model: str | None = None,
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
    """Infer a profile from each post, then detect stress under five conditions, and write `answers.csv`.

    First the model rates the writer of each post on the four MBTI dimensions. That is the writer's profile: a `hard`
    one has a letter for each dimension, and a `soft` one has a degree. Then the model is asked whether the post shows
    stress, under five conditions: with no profile (`none`), with the `hard` one, with the `soft` one, with the soft
    one `reversed`, and with the soft profile of an `other` writer. A long run reports its progress on standard error.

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
    rounds : int, default 1
        How often to ask about stress. The profiles are inferred once.
    limit : int, optional
        Take a fixed pseudo-random sample of this many posts. A larger sample contains every smaller one.
    posts : str, Path or DataFrame, optional
        Posts in the form of the Dreaddit data set: a `text`, and a `label` that is 1 for stress and 0 for none. The
        default is the 300 posts in the authors' release.
    recorded_profiles : bool, default False
        Whether to take gpt-4o's ratings from the release, in place of the first stage.
    profile_model : str, optional
        Another model on the same server, for the first stage.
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
        A `Run`, whose `.table` has the answer for each post, condition and round. Its `.scores` are in percent, by
        condition, with the share of questions whose answer was `read`. The others count as wrong. The scores are empty
        if no answer was read.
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
        If a profile rating is unreadable, and so is shown as 50/50.

    See Also
    --------
    evaluate : Have a model rate the users of a corpus.

    Notes
    -----
    This is the experiment of Section 6.2.1 of the paper. `reversed` and `other` are this study's controls.

    Examples
    --------
    >>> posts = pd.DataFrame({"text": ["A calm day.", "I cannot cope."], "label": [0, 1]})
    >>> mbtilib.stress(model="any", base_url="http://localhost:8000/v1", posts=posts, dry_run=True).requests
    26
    """
    settings = Settings(model, base_url, concurrency, temperature, max_tokens, timeout, constrain, extra_body)
    prompts = Prompts(templates, constrain=constrain)
    if recorded_profiles and profile_model:
        raise InputError(f"Give either {option('recorded_profiles')} or {option('profile_model')}.")
    table = dreaddit.read_posts(posts)
    table = table.loc[shuffled(table.index)[:limit]]
    total = rounds * len(table) * len(analysis.CONDITIONS)
    check_counts(rounds, limit, total)
    if len(table) < 2:
        raise InputError("The experiment needs at least 2 posts, so that each can be shown another's profile.")
    recorded = _recorded(table["text"]) if recorded_profiles else None
    profile_model = profile_model or model
    first_stage = partial(_profile_jobs, table["text"], prompts, profile_model, constrain)

    def second_stage(ratings: pd.DataFrame) -> Iterator[Job]:
        return _stress_jobs(table, _profiles(ratings, table.index), rounds, prompts)

    if dry_run:
        even = pd.DataFrame(MIDPOINT, table.index, list(DIMENSIONS))
        both_stages = chain(_stress_jobs(table, conditions(even, even), rounds, prompts), first_stage())
        every_job = both_stages if recorded is None else second_stage(recorded)
        return estimate((job.dialogue for job in every_job), settings.token_limit)

    chosen = {"rounds": rounds, "limit": limit, "profiles": "recorded" if recorded_profiles else profile_model}
    with open_run(out, [PROFILES, ANSWERS], [posts], settings, chosen, overwrite=overwrite) as folder:
        profiler = Runner(replace(settings, model=profile_model), folder.store)
        runner = Runner(settings, folder.store)
        rated = profiler.replay(first_stage()).reindex(columns=COLUMNS) if recorded is None else recorded
        if folder.holds_answers(PROFILES):
            folder.check(PROFILES, rated)
        if folder.holds_answers(ANSWERS):
            stored = _answer_table(runner.replay(second_stage(rated)), table, rounds)
            folder.check(ANSWERS, stored, may_change=stored["condition"] == "other")
        folder.start()

        if recorded is None:
            rated = profiler.run(first_stage(), len(rated), "Profiles").reindex(columns=COLUMNS)
        folder.save(PROFILES, rated, ignored_schema=profiler.ignored_schema)
        profiler.raise_fault()
        if unread := rated["status"].isin(NO_ANSWER).sum():
            warn(f"{unread:,} of {len(rated):,} profile ratings were unreadable, and are shown as 50/50.")

        replies = _answer_table(runner.run(second_stage(rated), total, "Stress"), table, rounds)
        ignored_schema = profiler.ignored_schema or runner.ignored_schema
        is_constrained = constrain and not ignored_schema
        replies = marked(replies, is_constrained)
        folder.save(ANSWERS, replies, ignored_schema=ignored_schema)
        runner.raise_fault()
    return Run(replies, marked(_scores(replies), is_constrained), dict(profiler.usage + runner.usage))


def conditions(soft: pd.DataFrame, hard: pd.DataFrame) -> Profiles:
    return {"hard": hard, "soft": soft, "reversed": 1 - soft, "other": _of_a_stranger(soft)}


def _of_a_stranger(soft: pd.DataFrame) -> pd.DataFrame:
    """For each post, the profile of the nearest one before it that has a profile. The posts are in shuffled order."""
    known = soft.dropna()
    if len(known) < 2:
        return soft[:0]
    twice_round = pd.concat([known.reindex(soft.index)] * 2)  # so that the last post comes before the first
    return twice_round.ffill().shift().tail(len(soft))


def _scores(replies: pd.DataFrame) -> pd.DataFrame:
    is_read = replies["status"] == OK
    if not is_read.any():
        return pd.DataFrame()
    scores = analysis.summary(analysis.count(replies), "final")
    return scores.assign(read=scores["condition"].map(is_read.groupby(replies["condition"]).mean()))


def _answer_table(replies: pd.DataFrame, posts: pd.DataFrame, rounds: int) -> pd.DataFrame:
    """A row for each round, post and condition. A post whose profile failed has no reply where it needs that one."""
    every = product(range(1, rounds + 1), posts.index, analysis.CONDITIONS)
    table = pd.DataFrame(every, columns=["repeat", "item", "condition"]).merge(replies, how="left")
    table = table.join(posts["truth"], on="item").rename(columns={"repeat": "round"})
    unanswered = {"first": analysis.NO_ANSWER, "final": analysis.NO_ANSWER, "status": "no-profile"}
    return table.reindex(columns=dreaddit.ANSWER_COLUMNS).fillna(unanswered)


def _profiles(rated: pd.DataFrame, items: pd.Index) -> Profiles:
    degrees = rated.assign(prediction=rated["prediction"].mask(rated["status"].isin(NO_ANSWER), MIDPOINT))
    wide = degrees.pivot(index="item", columns=["labels", "trait"], values="prediction").reindex(items)
    return conditions(wide["soft"], wide["hard"])


def _profile_jobs(texts: pd.Series, prompts: Prompts, model: str, constrain: bool) -> Iterator[Job]:
    for labels, trait, (item, text) in product(("soft", "hard"), DIMENSIONS, texts.items()):
        system = system_name(model, "zero-shot", labels, constrain)
        about = {"system": system, "item": item, "trait": trait, "repeat": 1, "labels": labels}
        dialogue = prompts.rating("zero-shot", labels, MBTI[trait], f"Post: {text}")
        yield Job(about, dialogue, partial(read_prediction, trait=MBTI[trait], labels=labels))


def _stress_jobs(posts: pd.DataFrame, profiles: Profiles, rounds: int, prompts: Prompts) -> Iterator[Job]:
    known = {name: table.dropna().to_dict("index") for name, table in profiles.items()}
    names = ("soft", "none", "hard", "reversed", "other")
    for repeat, name, (item, text) in product(range(1, rounds + 1), names, posts["text"].items()):
        if name != "none" and item not in known[name]:
            continue
        degrees = None if name == "none" else known[name][item]
        dialogue = prompts.stress(f"Post: {text}", degrees)
        yield Job({"item": item, "condition": name, "repeat": repeat}, dialogue, _read_stress)


def _read_stress(reply: Reply) -> dict[str, str]:
    """The release's rule was not made for drafts or for JSON, so it is applied only to the prose that a model says."""
    text = answers.finished(reply)
    said = visible(text)
    final = answers.read_stress(text, "final")
    first = final if answers.as_object(text or "", said) else answers.read_stress(said, "first")
    return {"first": first or analysis.NO_ANSWER, "final": final or analysis.NO_ANSWER, "status": reply.status(final)}


def _recorded(texts: pd.Series) -> pd.DataFrame:
    """gpt-4o's ratings of these posts. They are matched by text, since the release numbers the posts afresh."""
    released = dreaddit.read_posts()["text"]
    their_ids = dict(zip(_letters_and_digits(released), released.index, strict=True))
    theirs = _letters_and_digits(texts).map(their_ids)
    if theirs.isna().any():
        cure = f"Leave out {option('posts')} or {option('recorded_profiles')}."
        raise InputError(f"The recorded profiles cover {theirs.count()} of these {len(texts)} posts. {cure}")
    rated = answers.read_rating_replies(logs.profile_replies(release.fetch()).query("model == 'gpt-4o'"))
    rated = theirs.rename("theirs").reset_index().merge(rated.rename(columns={"item": "theirs"}))
    systems = [system_name("gpt-4o", "zero-shot", kind) for kind in rated["labels"]]
    return rated.assign(system=systems, repeat=1)[COLUMNS]


def _letters_and_digits(texts: pd.Series) -> pd.Series:
    return texts.str.replace(r"[^A-Za-z0-9]", "", regex=True)
