"""A user's table, or one of mbtilib's results, as LaTeX."""

import re
from collections.abc import Sequence

import pandas as pd

from mbtilib import venues
from mbtilib.caller import option
from mbtilib.display import RESULT_COLUMNS
from mbtilib.errors import InputError
from mbtilib.labels.agreement import Agreement
from mbtilib.scoring.score import Scores
from mbtilib.typeset.cells import as_cells
from mbtilib.typeset.latex import table_floats

_USERS_NAMES = ("system", "a", "b", "trait")  # in a user's results these are their own, even one called `style`


def to_latex(
    table: pd.DataFrame | pd.Series | Scores | Agreement,
    *,
    caption: str = "",
    label: str = "",
    venue: str | Sequence[float] = venues.DEFAULT,
    digits: int = 3,
) -> str:
    r"""Write a table as a LaTeX float that fits a venue's page. The document needs only the package `booktabs`.

    A narrow table takes one column (`table`), and a wide one the page (`table*`). Its type is 9, 8 or 7 pt. If it is
    still too wide, its text is wrapped. A table that is too wide even then, or too long, continues in further floats.

    A column `X` can have companion columns, which are printed inside its cells. `X: SD` follows the value after a ±,
    `X: mark` holds a sign such as an arrow, `X: emphasis` says "bold" or "underline", and `X: footnote` holds a
    sentence that is printed under the table.

    Parameters
    ----------
    table : DataFrame, Series, or the result of `score` or `agreement`
        The table. Its index is printed, unless that is only unnamed row numbers, and a MultiIndex of columns gives
        grouped headings. Names and headings are printed as given, but for those that mbtilib gives in its own results,
        which are put into words.
        The result of `score` gives its leaderboard, and that of `agreement` its coefficients.
    caption : str, optional
        The caption, as plain text. Like the cells, it is escaped, so `%` and `_` are printed as they are.
    label : str, optional
        The key by which `\ref` finds the table, such as "tab:scores".
    venue : {"acl", "ieee", "neurips"} or pair of float, default "acl"
        The venue, or the widths of its column and of its page in inches.
    digits : int, default 3
        The most decimals to print. A column whose numbers have fewer gets fewer, and a p-value is never rounded to 0.

    Returns
    -------
    str
        The LaTeX, to paste into a paper or to save for `\input`.

    Raises
    ------
    InputError
        If `table` is not a table or has no columns, if LaTeX could not use the label, or if the venue is unknown or
        is `slides`, which is for figures.

    See Also
    --------
    mbtilib.plots.save : Save a figure at a venue's size.

    Examples
    --------
    >>> table = pd.DataFrame({"F1": [0.61, 0.5]}, index=["LSA+SVR", "my_baseline"])
    >>> print(mbtilib.to_latex(table, caption="Scores on 10% of the users.", label="tab:f1", venue="acl"))
    \begin{table}[tp]
    \centering
    \caption{Scores on 10\% of the users.}
    \label{tab:f1}
    \medskip\fontsize{9}{11}\selectfont\setlength{\tabcolsep}{6pt}
    \begin{tabular}{@{}lr@{}}
    \toprule
     & F1 \\
    \midrule
    LSA+SVR & 0.61 \\
    my\_baseline & 0.50 \\
    \bottomrule
    \end{tabular}
    \end{table}
    <BLANKLINE>
    """
    table = _as_dataframe(table)
    if not re.fullmatch(r"[\w:./+ -]*", label or "", re.ASCII):
        raise InputError(f"{option('label')} cannot be {label!r}. Use letters, digits and the signs : . / + - _ only.")
    if not isinstance(digits, int) or digits < 0:
        raise InputError(f"{option('digits')} cannot be {digits!r}. Give a whole number, from 0 up.")
    widths = venues.widths(venue)
    if widths.is_slides:
        raise InputError(
            f"{option('venue', 'slides')} is for figures, since a table set for a page cannot be read from a slide. "
            f"Plot the table, or keep a few rows and give {option('venue', tuple(widths))} for a Beamer frame."
        )

    table = _with_index_as_columns(table)
    ours = RESULT_COLUMNS & set(table) if _is_result(table) else set()
    for name in ("sd", "note"):
        if name in ours and not table[name].any():
            table = table.drop(columns=name)
    shown = as_cells(table, digits, ours, as_given=_USERS_NAMES)
    return table_floats(shown, str(caption or ""), label or "", widths)


def _as_dataframe(table: object) -> pd.DataFrame:
    if isinstance(table, Scores):
        return table.leaderboard()
    if isinstance(table, Agreement):
        return table.coefficients
    if isinstance(table, pd.Series):
        return table.to_frame("" if table.name is None else table.name)
    if isinstance(table, pd.DataFrame) and not table.columns.empty:
        return table
    raise InputError(f"{option('table')} must be a DataFrame with columns, or the result of score or agreement.")


def _with_index_as_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The table with its index in its first columns, unless the index is only unnamed row numbers."""
    if pd.api.types.is_integer_dtype(table.index) and not any(table.index.names):
        return table
    names = [name or "" for name in table.index.names]
    return table.reset_index(names=names, col_level=-1, allow_duplicates=True)


def _is_result(table: pd.DataFrame) -> bool:
    """Whether this is a leaderboard, or has the headings of a table from `score`, `compare` or `agreement`."""
    if "metric" in table.attrs:  # `Scores.leaderboard` sets it
        return True
    headings = set(table)
    names_its_rows = "system" in headings or "trait" in headings
    has_interval_or_gate = "low" in headings or "gate" in headings
    return names_its_rows and has_interval_or_gate
