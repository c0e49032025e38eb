"""Rating patterns, and the sums that EM is made of.

A pattern is all the ratings that one item got: who rated it, and at which level. Items with the same pattern get the
same label, so each pattern is computed once and weighted by its number of items. Three raters on four levels can make
only 64 patterns, however many items there are.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

_BLOCK = 1 << 17  # posteriors
_MOST_THREADS = 2
MOST_COMPARED = 2000  # patterns in `ordered_pairs`, whose pairs grow with the square of their number


@dataclass(frozen=True)
class Patterns:
    """`counts[p, rater * n_levels + level]` is how often pattern `p` holds that rating."""

    counts: sparse.csr_array
    weights: np.ndarray  # items with each pattern
    of_item: np.ndarray  # the pattern of each item
    n_raters: int
    positions: np.ndarray  # where each level lies on the scale, from 0 to 1

    @property
    def n_levels(self) -> int:
        return len(self.positions)

    @property
    def sides(self) -> np.ndarray:
        """For each level, -1 in the lower half of the scale, +1 in the upper half, and 0 at a neutral midpoint."""
        return np.sign((self.positions - 0.5).round(9))

    @cached_property
    def votes(self) -> np.ndarray:
        """Ratings at each level, patterns by levels."""
        by_level = self.counts.data, self.counts.indices % self.n_levels, self.counts.indptr
        return sparse.csr_array(by_level, shape=(len(self.weights), self.n_levels)).toarray()

    @cached_property
    def _weighted(self) -> sparse.csc_array:
        weighted = self.counts.copy()
        weighted.data *= self.weights.repeat(np.diff(weighted.indptr))
        return weighted.T

    def log_likelihood(self, confusion: np.ndarray) -> np.ndarray:
        """Log P(pattern | class), patterns by classes, from `confusion[rater, class, level]`. The E step's sum."""
        return self.counts @ _log_chances(confusion)

    def posteriors(
        self, confusion: np.ndarray, priors: np.ndarray, out: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The E step: P(class | pattern) as patterns by classes, and the log of each pattern's own probability.

        The patterns are taken in blocks, which fit into the processor's cache and are shared between two threads. A fit
        gives the last step's posteriors as `out`, since fresh memory of that size is slow to get.
        """
        logs = _log_chances(confusion)
        posteriors = np.empty((len(self.weights), len(priors))) if out is None else out
        marginals = np.empty(len(self.weights))

        def fill(rows: slice, counts: sparse.csr_array) -> None:
            posteriors[rows], marginals[rows] = bayes_rule(counts @ logs, priors)

        _side_by_side(fill, self._in_blocks(max(_BLOCK // len(priors), 1)))
        return posteriors, marginals

    def _in_blocks(self, size: int) -> list[tuple[slice, sparse.csr_array]]:
        if size not in self._blocks:
            starts = range(0, len(self.weights), size)
            self._blocks[size] = [(slice(at, at + size), self.counts[at : at + size]) for at in starts]
        return self._blocks[size]

    @cached_property
    def _blocks(self) -> dict[int, list[tuple[slice, sparse.csr_array]]]:
        return {}

    def tally(self, posteriors: np.ndarray) -> np.ndarray:
        """Expected counts as `[rater, class, level]`, from each pattern's class probabilities. The M step's sum."""
        sums = self._weighted @ posteriors
        return sums.reshape(self.n_raters, self.n_levels, -1).transpose(0, 2, 1)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """The mean over items of something known for each pattern."""
        return self.weights @ values / len(self.of_item)


def _log_chances(confusion: np.ndarray) -> np.ndarray:
    """A row for each rater and level, and a column for each class."""
    logs = np.log(np.maximum(confusion, np.finfo(float).tiny))
    return logs.transpose(0, 2, 1).reshape(-1, confusion.shape[1])


def _side_by_side(work: Callable[..., None], jobs: list[tuple]) -> None:
    """Do one share of the jobs in this thread, and any others in further threads."""

    def do(share: list[tuple]) -> None:
        for job in share:
            work(*job)

    threads = min(len(jobs), _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        others = [pool.submit(do, jobs[start::threads]) for start in range(1, threads)]
        do(jobs[::threads])
        for other in others:
            other.result()


def find_patterns(
    item: np.ndarray, rater: np.ndarray, level: np.ndarray, n_items: int, n_raters: int, positions: np.ndarray
) -> Patterns:
    """From the codes of each rating."""
    n_levels = len(positions)
    cell = rater * n_levels
    cell += level
    # An item's key is the sum of a random 64-bit number for each of its ratings, so order does not matter.
    # Among a million different patterns, two share a key with a chance of about 3e-8.
    noise = np.random.default_rng(0).integers(0, 2**64, n_raters * n_levels, dtype=np.uint64)
    keys = np.zeros(n_items, dtype=np.uint64)
    np.add.at(keys, item, noise[cell])
    of_item, distinct = pd.factorize(keys)
    example = np.empty(len(distinct), dtype=np.intp)
    example[of_item] = np.arange(len(of_item))
    is_example = np.zeros(len(of_item), dtype=bool)
    is_example[example] = True
    kept = is_example[item]
    entries = np.ones(kept.sum()), (of_item[item[kept]], cell[kept])
    counts = sparse.csr_array(entries, shape=(len(distinct), n_raters * n_levels))
    return Patterns(counts, np.bincount(of_item).astype(float), of_item, n_raters, positions)


def majority_pole(patterns: Patterns) -> np.ndarray:
    """Each pattern's majority as -1 or +1, and 0 for a tie. Neutral ratings abstain."""
    return np.sign(patterns.votes @ patterns.sides)


def bayes_rule(log_likelihoods: np.ndarray, priors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bayes' rule, in logs against underflow: each row's posteriors, and the log of its marginal likelihood."""
    log_priors = np.log(np.maximum(priors, np.finfo(float).tiny))
    joint = np.add(log_likelihoods.T, log_priors[:, None], order="C")  # sums over a short last axis are slow
    peak = joint.max(axis=0)
    joint -= peak
    np.exp(joint, out=joint)
    total = joint.sum(axis=0)
    joint /= total
    return joint.T, peak + np.log(total)


def to_confusion(counts: np.ndarray) -> np.ndarray:
    """`counts[rater, class, level]` as rows that sum to one. A rater who never met a class gets a flat row for it."""
    counts = counts + (counts.sum(axis=2, keepdims=True) == 0)
    return counts / counts.sum(axis=2, keepdims=True)


def ordered_pairs(patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of a lower and a higher pattern: the same raters rated both, and none put the second one lower.

    A sensible method never gives the higher pattern the lower label. Only the commonest patterns are compared.
    """
    kept = np.argsort(-patterns.weights, kind="stable")[:MOST_COMPARED]
    counts = patterns.counts[kept].sorted_indices()
    by_raters: dict[bytes, list[tuple[int, np.ndarray]]] = {}
    for pattern, start, end in zip(kept, counts.indptr, counts.indptr[1:], strict=False):
        cells = counts.indices[start:end].repeat(counts.data[start:end].astype(int))
        raters, levels = np.divmod(cells, patterns.n_levels)
        by_raters.setdefault(raters.tobytes(), []).append((pattern, levels))
    lower, higher = [], []
    for group in by_raters.values():
        numbers = np.array([pattern for pattern, _ in group])
        levels = np.array([given for _, given in group])
        for pattern, given in group:
            above = numbers[(levels >= given).all(axis=1) & (numbers != pattern)]
            lower += [pattern] * len(above)
            higher += list(above)
    return np.array(lower, dtype=int), np.array(higher, dtype=int)
