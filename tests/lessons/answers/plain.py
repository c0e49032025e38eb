"""A right answer to each exercise, as a beginner would write it: with loops, and with lists for arrays.

The tests paste each function into its lesson, which supplies the names that are not defined here.
"""

# ruff: noqa: F821


def share_changed(first, second):
    changed = 0
    for before, after in zip(first, second, strict=True):
        if [score > 0 for score in before] != [score > 0 for score in after]:
            changed += 1
    return changed / len(first)


def hard_label(levels):
    votes = list(levels)
    return votes.count(2) + votes.count(3) > votes.count(0) + votes.count(1)


def soft_label(levels):
    return sum([0, 1 / 3, 2 / 3, 1][level] for level in levels) / len(levels)


def share_split(levels):
    return len([row for row in levels if len({level // 2 for level in row}) == 2]) / len(levels)


def observed_agreement(first, second):
    return sum(1 for a, b in zip(first, second, strict=True) if a == b) / len(first)


def chance_agreement(first, second):
    first, second = list(first), list(second)
    return sum(first.count(each) * second.count(each) for each in set(first + second)) / len(first) ** 2


def kappa(observed, chance):
    return 1 - (1 - observed) / (1 - chance)


def fleiss_kappa(votes):
    import math

    rows = votes.tolist()
    matching = sum(math.comb(count, 2) for row in rows for count in row)
    observed = matching / (len(rows) * math.comb(sum(rows[0]), 2))
    totals = [sum(column) for column in zip(*rows, strict=True)]
    chance = sum(total * total for total in totals) / sum(totals) ** 2
    return (observed - chance) / (1 - chance)


def majority_accuracy(votes):
    return sum(max(row) / sum(row) for row in votes) / len(votes)


def raters_needed(one_rater, target):
    for k in range(1, 100_000):
        if k * one_rater / (1 + (k - 1) * one_rater) >= target:
            return k


def e_step(x, prior, theta):
    return [second / (first + second) for first, second in joint(x, prior, theta)]


def m_step(x, q, n_levels):
    matrices = []
    for given in x.T:
        rows = [[0] * n_levels, [0] * n_levels]
        for level, posterior in zip(given, q, strict=True):
            rows[0][level] += 1 - posterior
            rows[1][level] += posterior
        matrices.append([[count / sum(row) for count in row] for row in rows])
    return matrices


def log_likelihood(x, prior, theta):
    import math

    return sum(math.log(first + second) for first, second in joint(x, prior, theta))


def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        new = e_step(x, sum(q) / len(q), m_step(x, q, n_levels))
        if all(abs(a - b) < tol for a, b in zip(new, q, strict=True)):
            return list(new)
        q = new
    return list(q)


def e_step_with_gaps(x, prior, theta):
    posteriors = []
    for ratings in x:
        first, second = 1 - prior, prior
        for rater, level in enumerate(ratings):
            if level != -1:
                first *= theta[rater][0][level]
                second *= theta[rater][1][level]
        posteriors.append(second / (first + second))
    return posteriors


def one_coin_m_step(x, q):
    return [sum(p if level else 1 - p for level, p in zip(given, q, strict=True)) / len(q) for given in x.T]


def rank_labels(q):
    upper = sorted(each for each in q if each > 0.5)
    lower = sorted((each for each in q if each <= 0.5), reverse=True)
    label_of = {}
    for side, sign in (upper, 1), (lower, -1):
        position = {each: side.index(each) + side.count(each) / 2 for each in set(side)}
        for each in position:
            label_of[each] = 0.5 + sign * 0.5 * position[each] / position[side[-1]]
    return [label_of[each] for each in q]


def median_counts(x, n_levels, extra):
    tables = [[[extra] * n_levels for _ in range(n_levels)] for _ in x[0]]
    for ratings in x:
        median = sorted(ratings)[len(ratings) // 2]
        for table, level in zip(tables, ratings, strict=True):
            table[median][level] += 1
    return tables


def counted_prior(q):
    return len([each for each in q if each >= 0.5]) / len(q)


def non_extreme(labels):
    return len([label for label in labels if 0.2 <= label < 0.8]) / len(labels)


def to_levels(said, weak):
    level_of = {(0, False): 0, (0, True): 1, (1, True): 2, (1, False): 3}
    levels = [level_of[pair] for pair in zip(said.ravel().tolist(), weak.ravel().tolist(), strict=True)]
    return np.reshape(levels, said.shape).tolist()


def bin_of(values):
    return [int(9 * value) for value in values]


def s_rmse(truth, prediction):
    squares = [(int(9 * a) - int(9 * b)) ** 2 for a, b in zip(truth, prediction, strict=True)]
    return (sum(squares) / len(squares)) ** 0.5


def best_constant(truth, error):
    return min((hundredths / 100 for hundredths in range(101)), key=lambda guess: error(truth, guess))


def neighbour_guess(row, train_rows, train_labels, k):
    pairs = sorted(zip(train_rows, train_labels, strict=True), key=lambda pair: abs(pair[0] - row))
    return sum(label for _, label in pairs[:k]) / k


def shrink(prediction, keep):
    return [keep * each + (1 - keep) / 2 for each in prediction]


def closed_s_mae(truth, prediction, count):
    def closed_bin(value):
        return count - 1 if value == 1 else int(count * value)

    return sum(abs(closed_bin(a) - closed_bin(b)) for a, b in zip(truth, prediction, strict=True)) / len(truth)


def macro_f1(truth, prediction):
    pairs, both = list(zip(truth, prediction, strict=True)), [*truth, *prediction]
    return sum(2 * pairs.count((letter, letter)) / both.count(letter) for letter in set(both)) / len(set(both))


def welch_t(a, b):
    from statistics import mean, variance

    a, b = a.tolist(), b.tolist()
    return (mean(a) - mean(b)) / (variance(a) / len(a) + variance(b) / len(b)) ** 0.5


def paired(differences):
    n = len(differences)
    mean = sum(differences) / n
    variance = sum((each - mean) ** 2 for each in differences) / (n - 1)
    return p_from_t(mean / math.sqrt(variance / n), n - 1)


def bootstrap_interval(values, draws):
    from statistics import quantiles

    cuts = quantiles([sum(values[row].tolist()) / len(row) for row in draws], n=40, method="inclusive")
    return [cuts[0], cuts[-1]]


def false_alarm_rate(p_values, level):
    return len([p for p in p_values if p < level]) / len(p_values)


def paired_interval(differences):
    n = len(differences)
    mean = sum(differences) / n
    margin = scipy.stats.t.ppf(0.975, n - 1) * math.sqrt(sum((each - mean) ** 2 for each in differences) / (n - 1) / n)
    return [mean - margin, mean + margin]


def exact_p(only_a, only_b):
    n = only_a + only_b
    as_uneven = [heads for heads in range(n + 1) if abs(2 * heads - n) >= abs(only_a - only_b)]
    return sum(math.comb(n, heads) for heads in as_uneven) / 2**n


def holm(p):
    corrected, highest = [0] * len(p), 0
    for place, at in enumerate(sorted(range(len(p)), key=lambda at: p[at])):
        highest = max(highest, (len(p) - place) * p[at])
        corrected[at] = min(highest, 1)
    return corrected


def posts_needed(discordant, lead):
    for posts in range(200, 100_000, 200):
        if stats.power(posts, discordant, lead) >= 0.8:
            return posts
