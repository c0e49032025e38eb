"""Plausible wrong answers to the exercises of lesson 1, by the id of the solution cell."""

MISTAKES = {
    "share-changed": [
        # Takes a score of 0 for a third kind.
        """def share_changed(first, second):
    return (np.sign(first) != np.sign(second)).any(axis=1).mean()
""",
        # Counts a person once for each letter that changed.
        """def share_changed(first, second):
    return ((first > 0) != (second > 0)).sum() / len(first)
""",
        # Sees a change in one direction only.
        """def share_changed(first, second):
    return ((first <= 0) & (second > 0)).any(axis=1).mean()
""",
    ],
    "hard-label": [
        # Takes the pole of the commonest level.
        """def hard_label(levels):
    return int(np.bincount(levels).argmax() >= 2)
""",
        # Lets one strong vote outweigh two weak ones.
        """def hard_label(levels):
    return int(levels.mean() > 1.5)
""",
        # Assumes three raters.
        """def hard_label(levels):
    return int((levels >= 2).sum() >= 2)
""",
    ],
    "soft-label": [
        # Assumes three raters.
        """def soft_label(levels):
    return levels.sum() / 9
""",
        # Divides by the number of raters in place of the highest level.
        """def soft_label(levels):
    return levels.mean() / len(levels)
""",
    ],
    "share-split": [
        # Takes any difference in level for a split.
        """def share_split(levels):
    return (levels.min(axis=1) != levels.max(axis=1)).mean()
""",
        # Assumes three raters.
        """def share_split(levels):
    return np.isin((levels >= 2).sum(axis=1), [1, 2]).mean()
""",
        # Compares only the first two raters.
        """def share_split(levels):
    return (levels[:, 0] // 2 != levels[:, 1] // 2).mean()
""",
    ],
}
