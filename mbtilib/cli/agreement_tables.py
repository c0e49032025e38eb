"""What `mbtilib agreement` prints by default: as much of the result as fits on a screen."""

from collections.abc import Iterator

import pandas as pd

from mbtilib.labels.agreement import Agreement

MOST_RATERS = 5


def brief(result: Agreement) -> Iterator[tuple[str, pd.DataFrame]]:
    """Titles and tables."""
    summary = result.summary
    table = summary.loc[:, :"raters"].round({"raters": 1})
    table["alpha"] = _with_interval(summary, "alpha")
    title = "Agreement (Krippendorff's alpha), with 95% intervals"
    if "icc" in set(result.coefficients["statistic"]):
        title = "Alpha, the reliability of one rater and of their mean, and the raters needed for 0.8 and 0.9"
        table["one rater"] = summary["one_rater"]
        table["mean"] = _with_interval(summary, "mean")
        table["for 0.8"], table["for 0.9"] = summary["raters_for_0.8"], summary["raters_for_0.9"]
    yield title, table.join(result.gate[["kappa", "gate"]])

    if len(result.raters):
        raters = _over_traits(result.raters)
        title = f"The raters who are least in step with the others ({min(len(raters), MOST_RATERS)} of {len(raters):,})"
        yield title + (", as means over the traits" if len(summary) > 1 else ""), raters.head(MOST_RATERS)


def _with_interval(summary: pd.DataFrame, name: str) -> list[str]:
    texts = []
    for estimate, low, high in summary[[name, f"{name}_low", f"{name}_high"]].to_numpy():
        interval = "" if pd.isna(low) else f" ({low:.2f} to {high:.2f})"
        texts.append("-" if pd.isna(estimate) else f"{estimate:.2f}{interval}")
    return texts


def _over_traits(raters: pd.DataFrame) -> pd.DataFrame:
    """A row for each rater. One whose ratings never vary has no correlation, and comes first."""
    by_rater = raters.groupby("rater", sort=False)
    table = by_rater[["ratings"]].sum().join(by_rater[["with_others", "correlation", "severity", "accuracy"]].mean())
    table = table.dropna(subset="with_others").sort_values(["correlation", "with_others"], na_position="first")
    return table.dropna(axis=1, how="all").reset_index()
