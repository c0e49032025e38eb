"""Do labels follow the ratings? Of two items, one that no rater put lower should not get the lower label."""

import numpy as np

from mbtilib.labels.patterns import Patterns

MOST_PATTERNS = 2000  # the commonest ones are compared, since the pairs grow with their square


def ordered_pairs(patterns: Patterns) -> tuple[np.ndarray, np.ndarray]:
    """Each pair of a lower and a higher pattern: the same raters rated both, and none put the second one lower."""
    kept = np.argsort(-patterns.weights, kind="stable")[:MOST_PATTERNS]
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
