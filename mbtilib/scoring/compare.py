"""Is one system better than another? Paired tests in which no user counts twice."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from mbtilib import stats
from mbtilib.caller import option, progress
from mbtilib.core.stats import Outcome, averaged_t, binomial, paired_t
from mbtilib.errors import InputError, check_known, some, warn
from mbtilib.scoring import gaps, pairing
from mbtilib.scoring.matching import ALL, CONSTANT, MEAN, judged, split_name
from mbtilib.scoring.measure import VIEWS, ScaleEnds, Unanswered
from mbtilib.scoring.rounds import Places
from mbtilib.sources.columns import Names
from mbtilib.sources.corpus import Corpus
from mbtilib.sources.groups import join_groups
from mbtilib.sources.tables import Source

# A trained system's score depends on the users it learnt from, as well as on those it is tested on. If they sway it as
# much, as they do under a strong penalty, the standard error can double. So the variance is taken fourfold.
RETRAINING = 4.0
MAX_SYSTEMS = 40
BINOMIAL = "binomial"
SQUARED = "paired squared error"
_Leads = dict[str, pairing.Outcomes]  # by trait
_Tests = Iterator[tuple[str, str, str, Outcome]]  # each with its trait, split and name


def compare(
    predictions: Source | Iterable[Source],
    corpus: Source | Corpus | None = None,
    *,
    item: Names = None,
    prediction: Names = None,
    trait_column: str | None = None,
    no_header: bool = False,
    systems: str | Sequence[str] | None = None,
    against: str | None = None,
    untrained: str | Sequence[str] | None = None,
    view: str = "poles",
    per_partition: bool = False,
    by: str | None = None,
    splits: Source | None = None,
    seed: int = 0,
    scale: ScaleEnds = None,
    unanswered: Unanswered = "worst",
) -> pd.DataFrame:
    """Test every pair of systems, or each one against a reference, on every trait.

    Parameters
    ----------
    predictions : path, DataFrame or list of them
        These are files, run folders or tables, as for `score`.
    corpus : path, DataFrame or Corpus, optional
        The predictions are scored against this corpus's labels. It needs no text, so the result of `softlabels` will
        do. The default is MbtiBench.
    item : str, optional
        This column of the predictions names the users, if the headings leave that open.
    prediction : str or list of str, optional
        These columns hold the predictions, as in `"y_pred"` or `"*_pred"`. Several for one trait are each a system.
    trait_column : str, optional
        This column of the predictions says which trait a row is about, if it is not headed `trait`.
    no_header : bool, default False
        If true, the first row of the predictions holds data, and their columns are named 1, 2, and so on.
    systems : str or list of str, optional
        Only these systems are compared. A string separates their names by commas.
    against : str, optional
        Each system is compared with this one alone. `"constant"`, which predicts the mean label, needs no file.
    untrained : str or list of str, optional
        These systems never learnt from labels, so their tests need not allow for the luck of training. A column
        `trained` that holds `no` says the same, and the runs of `evaluate` are known to be untrained.
    view : {"poles", "two_class", "three_class"}, default "poles"
        Accuracy is counted on these classes: the two sides of a trait, such as E and I; below and above the mean
        label; or low, medium and high, cut one SD from the mean.
    per_partition : bool, default False
        If true, each partition's own tests are given in place of the summary.
    by : str, optional
        This column of the corpus, such as `"source"`, puts the users into groups. Each is tested as if only its
        predictions had been given, and the table gains a column of this name.
    splits : path or DataFrame, optional
        These partitions into training and test users replace the run folder's or the standard ones.
    seed : int, default 0
        It seeds the partitions, if they are made here.
    scale : str or pair of float, optional
        These are the two ends of a scale that is not MBTI's, such as `(1, 5)`. With the result of `softlabels`, give
        them if the predictions are on the raters' scale and not from 0 to 1.
    unanswered : {"worst", "release"}, default "worst"
        This is the error of a prediction that was not given, as for `score`.

    Returns
    -------
    DataFrame
        There is a row for each pair of systems `a` and `b`, `trait` and `test`, with the `estimate` of `a` minus `b`,
        its 95% interval from `low` to `high`, and `p_value`. The tests `binomial` and `averaged t` compare accuracy,
        as a share. `paired squared error` is on the scale from 0 to 1, and is also given for the mean over the traits,
        on the `n` users who have every trait. In the summary its standard error is doubled unless both systems
        are known to be untrained. `p_holm` corrects each test for all the pairs, traits and groups.

        `attrs["report"]` has one line in words for each pair. It gives their gap in the metric of
        `Scores.leaderboard`, averaged over the traits, with an interval that allows for training in the same way.
        `pandas.DataFrame(table.attrs["gaps"])` has the numbers in those lines.

    Raises
    ------
    InputError
        A system or the view is unknown, there are too few or too many systems, no two predict the same users and
        traits, or `score` would refuse the predictions.

    Warns
    -----
    DataWarning
        Two systems are not compared, because one lacks over 5% of the other's rows or they have none in common; or
        `score` would warn of the predictions.

    See Also
    --------
    score : Each system's own scores.

    References
    ----------
    Section 3 of Chin and Wright.

    Examples
    --------
    >>> corpus = pd.DataFrame({"item": list("abcdef"), "text": "x", "E/I": [0, 0.2, 0.4, 0.6, 0.8, 1]})
    >>> guess = pd.DataFrame({"item": list("abcdef"), "E/I": [0.1, 0.1, 0.4, 0.6, 0.9, 0.9]})
    >>> found = mbtilib.compare(guess, corpus, against="constant", untrained="system")
    >>> found.set_index("test")["p_value"].round(2).to_dict()
    {'binomial': 0.25, 'paired squared error': 0.05}
    """
    view = view.replace("-", "_")
    check_known("view", view, VIEWS)
    columns: dict[str, Any] = {"item": item, "prediction": prediction, "trait_column": trait_column}
    columns["no_header"] = no_header
    found = judged(
        predictions, corpus, splits, seed, scale, by=by, unanswered=unanswered, constant=against == CONSTANT, **columns
    )
    said = pd.concat(entries[["system", "trained"]] for entries in found.groups.values())
    trained = said.groupby("system", sort=False)["trained"].first().fillna(True)
    trained[_named(untrained or [], list(trained.index))] = False
    pairs = _pairs(list(trained.index), systems, against)
    tables = {}
    headlines: list[dict[str, Any]] = []
    for group, entries in progress(list(found.groups.items()), "Comparing groups"):
        compared = entries[entries["system"].isin(set(chain(*pairs)))]
        places, outcomes, losses = pairing.placed(compared, found.tests, view, found.metric)
        rows = []
        for a, b in progress(pairs, "Comparing pairs"):
            leads = pairing.leads(outcomes.get(a, {}), outcomes.get(b, {}), found.targets, places)
            if not leads:
                where = "" if by is None else f" where {by} is {group}"
                warn(f"{a} and {b} do not predict the same users{where}, so they are not compared.")
                continue
            is_trained = bool(trained[a] or trained[b])
            shared = {trait: ~np.isnan(lead.squared) for trait, lead in leads.items()}
            inflation = RETRAINING if is_trained else 1
            gap = gaps.gap(losses[a], losses[b], shared, places, found.metric, inflation=inflation)
            about = {} if by is None else {"group": str(group)}
            headlines.append(about | {"a": a, "b": b, "trained": is_trained} | gap)
            results = _each_partition(leads, places) if per_partition else _summary(leads, places, trained=is_trained)
            for trait, split, test, outcome in results:
                result = stats.as_record(test, outcome, effect=stats.COHENS_G if test == BINOMIAL else stats.COHENS_D)
                rows.append({"a": a, "b": b, "trait": trait, "split": split, **result})
        if rows:
            tables[group] = pd.DataFrame(rows).assign(p_holm=np.nan)  # filled in below, over all the groups
    if not tables:
        raise InputError(
            "No two systems predict the same users and traits, so there is nothing to compare. Keep the same users "
            "in every table, or add blank predictions for those whom a system did not answer."
        )
    table = join_groups(tables, by)
    families = table.groupby(["test", "split"] if per_partition else "test")
    table = table.assign(p_holm=families["p_value"].transform(stats.adjusted))
    corrected = stats.adjusted([each["p_value"] for each in headlines])
    headlines = [each | {"p_holm": float(p)} for each, p in zip(headlines, corrected, strict=True)]
    table.attrs = {"report": gaps.report(headlines, by), "gaps": headlines}
    return table


def _exact(leads: np.ndarray) -> Outcome:
    """The binomial test from each entry's lead in correctness, which is +1, -1 or 0."""
    return binomial(np.count_nonzero(leads == 1), np.count_nonzero(leads == -1), len(leads))


