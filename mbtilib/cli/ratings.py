"""The commands that take a table of ratings."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import mbtilib
from mbtilib.cli import options
from mbtilib.cli.terminal import check_tables, note, save, save_or_print, show, show_and_save
from mbtilib.sources.ownership import check_csv_outputs


@options.shared(options.of_ratings)
def agreement(
    ratings: options.Ratings,
    by: options.By = None,
    min_accuracy: Annotated[float, Option(help="The gate's mark for each rater's accuracy.")] = 0.8,
    min_kappa: Annotated[float, Option(help="The gate's mark for kappa.")] = 0.45,
    recheck: Annotated[int | None, Option(help="List this many disputed items for each trait.")] = None,
    out: Annotated[Path | None, Option(help="A folder to write every table to, as CSV.")] = None,
    full: Annotated[bool, Option("--full", help="Print every table.")] = False,
    **columns: Any,
) -> None:
    """Alpha and reliability, how many raters you need, the raters who are out of step, and the disputed items."""
    from mbtilib.cli.agreement_tables import brief

    if recheck is not None:
        columns["recheck"] = recheck
    result = mbtilib.agreement(ratings, min_accuracy=min_accuracy, min_kappa=min_kappa, by=by, **columns)
    check_tables(vars(result), out, ratings)
    if full:
        show_and_save(vars(result), out)
        return
    for name, table in vars(result).items():
        save(table, out and out / f"{name}.csv")
    for title, table in brief(result):
        show(title, table, digits=2)
    if recheck:
        show("The most disputed items", result.recheck, most=len(result.recheck))
    note("--full prints every table, with intervals, the reasons for the gate, and the most disputed items.")


@options.shared(options.of_ratings)
def softlabels(
    ratings: options.Ratings,
    method: Annotated[str, Option(help="vote, graded, dawid-skene or paper.")] = "vote",
    tol: Annotated[float | None, Option(help="The stopping tolerance, if not the method's own.")] = None,
    max_iter: Annotated[int | None, Option(help="The most iterations, if not the method's own.")] = None,
    out: options.OutCsv = None,
    **columns: Any,
) -> None:
    """Turn ratings into a soft label for each item: 0 for the lowest level or first letter, 1 for the highest."""
    check_csv_outputs([out], ratings)
    table = mbtilib.softlabels(ratings, method=method, tol=tol, max_iter=max_iter, **columns)
    note(table.attrs["report"])
    save_or_print(table, out)
