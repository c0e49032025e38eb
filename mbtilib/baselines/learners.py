"""The baselines' models: ridge regression on several views of the text, and a stack of them.

A view's features are computed for each user alone. Everything that looks across users (vocabulary, IDF, scaling,
the penalty, the stack's weights) is a step of a pipeline or a function that is handed the training part only.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.optimize import nnls
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfTransformer
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from mbtilib.sources.corpus import Corpus
from mbtilib.text import counting, pretrained
from mbtilib.traits import DIMENSIONS

PENALTIES = np.logspace(-1, 5, 19)
TUNING_USERS = 1000  # leave-one-out tuning is cubic in users, so a larger training part is tuned on this many
_HASHED = {"n_features": 2**20, "norm": None, "alternate_sign": False, "dtype": np.float32}


class View(NamedTuple):
    values: np.ndarray | sparse.csr_matrix  # users by features
    steps: Sequence[BaseEstimator]


class Fitted(NamedTuple):
    """Standardised predictions: leave-one-out ones for the tuning users, and ordinary ones for the new users."""

    held_out: np.ndarray
    new: np.ndarray


class Shared(TransformerMixin, BaseEstimator):
    """Keeps the terms that at least two training users have."""

    def fit(self, counts: sparse.csr_matrix, _: object = None) -> Self:
        users = np.bincount(counts.indices, minlength=counts.shape[1])
        self.kept_ = np.flatnonzero(users >= min(users.max(), 2))
        return self

    def transform(self, counts: sparse.csr_matrix) -> sparse.csr_matrix:
        return counts[:, self.kept_].astype(float)


@counting.remembered
def text_views(corpus: Corpus) -> Mapping[str, View]:
    texts = corpus.texts.tolist()
    tfidf = [Shared(), TfidfTransformer(sublinear_tf=True)]
    words = HashingVectorizer(token_pattern=r"\w+(?:['’]\w+)*|[^\w\s]", ngram_range=(1, 2), **_HASHED).transform(texts)
    # Character n-grams stay within a token, so each distinct token is cut up once.
    tokens = CountVectorizer(analyzer=lambda text: text.split() or ["-"], dtype=np.float32)
    counts = tokens.fit_transform(texts)
    pieces = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), lowercase=False, **_HASHED)
    style = np.sqrt(counting.style(corpus))
    signs = np.column_stack([counting.guide_signs(list(style), *each.poles) for each in DIMENSIONS.values()])
    return {
        "tfidf-words": View(words, tfidf),
        "tfidf-chars": View((counts @ pieces.transform(sorted(tokens.vocabulary_))).sorted_indices(), tfidf),
        "style": View(style.to_numpy(), [StandardScaler()]),
        "guide": View(style.to_numpy(), [StandardScaler(), FunctionTransformer(lambda z: z @ signs), StandardScaler()]),
    }


def embedding_views(corpus: Corpus, model: str) -> dict[str, View]:
    """The embeddings, and their position between the rating guide's sketches of each dimension's two poles."""
    vectors = pretrained.embeddings(corpus.users["posts"].tolist(), model)
    poles = [pole for each in DIMENSIONS.values() for pole in each.poles]
    sketches = pretrained.embeddings([counting.STYLE["guide"][pole]["sketch"] for pole in poles], model)
    leaning = vectors @ (sketches[1::2] - sketches[::2]).T
    return {"embeddings": View(vectors, [StandardScaler()]), "sketches": View(leaning, [StandardScaler()])}


def ridge(view: View, train: np.ndarray, labels: np.ndarray, new: np.ndarray | sparse.csr_matrix) -> Fitted:
    """Fit on the rows `train`, with each trait's penalty chosen by leave-one-out, and predict the features `new`."""
    sample = view.values[train[:TUNING_USERS]]
    y = labels[:TUNING_USERS]
    search = RidgeCV(PENALTIES, scoring=_closeness, alpha_per_target=True, store_cv_results=True)
    model = make_pipeline(*map(clone, view.steps), search).fit(sample, y)
    penalties = np.atleast_1d(search.alpha_)
    every = search.cv_results_.reshape(*y.shape, len(PENALTIES))
    held_out = every[:, np.arange(y.shape[1]), np.searchsorted(PENALTIES, penalties)]
    if len(train) > TUNING_USERS:
        model = make_pipeline(*map(clone, view.steps), Ridge(penalties, solver="lsqr")).fit(view.values[train], labels)
    # Leaving a user out moves the mean away from their label. That is no property of the view, so it is taken off.
    return Fitted(held_out - (y.sum(axis=0) - y) / (len(y) - 1), model.predict(new).reshape(-1, y.shape[1]))


def stack(fits: Sequence[Fitted], labels: np.ndarray) -> Fitted:
    """A non-negative blend. The traits share its weights, which gives each weight several times the data."""
    held_out, new = (np.stack(part, axis=2) for part in zip(*fits, strict=True))
    # A view with no features leaves only rounding error, which a huge weight would turn into predictions.
    held_out = held_out * (np.abs(held_out).max(axis=(0, 1)) > 1e-9)
    weights, _ = nnls(held_out.reshape(-1, len(fits)), labels[:TUNING_USERS].ravel())
    return Fitted(held_out @ weights, new @ weights)


def across_traits(fit: Fitted, labels: np.ndarray) -> Fitted:
    """Correct each trait's prediction by the predictions of all the traits, as far as leave-one-out bears it out."""
    model = RidgeCV(PENALTIES * 10, alpha_per_target=True).fit(fit.held_out, labels[:TUNING_USERS] - fit.held_out)
    return Fitted(*(part + model.predict(part).reshape(part.shape) for part in fit))


def _closeness(estimator: BaseEstimator, values: np.ndarray, labels: np.ndarray) -> float:
    """Negative squared error. With a scorer, `RidgeCV` keeps its leave-one-out predictions."""
    return -float(((estimator.predict(values) - labels) ** 2).mean())