def squared_error(leads: np.ndarray, *, trained: bool) -> Outcome:
    """Each user's difference is averaged over the partitions that test them, so the users are the sample.

    The last two axes are users and partitions. Any axis before them holds simulations with the same test parts.
    """
    first_simulation = leads.reshape(-1, *leads.shape[-2:])[0]
    is_tested = ~np.isnan(first_simulation).all(axis=1)
    by_user = np.nanmean(leads[..., is_tested, :], axis=-1)
    return paired_t(by_user, inflation=RETRAINING if trained else 1)


def _summary(leads: _Leads, places: Places, *, trained: bool) -> _Tests:
    def of_squared(lead: np.ndarray) -> Outcome:
        return squared_error(places.by_user(lead)[:, None], trained=trained)

    for trait, lead in leads.items():
        splits = places.by_split(lead.right)
        # The exact test needs independent entries. Trained systems have those in one partition, so it takes the first.
        first = min(splits)
        yield trait, split_name(first), BINOMIAL, _exact(lead.right_once[splits[first]])
        if numbered := [own for split, own in splits.items() if split and len(own) > 1]:
            grid = np.full((len(numbered), places.user.max() + 1), np.nan)
            for row, own in zip(grid, numbered, strict=True):
                row[places.user[own]] = lead.right[own]
            yield trait, MEAN, "averaged t", averaged_t(grid.T)
        yield trait, ALL, SQUARED, of_squared(lead.squared)
    if len(leads) > 1:
        mean = np.mean([lead.squared for lead in leads.values()], axis=0)
        if not np.isnan(mean).all():
            yield MEAN, ALL, SQUARED, of_squared(mean)


