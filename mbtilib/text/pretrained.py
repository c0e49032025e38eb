"""Pretrained models, from the Hugging Face hub or a folder. They need the optional `ml` extra."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

import numpy as np

from mbtilib.caller import progress
from mbtilib.errors import InputError
from mbtilib.sources import release
from mbtilib.sources.output import replacing

NER_MODEL = "dslim/bert-base-NER"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
WINDOW = 256  # tokens
BATCH = 32  # windows


def named_entities(texts: list[str]) -> Iterator[list[tuple[int, int, str]]]:
    """Each text's entities as start, end and kind. Long texts are read in overlapping windows."""
    name = os.environ.get("MBTILIB_NER_MODEL", NER_MODEL)
    with _loading(name):
        from transformers import pipeline

        tagger = pipeline("token-classification", name, aggregation_strategy="first", stride=64)
    for text in progress(texts, "Finding names in posts", always=True):
        yield [(int(each["start"]), int(each["end"]), each["entity_group"]) for each in tagger(text)]


def embeddings(users: list[list[str]], name: str = EMBEDDING_MODEL) -> np.ndarray:
    """The mean of the unit vectors of each user's posts. It is cached by the model's name and the text."""
    digest = hashlib.sha256(json.dumps([name, users]).encode()).hexdigest()
    path = release.cache() / "embeddings" / f"{digest}.npy"
    with suppress(OSError, ValueError, EOFError):  # not cached yet, or damaged
        return np.load(path)
    with _loading(name):
        import torch
        from transformers import AutoModel, AutoTokenizer

        tokenizer = AutoTokenizer.from_pretrained(name)
        model = AutoModel.from_pretrained(name)
    pieces = []  # the ids of a window's tokens, and its user's position. A long post takes several windows
    for at, posts in enumerate(users):
        windows = tokenizer(posts or [""], truncation=True, max_length=WINDOW, return_overflowing_tokens=True)
        pieces += [(ids, at) for ids in windows["input_ids"]]
    pieces.sort(key=lambda piece: len(piece[0]))
    sums = np.zeros((len(users), model.config.hidden_size))
    for start in progress(range(0, len(pieces), BATCH), "Embedding batches of posts", always=True):
        ids, owners = zip(*pieces[start : start + BATCH], strict=True)
        batch = tokenizer.pad({"input_ids": list(ids)}, return_tensors="pt")
        with torch.inference_mode():
            vectors = (model(**batch).last_hidden_state * batch["attention_mask"][..., None]).sum(dim=1)
        np.add.at(sums, list(owners), torch.nn.functional.normalize(vectors.float()).numpy())
    means = sums / np.bincount([at for _, at in pieces])[:, None]
    with replacing(path, release.CACHE_SETTING) as scratch:
        np.save(scratch, means)
    return means


@contextmanager
def _loading(name: str) -> Iterator[None]:
    if not (find_spec("torch") and find_spec("transformers")):
        raise InputError(f'{name} needs the optional extra. In the project, run `make ml` or `pip install ".[ml]"`.')
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"Could not load the model {name}: {str(error).splitlines()[0]}") from None
