"""A right answer to each exercise, written in a way that a check might not expect.

These warn, change their arguments, rename them, pass them by keyword, call a library, or return pandas objects and
fractions. The tests paste each function into its lesson, which supplies the names that are not defined here.
"""

# ruff: noqa: F821


def share_changed(monday, friday):
    monday[monday <= 0] = -1
    friday[friday <= 0] = -1
    return pd.DataFrame(monday * friday < 0).any(axis="columns").mean()


def hard_label(levels):
    levels.sort()
    return float(levels[len(levels) // 2] // 2)


def soft_label(levels):
    from fractions import Fraction

    return Fraction(int(levels.sum()), 3 * len(levels))


def share_split(levels):
    levels //= 2
    return np.ptp(levels, axis=1).mean()


def observed_agreement(first, second):
    first -= second
    return 1 - np.count_nonzero(first) / first.size


def chance_agreement(first, second):
    return (pd.Series(first).value_counts(normalize=True) * pd.Series(second).value_counts(normalize=True)).sum()


def kappa(p_o, p_e):
    import sys

    print("Working out kappa", file=sys.stderr)
    return np.array((p_o - p_e) / (1 - p_e))


def fleiss_kappa(votes):
    return inter_rater.fleiss_kappa(table=votes)


def majority_accuracy(votes):
    votes.sort(axis=1)
    return votes[:, 1].sum() / votes.sum()


def raters_needed(one_rater, target):
    return np.ceil(target * (1 - one_rater) / (one_rater * (1 - target)))


def e_step(x, prior, theta):
    chances = pd.DataFrame(joint(x=x, prior=prior, theta=theta), index=range(100, 100 + len(x)))
    return chances[1] / chances.sum(axis="columns")


def m_step(x, q, n_levels):
    counts = np.einsum("zi,irk->rzk", [1 - q, q], np.eye(n_levels)[x])
    return np.exp(np.log(counts) - np.log(counts.sum(axis=2, keepdims=True)))  # warns of the logarithm of 0


def log_likelihood(x, prior, theta):
    return np.logaddexp(*np.log(joint(x, prior, theta)).T).sum()


def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        old = q.copy()
        q[:] = e_step(x, theta=m_step(x, q, n_levels=n_levels), prior=q.mean())
        if np.allclose(q, old, atol=tol):
            break
    return q


def e_step_with_gaps(x, prior, theta):
    padded = np.concatenate([theta, np.ones((len(theta), 2, 1))], axis=2)  # level -1 has a factor of 1
    return e_step(x, prior, padded)


def one_coin_m_step(x, q):
    return tuple((q @ x + (1 - q) @ (1 - x)) / len(q))


def rank_labels(q):
    upper = q > 0.5
    position = pd.Series(np.where(upper, q, -q)).groupby(upper).rank() - 0.5
    q[:] = 0.5 + (upper - 0.5) * position / position.groupby(upper).transform("max")
    return pd.Series(q, index=range(len(q), 0, -1))


def median_counts(ratings, size, smoothing):
    one_hot = np.eye(size)
    return one_hot[np.median(ratings, axis=1).astype(int)].T @ one_hot[ratings.T] + smoothing


def counted_prior(q):
    q -= 0.5
    return 1 - np.mean(q < 0)


def non_extreme(labels):
    labels.sort()
    return (np.searchsorted(labels, 0.8) - np.searchsorted(labels, 0.2)) / len(labels)


def to_levels(pole, is_weak):
    return 1.5 + (2 * pole - 1) * (1.5 - is_weak)


def bin_of(values):
    values *= 9
    return pd.Series(values // 1)


def s_rmse(truth, prediction):
    truth *= 9
    return np.linalg.norm(bin_of(prediction) - np.floor(truth)) / np.sqrt(len(truth))


def best_constant(truth, error):
    return pd.Series({guess: error(truth, guess) for guess in np.linspace(0, 1, num=101)}).idxmin()


def neighbour_guess(row, train_rows, train_labels, k):
    train_rows -= row
    return train_labels[pd.Series(train_rows**2).nsmallest(k, keep="first").index].mean()


def shrink(prediction, keep):
    prediction -= 0.5
    prediction *= keep
    return pd.Series(prediction + 0.5)


def closed_s_mae(truth, prediction, count):
    edges = np.arange(1, count) / count
    return np.abs(np.digitize(truth, edges) - np.digitize(prediction, edges)).mean()


def macro_f1(truth, prediction):
    from sklearn.metrics import precision_recall_fscore_support

    return precision_recall_fscore_support(truth, prediction, average="macro")[2]  # warns of a letter never predicted


def welch_t(a, b):
    return scipy.stats.ttest_ind(a, b, equal_var=False).statistic


def paired(differences):
    differences *= -1
    return scipy.stats.ttest_1samp(differences, popmean=0).pvalue


def bootstrap_interval(values, draws):
    return pd.Series(values[draws].mean(axis=1)).quantile([0.025, 0.975])


def false_alarm_rate(p_values, level):
    import warnings

    warnings.warn("These p-values are simulated.", stacklevel=1)
    return pd.Series(p_values).lt(level).mean()


def paired_interval(differences):
    return scipy.stats.ttest_1samp(differences, popmean=0).confidence_interval()


def exact_p(only_a, only_b):
    return scipy.stats.binomtest(only_a, only_a + only_b).pvalue


def holm(p):
    from statsmodels.stats.multitest import multipletests

    return multipletests(p, method="holm")[1]


def posts_needed(discordant, lead):
    import itertools

    return next(n for n in itertools.count(200, 200) if stats.power(n, lead=lead, discordant=discordant) >= 0.8)
