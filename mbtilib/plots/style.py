"""The figures' sizes and look. They fill in what the user has not set, and only while a figure is drawn."""

import warnings
from pathlib import Path
from typing import Any

import matplotlib as mpl
import matplotlib.style

from mbtilib.venues import DEFAULT, VENUES

COLUMN, PAGE = VENUES[DEFAULT]
WIDE = (COLUMN + PAGE) / 2  # a figure that is wider than this was drawn for the whole page
HOUSE: Any = mpl.rc_params_from_file(Path(__file__).with_name("house.mplstyle"), use_default_template=False)


def house_settings() -> dict[Any, Any]:
    """Those that neither a matplotlibrc nor the running program has set. After `use_style` there are none."""
    if _has_notebook_style():
        return {}
    in_file = mpl.rc_params_from_file(mpl.matplotlib_fname(), use_default_template=False)
    default: Any = mpl.rcParamsDefault
    settings = {}
    for name, value in HOUSE.items():
        is_set = name in in_file or mpl.rcParams[name] != default[name]
        if not is_set:
            settings[name] = value
    return settings


def use_style(style: str = "") -> None:
    """For a whole notebook, whose own cells draw too: the house look, under a matplotlibrc, under `style`."""
    if _has_notebook_style():  # an earlier run in this kernel may have had another
        mpl.rc_file_defaults()
    mpl.rcParams.update(house_settings())
    matplotlib.style.use(style or {})
    mpl.rcParams["svg.hashsalt"] = HOUSE["svg.hashsalt"]  # which some styles reset
    # Seaborn's grids replace our layout with their own, which is as it should be.
    warnings.filterwarnings("ignore", "The figure layout has changed to tight")
    # A user's `$` stays text, unless the style writes the ticks' numbers as formulas.
    mpl.rcParams["text.parse_math"] = mpl.rcParams["axes.formatter.use_mathtext"]


def _has_notebook_style() -> bool:
    """Whether `use_style` has been called. It is known by the salt that it leaves in the settings."""
    return mpl.rcParams["svg.hashsalt"] == HOUSE["svg.hashsalt"]
