"""Plausible wrong answers to the exercises of lesson 2, by the id of the solution cell."""

MISTAKES = {
    "observed-agreement": [
        # Works for two categories only.
        """def observed_agreement(first, second):
    return 1 - np.abs(first - second).mean()
""",
    ],
    "chance-agreement": [
        # Pools the two raters' shares, as Fleiss' kappa does.
        """def chance_agreement(first, second):
    return ((np.bincount([*first, *second]) / (2 * len(first))) ** 2).sum()
""",
        # Works for two categories only.
        """def chance_agreement(first, second):
    return first.mean() * second.mean() + (1 - first.mean()) * (1 - second.mean())
""",
        # Pairs up the wrong categories when the raters used different ones.
        """def chance_agreement(first, second):
    a, b = (np.unique(each, return_counts=True)[1] / len(each) for each in (first, second))
    return (a * b).sum()
""",
    ],
    "kappa": [
        # Never goes below zero.
        """def kappa(observed, chance):
    return abs(observed - chance) / (1 - chance)
""",
    ],
    "fleiss-kappa": [
        # Fixes chance at one half.
        """def fleiss_kappa(votes):
    m = votes[0].sum()
    return 2 * ((votes * (votes - 1)).sum(axis=1) / (m * (m - 1))).mean() - 1
""",
        # Takes every category to be equally likely.
        """def fleiss_kappa(votes):
    m = votes[0].sum()
    observed = ((votes * (votes - 1)).sum(axis=1) / (m * (m - 1))).mean()
    chance = 1 / votes.shape[1]
    return (observed - chance) / (1 - chance)
""",
        # Assumes three raters.
        """def fleiss_kappa(votes):
    observed = ((votes * (votes - 1)).sum(axis=1) / 6).mean()
    chance = ((votes.sum(axis=0) / votes.sum()) ** 2).sum()
    return (observed - chance) / (1 - chance)
""",
    ],
    "majority-accuracy": [
        # Assumes three raters.
        """def majority_accuracy(votes):
    return votes.max(axis=1).mean() / 3
""",
    ],
    "raters-needed": [
        # Rounds to the nearest whole number.
        """def raters_needed(one_rater, target):
    return max(1, round(target * (1 - one_rater) / (one_rater * (1 - target))))
""",
        # Adds a rater when the target is met exactly.
        """def raters_needed(one_rater, target):
    return int(target * (1 - one_rater) / (one_rater * (1 - target))) + 1
""",
        # Gives up at a hundred raters.
        """def raters_needed(one_rater, target):
    for k in range(1, 101):
        if one_rater / (one_rater + (1 - one_rater) / k) >= target:
            return k
""",
    ],
}
