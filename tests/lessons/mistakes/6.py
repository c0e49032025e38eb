"""Plausible wrong answers to the exercises of lesson 6, by the id of the solution cell."""

MISTAKES = {
    "welch": [
        """def welch_t(a, b):
    return (np.mean(a) - np.mean(b)) / np.sqrt((np.var(a, ddof=1) + np.var(b, ddof=1)) / len(a))
""",
        """def welch_t(a, b):
    return abs(np.mean(a) - np.mean(b)) / np.sqrt(np.var(a, ddof=1) / len(a) + np.var(b, ddof=1) / len(b))
""",
        """def welch_t(a, b):
    return scipy.stats.ttest_ind(a, b).statistic
""",
    ],
    "paired": [
        """def paired(differences):
    n = len(differences)
    standard_error = np.std(differences, ddof=1) / np.sqrt(n)
    return p_from_t(np.mean(np.abs(differences)) / standard_error, n - 1)
""",
        """def paired(differences):
    n = len(differences)
    standard_error = np.std(differences) / np.sqrt(n)
    return p_from_t(np.mean(differences) / standard_error, n - 1)
""",
    ],
    "bootstrap-interval": [
        """def bootstrap_interval(values, draws):
    means = [values[positions].mean() for positions in draws]
    return np.percentile(means, [5, 95])
""",
        """def bootstrap_interval(values, draws):
    means = [np.median(values[positions]) for positions in draws]
    return np.percentile(means, [2.5, 97.5])
""",
    ],
    "false-alarm-rate": [
        """def false_alarm_rate(p_values, level):
    return np.mean(p_values < 0.05)
""",
        """def false_alarm_rate(p_values, level):
    return np.sum(p_values < level)
""",
    ],
    "paired-interval": [
        """def paired_interval(differences):
    n = len(differences)
    margin = 1.96 * np.std(differences, ddof=1) / np.sqrt(n)
    return np.mean(differences) - margin, np.mean(differences) + margin
""",
    ],
    "exact-p": [
        """def exact_p(only_a, only_b):
    n = only_a + only_b
    ways = sum(math.comb(n, heads) for heads in range(min(only_a, only_b) + 1))
    return 2 * ways / 2**n
""",
        """def exact_p(only_a, only_b):
    n = only_a + only_b
    ways = sum(math.comb(n, heads) for heads in range(only_b + 1))
    return min(1, 2 * ways / 2**n)
""",
    ],
    "holm": [
        # Leaves the results sorted.
        """def holm(p):
    return np.minimum(np.maximum.accumulate(np.sort(p) * np.arange(len(p), 0, -1)), 1)
""",
        """def holm(p):
    order = np.argsort(p)
    rising = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(rising, 1)[order]
""",
        """def holm(p):
    order = np.argsort(p)
    rising = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return rising[np.argsort(order)]
""",
    ],
    "posts-needed": [
        """def posts_needed(discordant, lead):
    posts = 400
    while stats.power(posts, discordant, lead) < 0.8:
        posts += 200
    return posts
""",
    ],
}
