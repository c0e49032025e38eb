"""What a prompted model is called in a predictions table, which has one column for the name."""

import pandas as pd

from mbtilib.llm.prompts import METHODS

_HARD = " (hard)"


def system_name(model: str, method: str, labels: str, constrain: bool = False) -> str:
    """Constrained answers depart from the paper. The mark goes with the model, so that every table shows it."""
    return f"{model}{' (constrained)' * constrain} {method}{_HARD if labels == 'hard' else ''}"


def model_and_method(systems: pd.Series) -> pd.DataFrame:
    """For systems that come from a file. A name that ends in no prompting method is a model with the method `other`."""

    def parts(name: str) -> tuple[str, str]:
        model, _, method = name.removesuffix(_HARD).rpartition(" ")
        return (model, method) if model and method.removesuffix("+calibrated") in METHODS else (name, "other")

    known = {name: parts(name) for name in systems.unique()}
    return pd.DataFrame([known[name] for name in systems], systems.index, ["model", "method"])
