"""Plausible wrong answers to the exercises of lesson 4, by the id of the solution cell."""

MISTAKES = {
    "rank-labels": [
        # Divides by the side's number of users, which is its largest rank only if there is no tie at the end.
        """def rank_labels(q):
    labels = np.empty(len(q))
    for side, sign in (q <= 0.5, -1), (q > 0.5, +1):
        labels[side] = 0.5 + sign * (pd.Series(sign * q[side]).rank() - 0.5) / (side.sum() - 0.5) / 2
    return labels
""",
        # Gives tied users different ranks.
        """def rank_labels(q):
    labels = np.empty(len(q))
    for side, sign in (q <= 0.5, -1), (q > 0.5, +1):
        position = np.argsort(np.argsort(sign * q[side])) + 0.5
        labels[side] = 0.5 + sign * position / position.max() / 2
    return labels
""",
        # Ranks the lower side inward.
        """def rank_labels(q):
    labels = np.empty(len(q))
    for side, sign in (q <= 0.5, -1), (q > 0.5, +1):
        position = pd.Series(q[side]).rank() - 0.5
        labels[side] = 0.5 + sign * position / position.max() / 2
    return labels
""",
    ],
    "median-counts": [
        # Indexing with arrays counts a repeated cell only once.
        """def median_counts(x, n_levels, extra):
    counts = np.zeros((x.shape[1], n_levels, n_levels))
    for rater, given in enumerate(x.T):
        counts[rater, np.median(x, axis=1).astype(int), given] += 1
    return counts + extra
""",
        # Takes the rounded mean for the median.
        """def median_counts(x, n_levels, extra):
    counts = np.zeros((x.shape[1], n_levels, n_levels))
    for ratings in x:
        for rater, level in enumerate(ratings):
            counts[rater, round(ratings.mean()), level] += 1
    return counts + extra
""",
    ],
    "counted-prior": [
        # Leaves out a posterior of exactly one half.
        """def counted_prior(q):
    return (q > 0.5).mean()
""",
    ],
    "non-extreme": [
        # Includes the upper cut point.
        """def non_extreme(labels):
    return ((labels >= 0.2) & (labels <= 0.8)).mean()
""",
    ],
    "to-levels": [
        # Gives the second pole a weak rating whatever the rater's confidence.
        """def to_levels(said, weak):
    return np.where(said == 1, 2, 0 + weak)
""",
        # Has the second pole's two levels the wrong way round.
        """def to_levels(said, weak):
    return 2 * said + weak
""",
    ],
}
