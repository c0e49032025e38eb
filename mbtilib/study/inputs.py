"""What the notebooks work on.

The count tables are the one input of every analysis that they can serve. With the release they are computed from it;
without it they are read from `data/counts`. Everything downstream is the same code.

Every notebook imports this module, so the analyses that only some of them need are imported where they are used.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import display

from mbtilib.caller import for_caller, listening
from mbtilib.core.fit import Fit
from mbtilib.core.metrics import BINNINGS, Bins
from mbtilib.core.panel import Panel
from mbtilib.errors import InputError
from mbtilib.labels import tables as label_tables
from mbtilib.labels.methods import paper_em
from mbtilib.llm import answers
from mbtilib.llm.results import system_name
from mbtilib.scoring import conditions
from mbtilib.scoring.conditions import StressCounts
from mbtilib.sources import bundled, crowds, dreaddit, logs, release
from mbtilib.sources.corpus import Corpus, read_corpus, read_mbtibench
from mbtilib.sources.predictions import read_many
from mbtilib.sources.ratings import read_ratings
from mbtilib.study.exhibits.parameters import ACCOUNT
from mbtilib.traits import DIMENSIONS

__all__ = ["Inputs"]

Named = Mapping[str, Any] | None  # the columns that a user has named, by a reader's arguments


class Inputs:
    """The study's data, each part read or computed on first use. A notebook has it as `study.inputs`.

    The release is the set of files that the paper's authors published. Without it, the count tables that ship with
    this project serve wherever they can. They count the real ratings and answers, but hold no record of any person.

    Parameters
    ----------
    folder : pathlib.Path, optional
        The folder of the release, as `mbtilib.fetch` returns it. By default the study goes without the release.
    offline : bool, default True
        If false, the panels of many raters are downloaded when they are first used.

    Attributes
    ----------
    release : pathlib.Path or None
        The folder that was given.
    corpus : Corpus
        The users of MbtiBench with their posts and labels, or a simulated example if there is no release.
    rating_patterns : pandas.DataFrame
        For each `source` and `trait`, the `count` of users with each combination of the three raters' ratings.
    ratings : pandas.DataFrame
        A row for each rating. The items are rebuilt from counts, so they stand for nobody in particular.
    panels : dict of str to Panel
        The same ratings, for each trait.
    fits : dict of str to Fit
        The paper's method, fitted to each of `panels` with the release's settings.
    labels : pandas.DataFrame
        The `item`, `trait`, `soft_label` (from 0 to 1) and `hard_label` of `fits`. They equal the released labels.
    constant : pandas.DataFrame
        The errors of predicting the mean label for everyone, as a `value` for each `bins`, `trait` and `metric`.
        The columns `low` and `high` give a 95% interval.
    ceiling : pandas.DataFrame
        The noise ceiling, in the same columns: the scores that the raters' own noise leaves to a perfect system.
    stress : StressCounts
        The answers of the authors' stress experiment, as the count tables `confusion`, `discordant`, `paired`,
        `readings` and `posts`.
    stress_truth : pandas.Series
        Whether each Dreaddit post is labelled as stressed, as "yes" or "no". It needs the release.
    profiles : pandas.DataFrame
        Three models' ratings of the writer of each Dreaddit post, as a predictions table. It needs the release.
    profile_lines : pandas.DataFrame
        The `count` of profile lines by the degree of the second letter, from 0 to 1, as gpt-4o `rated` it and as it
        was `shown` in the stress prompt.
    self_reported : pandas.DataFrame
        The users' self-reported types, as inferred from the order of the release's file. It needs the release.

    Raises
    ------
    InputError
        An attribute that needs the release is used, and no `folder` was given.

    Notes
    -----
    The data come from the release, `data/counts` and `data/paper`.

    Examples
    --------
    >>> Inputs().panels["E/I"].to_frame().shape  # 286 users and three raters
    (858, 3)
    """

    def __init__(self, folder: Path | None = None, *, offline: bool = True) -> None:
        self.release = folder
        self._offline = offline

    @cached_property
    def crowds(self) -> pd.DataFrame | None:
        """The two public sets with many raters of each item, if they can be had. See `sources/crowds.py`."""
        return crowds.ratings() if release.has_panels(offline=self._offline) else None

    @cached_property
    def corpus(self) -> Corpus:
        """MbtiBench, or the simulated example when there is no release."""
        return read_mbtibench(self.release) if self.release else read_corpus(bundled.EXAMPLE)

    @cached_property
    def rating_patterns(self) -> pd.DataFrame:
        """The `count` of each source's users with each three ratings."""
        if not self.release:
            return bundled.counts("rating-patterns")
        return _tally(self._patterns_of_users().drop(columns="item"))

    def _patterns_of_users(self) -> pd.DataFrame:
        users = self.corpus.users
        rows = [
            {"item": item, "source": source, "trait": trait, **annotation[trait]}
            for item, source, annotation in zip(users.index, users["source"], users["annotation"], strict=True)
            for trait in DIMENSIONS
        ]
        return pd.DataFrame(rows)

    @property
    def user_ratings(self) -> pd.DataFrame:
        """The same rows as `ratings`, in the same order, with the users' ids as items. It needs the release."""
        self._need_release("The ratings of each user")
        wide = self._patterns_of_users()
        wide = _by_dimension(wide.sort_values(list(wide.columns.drop("item")), kind="stable"))
        return wide.melt(["item", "source", "trait"], var_name="rater", value_name="rating")

    @property
    def ratings(self) -> pd.DataFrame:
        """A new table of `item, source, trait, rater, rating`, rebuilt from the counts. No item is on two traits."""
        wide = bundled.expand(self.rating_patterns).reset_index(names="item")
        return wide.melt(["item", "source", "trait"], var_name="rater", value_name="rating")

    @cached_property
    def panels(self) -> dict[str, Panel]:
        """The ratings, with items that stand for nobody in particular."""
        return read_ratings(self.ratings)

    @cached_property
    def user_panels(self) -> dict[str, Panel]:
        """The ratings of the users in `corpus`."""
        return read_ratings(self.corpus.users.reset_index())

    @cached_property
    def fits(self) -> dict[str, Fit]:
        """The paper's method on `panels`, with the release's settings."""
        return {trait: paper_em(panel) for trait, panel in self.panels.items()}

    @cached_property
    def labels(self) -> pd.DataFrame:
        """The labels of `fits`. They equal the released ones, but their items stand for nobody in particular."""
        return pd.concat([fit.table for fit in self.fits.values()], ignore_index=True)

    @cached_property
    def constant(self) -> pd.DataFrame:
        """The constant baseline's errors under each binning, with 95% intervals."""
        from mbtilib.study.baseline_and_ceiling import constant_baseline

        return constant_baseline(self.labels)

    @cached_property
    def ceiling(self) -> pd.DataFrame:
        """The noise ceiling of the three raters, in the same form."""
        from mbtilib.study.baseline_and_ceiling import by_binning, noise_ceilings

        return by_binning(noise_ceilings(fit, BINNINGS) for fit in self.fits.values())

    @cached_property
    def stress(self) -> StressCounts:
        """The authors' stress answers as counts: `confusion`, `discordant`, `paired`, `readings` and `posts`."""
        if not self.release:
            return StressCounts(*(bundled.counts(f"stress-{name}") for name in StressCounts._fields))
        return conditions.count(answers.read_stress_replies(self.stress_replies), unanswered_is_yes=True)

    @cached_property
    def stress_replies(self) -> pd.DataFrame:
        return logs.stress_replies(self._need_release("The authors' stress replies"))

    @cached_property
    def stress_truth(self) -> pd.Series:
        """Whether each Dreaddit post is labelled as stressed. Needs the release."""
        return self.stress_replies.drop_duplicates("item").set_index("item")["truth"]

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Three models' ratings of each Dreaddit post, as a predictions table. Needs the release."""
        return _predictions(logs.profile_replies(self._need_release("The models' ratings of the Dreaddit posts")))

    @cached_property
    def profile_answers(self) -> pd.DataFrame:
        if not self.release:
            return bundled.counts("profile-answers")
        return _tally(self.profiles[["trait", "labels", "system", "model", "method", "status", "prediction"]])

    @cached_property
    def profile_lines(self) -> pd.DataFrame:
        """The degree of the second letter as gpt-4o `rated` it, and as the stress prompt then `shown` it."""
        if not self.release:
            return bundled.counts("profile-lines")
        lines = self.stress_replies.melt(["item", "condition"], list(DIMENSIONS), "trait", "first").dropna()
        rated = self.profiles.query("model == 'gpt-4o'").rename(columns={"labels": "condition", "prediction": "rated"})
        both = lines.merge(rated, on=["item", "condition", "trait"], validate="many_to_one")
        return _tally(both.assign(shown=1 - both["first"])[["condition", "trait", "rated", "shown"]])

    @cached_property
    def benchmark_replies(self) -> pd.DataFrame | None:
        """The replies behind Tables 5, 9 and 10, if their logs have been fetched."""
        if not (self.release and release.cached("logs")):
            return None
        return logs.rating_replies(self.release / name for name in release.registry("logs"))

    @cached_property
    def benchmark_predictions(self) -> pd.DataFrame | None:
        """Their answers, read by the authors' rule."""
        replies = self.benchmark_replies
        return None if replies is None else _predictions(replies, answers.read_as_the_authors)

    @cached_property
    def self_reported(self) -> pd.DataFrame:
        """The self-reported types as inferred from the file's order. Needs the release."""
        from mbtilib.study import self_report

        self._need_release("The self-reported types")
        return self_report.orders(self.corpus)

    def choose_corpus(self, corpus: str, runs: Sequence[str] = ()) -> Corpus:
        """The corpus to score `runs` against: a user's, or else MbtiBench."""
        if runs and not corpus:
            self._need_release("Runs that are scored on MbtiBench")
        source = corpus or self.corpus
        with saying_how_it_is_read():
            return read_corpus(source)

    def choose_stress(self, stress_run: str) -> StressCounts:
        """The count tables of a user's stress run, or else of the authors'."""
        return conditions.count(dreaddit.read_answers(stress_run)) if stress_run else self.stress

    def case_posts(self, trait: str, tol: float) -> pd.DataFrame:
        """Figure 7's cases with the start of their text. It is for the screen, and is never saved as a table."""
        cases = label_tables.cases(paper_em(self.user_panels[trait], tol=tol))
        return cases[["pattern", "soft_label"]].assign(posts=cases["item"].map(self.corpus.texts).str[:600])

    def scores(self, runs: Sequence[str] = (), bins: Bins = "release", *, columns: Named = None) -> pd.DataFrame:
        """Tables 5, 9 and 10 as reported, the logs by both readers if they are at hand, and a user's runs.

        `columns` may hold the `item` and `prediction` that `mbtilib.score` takes.
        """
        from mbtilib.scoring.unanswered import check_answered
        from mbtilib.study import models

        answered = {}
        if self.benchmark_replies is not None:
            answered["rescored"] = self.benchmark_predictions
            answered["rescored, our reader"] = _predictions(self.benchmark_replies)
        if runs:
            answered["your run"] = read_many(runs, **columns or {})
            check_answered(answered["your run"])
        tables = [models.as_reported(table) for table in (5, 9, 10)]
        for origin, table in answered.items():
            corpus = self.choose_corpus("", runs)
            is_own = origin == "your run"
            scores = models.paper_scores(table, corpus, bins, unanswered="worst" if is_own else "release")
            tables.append(models.with_origin(scores, origin, len(corpus.users), with_read=is_own))
        return pd.concat(tables, ignore_index=True)

    def counts(self) -> dict[str, pd.DataFrame]:
        """Every table of `data/counts`."""
        tables = {f"stress-{name}": table for name, table in self.stress._asdict().items()}
        profiles = {"profile-answers": self.profile_answers, "profile-lines": self.profile_lines}
        return {"rating-patterns": self.rating_patterns, **profiles, **tables}

    def _need_release(self, what: str) -> Path:
        if not self.release:
            python = "`mbtilib.fetch()`, and then run the notebook again or use `Inputs(mbtilib.fetch())`"
            remedy = for_caller(shell="`mbtilib fetch`", python=python)
            raise InputError(f"{what} need the release, which is not at hand. Get it with {remedy}.")
        return self.release


class _Account(str):
    """Text that IPython shows as it is, without quotes."""

    __repr__ = str.__str__


@contextmanager
def saying_how_it_is_read() -> Iterator[None]:
    """Show the readers' remarks on a file as one output, marked so that a run can repeat it in the terminal."""
    lines: list[str] = []
    with listening(lines.append):
        yield
    if lines:
        display(_Account("\n".join(lines)), metadata={ACCOUNT: True})


def _tally(table: pd.DataFrame) -> pd.DataFrame:
    counted = table.groupby(list(table), dropna=False).size().reset_index(name="count")
    return _by_dimension(counted)


def _by_dimension(table: pd.DataFrame) -> pd.DataFrame:
    return table.sort_values("trait", key=pd.Index(DIMENSIONS).get_indexer, kind="stable", ignore_index=True)


def _predictions(replies: pd.DataFrame, read: Callable = answers.read_rating) -> pd.DataFrame:
    systems = list(map(system_name, replies["model"], replies["method"], replies["labels"]))
    return answers.read_rating_replies(replies, read).assign(system=systems, split=0)
