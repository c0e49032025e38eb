"""The baselines' models: ridge regression on several views of the text, and a stack of them.

A view's features are computed for each user alone. Everything that looks across users (vocabulary, IDF, scaling,
the penalty, the stack's weights) is a step of a pipeline or a function that is handed the training part only.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self, TypeAlias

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
REMEMBERED_USERS = 500  # a larger corpus's inner products would take too much memory to keep
_HASHED = {"n_features": 2**20, "norm": None, "alternate_sign": False, "dtype": np.float32}
# A type counts inside a word too, such as a user name, since character n-grams would find it there.
_TYPE = re.compile(r"[ei][sn][tf][jp]", re.IGNORECASE)
Features: TypeAlias = np.ndarray | sparse.csr_matrix  # users by features


@dataclass(frozen=True, eq=False)
class View:
    """One kind of features, and the steps that prepare them once they are fitted to a training part."""

    values: Features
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


def masked(corpus: Corpus) -> Corpus:
    """The corpus with one mark in place of every four-letter type, so that no model can read a label off the text."""
    return corpus.with_posts([[_TYPE.sub("TYPE", post) for post in posts] for posts in corpus.users["posts"]])


@counting.remembered
def text_views(corpus: Corpus) -> Mapping[str, View]:
    corpus = masked(corpus)
    texts = corpus.texts.tolist()
    tfidf = [Shared(), TfidfTransformer(sublinear_tf=True)]
    words = HashingVectorizer(token_pattern=r"\w+(?:['’]\w+)*|[^\w\s]", ngram_range=(1, 2), **_HASHED).transform(texts)
    # Character n-grams stay within a token, so each distinct token is cut up once.
    tokens = CountVectorizer(analyzer=lambda text: text.split() or ["-"], dtype=np.float32)
    counts = tokens.fit_transform(texts)
    pieces = HashingVectorizer(analyzer="char_wb", ngram_range=(2, 5), lowercase=False, **_HASHED)
    characters = (counts @ pieces.transform(sorted(tokens.vocabulary_))).sorted_indices()
    style = np.sqrt(counting.style(corpus))
    signs = np.column_stack([counting.guide_signs(list(style), *each.poles) for each in DIMENSIONS.values()])
    return {
        "tfidf-words": View(words, tfidf),
        "tfidf-chars": View(characters, tfidf),
        "style": View(style.to_numpy(), [StandardScaler()]),
        "guide": View(style.to_numpy(), [StandardScaler(), FunctionTransformer(lambda z: z @ signs), StandardScaler()]),
    }


def embedding_views(corpus: Corpus, model: str) -> dict[str, View]:
    """The embeddings, and their position between the rating guide's sketches of each dimension's two poles."""
    vectors = pretrained.embeddings(masked(corpus).users["posts"].tolist(), model)
    poles = [pole for each in DIMENSIONS.values() for pole in each.poles]
    sketches = pretrained.embeddings([counting.STYLE["guide"][pole]["sketch"] for pole in poles], model)
    leaning = vectors @ (sketches[1::2] - sketches[::2]).T
    return {"embeddings": View(vectors, [StandardScaler()]), "sketches": View(leaning, [StandardScaler()])}


def ridge(view: View, train: np.ndarray, labels: np.ndarray, new: np.ndarray | View) -> Fitted:
    """Fit on the rows `train`, with each trait's penalty chosen by leave-one-out, and predict `new`.

    `new` is other rows of this view, or the same view of another corpus.
    """
    if len(train) <= TUNING_USERS:
        gram, crossed = inner_products(view, train, new)
        fitted, _ = _tuned_ridge(gram, crossed, labels)
        return fitted
    sample = view.values[train[:TUNING_USERS]]
    gram, crossed = _inner_products(view, sample, sample[:0])
    tuned, penalties = _tuned_ridge(gram, crossed, labels[:TUNING_USERS])
    model = make_pipeline(*map(clone, view.steps), Ridge(penalties, solver="lsqr")).fit(view.values[train], labels)
    features = new.values if isinstance(new, View) else view.values[new]
    return Fitted(tuned.held_out, model.predict(features).reshape(-1, labels.shape[1]))


def _tuned_ridge(gram: np.ndarray, crossed: np.ndarray, labels: np.ndarray) -> tuple[Fitted, np.ndarray]:
    """Ridge regression with an intercept, from `inner_products`, and the penalty that it chose for each trait.

    This is the arithmetic of scikit-learn's `RidgeCV`, which cannot be handed inner products. With G the inverse of
    (centred gram + penalty I) and n users, a user's leave-one-out error is (G y)_i / (G_ii - 1 / (n penalty)).
    """
    n, traits = labels.shape
    means = gram.mean(axis=0)
    gram = _centred(gram, means)
    crossed = _centred(crossed, means)
    centred = labels - labels.mean(axis=0)
    eigenvalues, vectors = np.linalg.eigh(gram)
    inverses = 1 / (eigenvalues + PENALTIES[:, None])
    weights = vectors @ (inverses[:, :, None] * (vectors.T @ centred))  # penalties by users by traits
    divisors = inverses @ (vectors**2).T - 1 / (n * PENALTIES[:, None])  # penalties by users
    errors = weights / divisors[:, :, None]
    best = (errors**2).mean(axis=1).argmin(axis=0)
    weights = weights[best, :, np.arange(traits)].T  # users by traits, each at its own best penalty
    errors = errors[best, :, np.arange(traits)].T
    # Leaving a user out moves the mean away from their label. That is no property of the view, so it is taken off.
    held_out = labels - errors - (labels.sum(axis=0) - labels) / (n - 1)
    return Fitted(held_out, crossed @ weights + labels.mean(axis=0)), PENALTIES[best]


def _centred(products: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Inner products as if the training mean had been taken off the features. `means` are the gram matrix's."""
    return products - means - products.mean(axis=1, keepdims=True) + means.mean()


