"""Plausible wrong answers to the exercises of lesson 5, by the id of the solution cell."""

MISTAKES = {
    "bin-of": [
        """def bin_of(values):
    return np.minimum(np.floor(9 * values), 8)
""",
        """def bin_of(values):
    return np.round(8 * values)
""",
    ],
    "s-rmse": [
        """def s_rmse(truth, prediction):
    errors = metrics.to_bins(prediction) - metrics.to_bins(truth)
    return np.mean(np.abs(errors))
""",
        """def s_rmse(truth, prediction):
    errors = metrics.to_bins(np.abs(prediction - truth))
    return np.sqrt(np.mean(errors**2))
""",
    ],
    "best-constant": [
        """def best_constant(truth, error):
    guesses = np.linspace(0, 1, 101)
    return guesses[np.argmin([metrics.mae(truth, guess) for guess in guesses])]
""",
        """def best_constant(truth, error):
    return np.mean(truth)
""",
    ],
    "neighbour-guess": [
        """def neighbour_guess(row, train_rows, train_labels, k):
    nearest = np.argsort(train_rows - row, kind="stable")[:k]
    return train_labels[nearest].mean()
""",
        """def neighbour_guess(row, train_rows, train_labels, k):
    nearest = np.argsort(np.abs(train_rows - row), kind="stable")[:4]
    return train_labels[nearest].mean()
""",
    ],
    "shrink": [
        # Pulls towards the mean.
        """def shrink(prediction, keep):
    return prediction.mean() + keep * (prediction - prediction.mean())
""",
        """def shrink(prediction, keep):
    return 0.5 + (1 - keep) * (prediction - 0.5)
""",
    ],
    "closed-s-mae": [
        """def closed_s_mae(truth, prediction, count):
    true, said = (np.minimum(np.floor(count * values), 8) for values in (truth, prediction))
    return np.abs(true - said).mean()
""",
    ],
    "macro-f1": [
        """def macro_f1(truth, prediction):
    scores = []
    for letter in np.unique(truth):
        is_true, is_said = truth == letter, prediction == letter
        scores.append(2 * np.sum(is_true & is_said) / (is_true.sum() + is_said.sum()))
    return np.mean(scores)
""",
    ],
}
