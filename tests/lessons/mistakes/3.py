"""Plausible wrong answers to the exercises of lesson 3, by the id of the solution cell."""

MISTAKES = {
    "e-step": [
        # Divides by the total over all users, which is right for a single user.
        """def e_step(x, prior, theta):
    chances = joint(x, prior, theta)
    return chances[:, 1] / chances.sum()
""",
        # Gives the posterior of the other pole.
        """def e_step(x, prior, theta):
    chances = joint(x, prior, theta)
    return chances[:, 0] / chances.sum(axis=1)
""",
    ],
    "m-step": [
        # Works for two levels only.
        """def m_step(x, q, n_levels):
    return np.array([[[1 - w @ given / w.sum(), w @ given / w.sum()] for w in (1 - q, q)] for given in x.T])
""",
        # Divides both poles' counts by the weight of pole 1.
        """def m_step(x, q, n_levels):
    return np.array([[np.bincount(given, w, n_levels) / q.sum() for w in (1 - q, q)] for given in x.T])
""",
        # Drops the levels that a rater never gave.
        """def m_step(x, q, n_levels):
    return np.array([[np.bincount(given, w) / w.sum() for w in (1 - q, q)] for given in x.T])
""",
    ],
    "log-likelihood": [
        # Adds the users' probabilities before taking the logarithm.
        """def log_likelihood(x, prior, theta):
    return np.log(joint(x, prior, theta).sum())
""",
        # Averages over the users.
        """def log_likelihood(x, prior, theta):
    return np.log(joint(x, prior, theta).sum(axis=1)).mean()
""",
    ],
    "em-loop": [
        # Gives up after a hundred iterations.
        """def em(x, q, n_levels, tol=1e-8):
    for _ in range(100):
        previous, q = q, e_step(x, q.mean(), m_step(x, q, n_levels))
        if np.abs(q - previous).max() < tol:
            break
    return q
""",
        # Compares with the first guess, and not with the last posteriors.
        """def em(x, q, n_levels, tol=1e-8):
    first = q
    for _ in range(1000):
        q = e_step(x, q.mean(), m_step(x, q, n_levels))
        if np.abs(q - first).max() < tol:
            break
    return q
""",
        # Goes by the length of all the moves together.
        """def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        previous, q = q, e_step(x, q.mean(), m_step(x, q, n_levels))
        if np.linalg.norm(q - previous) < tol:
            break
    return q
""",
        # Takes the size of the largest move up, in place of the largest size.
        """def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        previous, q = q, e_step(x, q.mean(), m_step(x, q, n_levels))
        if abs((q - previous).max()) < tol:
            break
    return q
""",
        # Overlooks posteriors that move up.
        """def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        previous, q = q, e_step(x, q.mean(), m_step(x, q, n_levels))
        if (previous - q).max() < tol:
            break
    return q
""",
        # Never updates the prior.
        """def em(x, q, n_levels, tol=1e-8):
    prior = q.mean()
    for _ in range(1000):
        previous, q = q, e_step(x, prior, m_step(x, q, n_levels))
        if np.abs(q - previous).max() < tol:
            break
    return q
""",
        # Overlooks posteriors that move down.
        """def em(x, q, n_levels, tol=1e-8):
    for _ in range(1000):
        previous, q = q, e_step(x, q.mean(), m_step(x, q, n_levels))
        if (q - previous).max() < tol:
            break
    return q
""",
    ],
    "e-step-with-gaps": [
        # Takes a gap for the highest level.
        """def e_step_with_gaps(x, prior, theta):
    return e_step(x, prior, theta)
""",
        # Stops at a user's first gap, and loses the ratings after it.
        """def e_step_with_gaps(x, prior, theta):
    q = []
    for ratings in x:
        chances = np.array([1 - prior, prior])
        for rater, level in enumerate(ratings):
            if level == -1:
                break
            chances = chances * theta[rater][:, level]
        q.append(chances[1] / chances.sum())
    return np.array(q)
""",
    ],
    "one-coin-m-step": [
        # Rounds the posteriors to poles.
        """def one_coin_m_step(x, q):
    return (x == (q > 0.5)[:, None]).mean(axis=0)
""",
    ],
}
