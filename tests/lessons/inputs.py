"""Random arguments for each exercise's function, of every kind that the exercise allows.

Many numbers are rounded, so that ties and values on a boundary come up often.
"""

import numpy as np

from mbtilib import metrics


def size(rng, least=1, most=8):
    return int(rng.integers(least, most + 1))


def odd(rng):
    return 2 * size(rng, 0, 4) + 1


def shares(rng, n):
    """Numbers from 0 to 1, in tenths or in hundredths."""
    return rng.random(n).round(size(rng, 1, 2))


def two_lists_of_shares(rng):
    n = size(rng)
    return [shares(rng, n), shares(rng, n)]


def two_sittings(rng):
    return list(rng.normal(size=(2, size(rng), size(rng, most=5))).round(size(rng, 0, 2)))


def two_raters(rng):
    return list(rng.integers(size(rng, 2, 5), size=(2, size(rng))))


def votes(rng, raters, categories):
    return [rng.multinomial(raters, rng.dirichlet(np.ones(categories)), size=size(rng, 2))]


def ratings_and_parameters(rng, lowest=0):
    raters, levels = size(rng, most=4), size(rng, 2, 4)
    x = rng.integers(lowest, levels, size=(size(rng), raters))
    return [x, rng.uniform(0.1, 0.9), rng.dirichlet(np.ones(levels), size=(raters, 2))]


def ratings_and_posteriors(rng, levels):
    users = size(rng, 2)
    return [rng.integers(levels, size=(users, size(rng, most=4))), rng.uniform(0.05, 0.95, users), levels]


def posteriors_on_both_sides(rng):
    return [rng.permutation([*shares(rng, size(rng)), 0.3, 0.7])]


def ratings_to_count(rng):
    levels = size(rng, 2, 4)
    return [rng.integers(levels, size=(size(rng), odd(rng))), levels, rng.choice([0, 0.5, 1, 2])]


def poles_and_doubts(rng):
    said, weak = rng.integers(2, size=(2, *rng.integers(1, 5, size=size(rng, 1, 2))))
    return [said, weak == 1]


def neighbours(rng):
    n = size(rng, 1, 30)
    row, *rows = rng.permutation(n + 5)[: n + 1]
    return [row, np.array(rows), shares(rng, n), size(rng, 1, n)]


def scores(rng):
    return rng.normal(rng.normal(), 3, size(rng, 2))


def resamples(rng):
    values = scores(rng)
    return [values, rng.integers(len(values), size=(size(rng, 2, 20), len(values)))]


INPUTS = {
    "share_changed": two_sittings,
    "hard_label": lambda rng: [rng.integers(4, size=odd(rng))],
    "soft_label": lambda rng: [rng.integers(4, size=size(rng))],
    "share_split": lambda rng: [rng.integers(4, size=(size(rng), size(rng, most=5)))],
    "observed_agreement": two_raters,
    "chance_agreement": two_raters,
    "kappa": lambda rng: [rng.random(), rng.uniform(0, 0.95)],
    "fleiss_kappa": lambda rng: votes(rng, size(rng, 2, 6), size(rng, 2, 4)),
    "majority_accuracy": lambda rng: votes(rng, odd(rng), 2),
    "raters_needed": lambda rng: list(rng.choice([0.25, 0.5, *rng.uniform(0.05, 0.95, 4)], 2)),
    "e_step": ratings_and_parameters,
    "m_step": lambda rng: ratings_and_posteriors(rng, size(rng, 2, 4)),
    "log_likelihood": ratings_and_parameters,
    "em": lambda rng: [*ratings_and_posteriors(rng, size(rng, 2, 4)), rng.choice([0.2, 0.05, 0.01, 1e-4])],
    "e_step_with_gaps": lambda rng: ratings_and_parameters(rng, lowest=-1),
    "one_coin_m_step": lambda rng: ratings_and_posteriors(rng, 2)[:2],
    "rank_labels": posteriors_on_both_sides,
    "median_counts": ratings_to_count,
    "counted_prior": lambda rng: [shares(rng, size(rng))],
    "non_extreme": lambda rng: [shares(rng, size(rng))],
    "to_levels": poles_and_doubts,
    "bin_of": lambda rng: [shares(rng, size(rng))],
    "s_rmse": two_lists_of_shares,
    "best_constant": lambda rng: [rng.random(odd(rng)), rng.choice([metrics.mae, metrics.rmse])],
    "neighbour_guess": neighbours,
    "shrink": lambda rng: [shares(rng, size(rng)), rng.random()],
    "closed_s_mae": lambda rng: [*two_lists_of_shares(rng), size(rng, 2, 10)],
    "macro_f1": lambda rng: list(rng.choice(list("EI?"), size=(2, size(rng)))),
    "welch_t": lambda rng: [scores(rng), scores(rng)],
    "paired": lambda rng: [scores(rng)],
    "bootstrap_interval": resamples,
    "false_alarm_rate": lambda rng: [shares(rng, size(rng, most=20)), rng.choice([0.01, 0.05, 0.1])],
    "paired_interval": lambda rng: [scores(rng)],
    "exact_p": lambda rng: list(rng.permutation([size(rng, 0, 12), size(rng, 1, 12)]).tolist()),
    "holm": lambda rng: [shares(rng, size(rng)) ** 2],
    "posts_needed": lambda rng: [size(rng, 4, 8) / 20, size(rng, 5, 20) / 100],
}
