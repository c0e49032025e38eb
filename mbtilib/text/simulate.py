"""A simulated corpus in the release's shape. Its users do not exist, and its text is assembled from stock phrases."""

import tomllib
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from mbtilib.labels.methods import paper_em
from mbtilib.labels.panels import one_panel
from mbtilib.labels.simulate import graded_ratings, ratings_table
from mbtilib.traits import DIMENSIONS

USERS = 120
_PHRASES = tomllib.loads(Path(__file__).with_name("phrases.toml").read_text(encoding="utf-8"))


def example_corpus() -> list[dict[str, Any]]:
    """Records with ratings, labels and posts that follow four latent traits, and some planted leakage and noise."""
    rng = np.random.default_rng(0)
    latent = rng.normal(size=(USERS, len(DIMENSIONS)))
    slopes = np.array([2.5, 2.0, 1.6])
    cuts = np.array([[-1.1, 0, 1.2], [-0.8, 0.1, 0.9], [-1.5, -0.2, 1.6]])
    records: list[dict] = [{"id": f"sim{n + 1:03}", "source": f"simulated-{'abc'[n % 3]}"} for n in range(USERS)]
    for trait, values in zip(DIMENSIONS.values(), latent.T, strict=True):
        codes = graded_ratings(values, slopes, cuts, rng)
        labels = paper_em(one_panel(ratings_table(codes, trait.levels).assign(trait=trait.name))).table
        for record, given, soft, hard in zip(records, codes, labels["soft_label"], labels["hard_label"], strict=True):
            ratings = {f"R{at + 1}": trait.levels[code] for at, code in enumerate(given)}
            record.setdefault("annotation", {})[trait.name] = ratings
            record.setdefault("softlabels", {})[trait.name] = round(soft, 6)
            record.setdefault("hardlabels", {})[trait.name] = hard
    for record, values in zip(records, latent, strict=True):
        record["posts"] = [_post(values, rng) for _ in range(rng.integers(6, 18))]
        kind = "".join(record["hardlabels"].values())
        for line in _PHRASES["planted"]:
            chance = 0.6 if "{" in line else 0.15  # the lines that name the user's type are the commonest
            if rng.random() < chance:
                record["posts"].append(line.format(type=kind))
    return records


def _post(latent: np.ndarray, rng: np.random.Generator) -> str:
    """Three sentences. Each is filler, or shows the pole that this post has drawn on one of the dimensions."""
    pools = []
    for dimension, value in zip(DIMENSIONS.values(), latent, strict=True):
        pole = dimension.second if rng.random() < expit(value) else dimension.first
        pools.append(_PHRASES["poles"][pole])
    pools.append(_PHRASES["filler"])
    sentences = []
    for _ in range(3):
        pool = pools[rng.integers(len(pools))]
        phrase = str(rng.choice(pool))
        stop = "" if phrase[-1] in "!?" else "."
        sentences.append(phrase[0].upper() + phrase[1:] + stop)
    return " ".join(sentences)