def _each_partition(leads: _Leads, places: Places) -> _Tests:
    for trait, lead in leads.items():
        for split, own in places.by_split(lead.right).items():
            yield trait, split_name(split), BINOMIAL, _exact(lead.right_once[own])
            yield trait, split_name(split), "paired t", paired_t(lead.right[own])
            yield trait, split_name(split), SQUARED, paired_t(lead.squared[own])


def _named(systems: str | Sequence[str], known: list[str]) -> list[str]:
    names = [name.strip() for name in systems.split(",")] if isinstance(systems, str) else systems
    for name in names:
        check_known("system", name, known)
    return list(dict.fromkeys(names))


def _pairs(known: list[str], systems: str | Sequence[str] | None, against: str | None) -> list[tuple[str, str]]:
    chosen = _named(systems or known, known)
    if against:
        check_known("system", against, known)
    if len(chosen) > MAX_SYSTEMS and not against:
        raise InputError(
            f"{len(chosen)} systems pass the limit of {MAX_SYSTEMS}. Use {option('systems')} or {option('against')}."
        )
    pairs = [(name, against) for name in chosen if name != against] if against else list(combinations(chosen, 2))
    if not pairs:
        raise InputError(
            f"A comparison needs two systems, and there is only {some(chosen)}. Give another file, or "
            f"{option('against', CONSTANT)}."
        )
    return pairs