def inner_products(view: View, train: np.ndarray, new: np.ndarray | View) -> tuple[np.ndarray, np.ndarray]:
    """The prepared features' inner products: among the rows `train`, and of `new` (as for `ridge`) with those.

    They are most of a fit's work and depend on no label, so those of a small corpus are kept for the next fit.
    """
    if isinstance(new, View):
        return _inner_products(view, view.values[train], new.values)
    if view.values.shape[0] > REMEMBERED_USERS:
        return _inner_products(view, view.values[train], view.values[new])
    rows, order = np.unique(train, return_inverse=True)
    gram, crossed = _remembered_products(view, tuple(rows), tuple(new))
    return gram[np.ix_(order, order)], crossed[:, order]


@lru_cache(maxsize=64)
def _remembered_products(view: View, train: tuple[int, ...], new: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
    return _inner_products(view, view.values[list(train)], view.values[list(new)])


def _inner_products(view: View, training: Features, new: Features) -> tuple[np.ndarray, np.ndarray]:
    steps = make_pipeline(*map(clone, view.steps))
    training = steps.fit_transform(training)
    new = steps.transform(new) if new.shape[0] else training[:0]
    if isinstance(training, np.ndarray):
        return training @ training.T, new @ training.T
    # Sparse products are slow for the terms that many users have, so those are multiplied as dense columns.
    is_common = np.bincount(training.indices, minlength=training.shape[1]) > training.shape[0] / 8
    common, rare = training[:, is_common].toarray(), training[:, ~is_common]
    transposed = rare.T.tocsr()
    return (
        common @ common.T + (rare @ transposed).toarray(),
        new[:, is_common].toarray() @ common.T + (new[:, ~is_common] @ transposed).toarray(),
    )


def stack(fits: Sequence[Fitted], labels: np.ndarray) -> Fitted:
    """A non-negative blend. The traits share its weights, which gives each weight several times the data."""
    held_out = np.stack([fit.held_out for fit in fits], axis=2)
    new = np.stack([fit.new for fit in fits], axis=2)
    # A view with no features leaves only rounding error, which a huge weight would turn into predictions.
    held_out = np.where(np.abs(held_out).max(axis=(0, 1)) > 1e-9, held_out, 0)
    weights, _ = nnls(held_out.reshape(-1, len(fits)), labels[:TUNING_USERS].ravel())
    return Fitted(held_out @ weights, new @ weights)


def across_traits(fit: Fitted, labels: np.ndarray) -> Fitted:
    """Correct each trait's prediction by the predictions of all the traits, as far as leave-one-out bears it out."""
    model = RidgeCV(PENALTIES * 10, alpha_per_target=True).fit(fit.held_out, labels[:TUNING_USERS] - fit.held_out)

    def corrected(predictions: np.ndarray) -> np.ndarray:
        return predictions + model.predict(predictions).reshape(predictions.shape)

    return Fitted(corrected(fit.held_out), corrected(fit.new))
