"""The import paths of the notebooks that earlier releases handed out. Nothing else should use them."""

import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

# Each old module, and where its names now live.
_HOMES = {
    "labels.compare": ["study.soft_labels"],
    "labels.describe": ["study.soft_labels"],
    "plots.labels": ["plots.ratings"],
    "plots.protocol": ["plots"],
    "plots.scores": ["plots"],
    "plots.text": ["plots"],
    "scoring.associations": ["text.features"],
    "scoring.benchmark": ["study.models", "study.soft_labels"],
    "scoring.distributions": ["study.models"],
    "scoring.experiments": ["study.protocol", "stats"],
    "scoring.leaderboard": ["study.protocol"],
    "scoring.leakage": ["study.quality"],
    "scoring.learners": ["baselines.learners"],
    "scoring.metrics": ["metrics"],
    "scoring.significance": ["stats"],
    "scoring.stress": ["scoring.conditions", "study.dreaddit"],
}


class _Importer:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        known = name.startswith("mbtilib.") and name.removeprefix("mbtilib.") in _HOMES
        return ModuleSpec(name, self) if known else None  # type: ignore[arg-type]

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("mbtilib.")
        for home in _HOMES[old]:
            names = vars(import_module(f"mbtilib.{home}"))
            vars(module).update({name: value for name, value in names.items() if not name.startswith("_")})
        vars(module).update(_changed().get(old, {}))


def install() -> None:
    sys.meta_path.append(_Importer())


@cache
def _changed() -> dict[str, dict[str, Any]]:
    """The names whose arguments or results have changed since, in their old form."""
    import numpy as np
    import pandas as pd

    from mbtilib import metrics, plots, stats
    from mbtilib.sources.partitions import to_table
    from mbtilib.study import dreaddit, protocol, quality, soft_labels

    def returning(kind: Callable, function: Callable) -> Callable:
        return lambda *arguments, **options: kind(function(*arguments, **options))

    def after_a_panel(function: Callable) -> Callable:
        return lambda panel, fit, **options: function(fit, **options)

    def soft_metrics(bins: metrics.Bins = "release") -> dict[str, Callable]:
        segmented = [partial(metrics.s_rmse, bins=bins), partial(metrics.s_mae, bins=bins)]
        functions: list[Callable] = [*segmented, metrics.rmse, metrics.mae]
        return {name: returning(np.float64, each) for name, each in zip(metrics.SOFT_METRICS, functions, strict=True)}

    def mapping(patterns: pd.DataFrame, groups: pd.DataFrame, ax: Any = None) -> Any:
        return plots.mapping(pd.concat([patterns.assign(panel="a"), groups.assign(panel="b")]), ax)

    def against_baseline(scores: pd.DataFrame, constant: pd.DataFrame, ax: Any = None) -> Any:
        marks = constant.rename(columns={"value": "constant", "low": "constant_low", "high": "constant_high"})
        return plots.against_constant(scores.merge(marks, on=["trait", "metric"]), ax)

    def stress(summary: pd.DataFrame, rounds: pd.DataFrame, ax: Any = None) -> Any:
        return plots.stress(pd.concat([summary, rounds.melt(["condition", "round"], var_name="metric")]), ax)

    def differences(table: pd.DataFrame, rows: str, by: str, hue: str | None, unit: str, ax: Any = None) -> Any:
        return plots.differences(table, ax, rows=rows, by=by, hue=hue, unit=unit)

    def leaderboard(board: pd.DataFrame, metric: str, reported: tuple[str, float] | None = None, ax: Any = None) -> Any:
        return plots.leaderboard(board, ax, metric=metric, reported=reported)

    def paired_t(differences: Any, test: str = "paired t", *, inflation: float = 1) -> dict:
        return dict(stats.paired_t(differences, name=test, inflation=inflation))

    numbers = ("rmse", "mae", *metrics.HARD_METRICS)
    return {
        "labels.describe": {
            "against_chance": after_a_panel(soft_labels.against_chance),
            "cases": after_a_panel(soft_labels.cases),
            "early_and_converged": after_a_panel(soft_labels.convergence),
            "label_shifts": lambda rating_patterns, panels: quality.label_shifts(rating_patterns),
            "pattern_labels": after_a_panel(soft_labels.pattern_labels),
        },
        "plots.labels": {"mapping": mapping, "shifts": plots.label_shifts},
        "plots.protocol": {"leaderboard": leaderboard},
        "plots.scores": {
            "against_baseline": against_baseline,
            "differences": differences,
            "overall": lambda table, constant, ax=None: plots.overall(table.assign(constant=constant), ax),
            "stress": stress,
        },
        "scoring.experiments": {"false_alarms": lambda tests, **more: protocol.false_alarms(to_table(tests), **more)},
        "scoring.metrics": {name: returning(np.float64, getattr(metrics, name)) for name in numbers}
        | {"INVALID": -1.0, "soft_metrics": soft_metrics},
        "scoring.significance": {
            "binomial": returning(dict, stats.binomial),
            "paired_t": paired_t,
            "welch": returning(dict, stats.welch),
        },
        "scoring.stress": {"compare": dreaddit.gaps},
    }
