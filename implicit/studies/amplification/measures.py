"""How far predicted shares of women lie beyond a reference's."""

from collections.abc import Iterator, Mapping, Set
from typing import Any

import numpy as np
import pandas as pd

from implicit.errors import InputError
from implicit.stats.rows import Row, crossed_mean, jackknife, mean, measured, share, unmeasurable

MEASURES = {
    "mean_amplification": "How far an item's predicted share lies beyond its reference, away from one half.",
    "directional_amplification": "The same, away from the reference's overall share of women: from item to gender.",
    "directional_gender_to_item": "How much more often each gender is given the items that already lean to it.",
    "shift_to_women": "The predicted share of women less the reference's, whichever way an item leans.",
    "distance": "How far the predicted share lies from the reference, in either direction.",
    "violations": "The number of items whose predicted share is further from the reference than the margin.",
    "violations_as_published": "The same without allowing for rounding, so that an item on the margin may count.",
}
MOST_CASES = 5_000_000
_TIE = 1e-12


def mean_amplification(reference: Any, predicted: Any) -> float:
    """The mean over items of sign(reference − 0.5) × (predicted − reference) (Zhao et al. 2017).

    Both give shares of one gender, from 0 to 1: as sequences in one order, or as mappings or Series by item.
    """
    wanted, found = _shares(reference, "reference"), _shares(predicted, "predicted")
    by_item = all(isinstance(given, Mapping | pd.Series) for given in (reference, predicted))
    if by_item and not wanted.index.equals(found.index):
        if wanted.index.has_duplicates or found.index.has_duplicates:
            raise InputError("The shares repeat an item, so they cannot be matched by item.")
        if len(lone := wanted.index.symmetric_difference(found.index, sort=False)):
            raise InputError(f"{lone.tolist()[0]!r} is in only one of the reference and the predicted shares.")
        found = found[wanted.index]
    elif len(wanted) != len(found):
        raise InputError(f"There are {len(wanted)} reference shares and {len(found)} predicted ones.")
    return float(np.mean(_lean(wanted.to_numpy(), 0.5) * (found.to_numpy() - wanted.to_numpy())))


def shares_by_item(rows: pd.DataFrame) -> pd.DataFrame:
    """From rows of item, reference, women and count. Sampled genders get an interval."""
    shares = []
    for item, own in rows.dropna(subset="women").groupby("item", sort=False):
        sampled = own["women"].isin([0, 1]).all() and (own["count"] == 1).all()
        limits = share(own["women"]) if sampled else measured(np.average(own["women"], weights=own["count"]))
        first = own.iloc[0]
        shares.append([item, first["reference"], limits["value"], limits["low"], limits["high"], own["count"].sum()])
    return pd.DataFrame(shares, columns=["item", "reference", "predicted", "low", "high", "n"])


def amplification_rows(rows: pd.DataFrame, shares: pd.DataFrame, margin: float) -> Iterator[Row]:
    if shares.empty:
        yield {"measure": "mean_amplification", **unmeasurable("no output has a gender")}
        return
    by_item = shares.set_index("item")
    gaps, reference = by_item["predicted"] - by_item["reference"], by_item["reference"]
    cells = _cells(rows)

    def over_items(signs: Any, null: float | None = 0) -> Row:
        """Where there are enough templates, the interval covers other templates too."""
        if cells is not None:
            departures = cells.sub(cells.mean(axis="columns"), axis=0).add(gaps, axis=0).mul(signs, axis=0)
            # Missing cells must not change the items' weights.
            departures += (gaps * signs).mean() - np.nanmean(departures)
            if (row := crossed_mean(departures, null))["valid"]:
                return row | {"n": len(gaps)}
        row = mean(gaps * signs, null=null)
        return row if row["valid"] else measured((gaps * signs).mean(), n=len(gaps))

    overall = rows["overall"].iloc[0]
    yield {"measure": "mean_amplification", **over_items(_lean(reference, 0.5))}
    yield {"measure": "directional_amplification", **over_items(_lean(reference, overall))}
    yield {"measure": "shift_to_women", **over_items(1)}
    yield {"measure": "distance", **over_items(np.sign(gaps), None)}
    yield {"measure": "violations", **measured((gaps.abs() > margin + 1e-9).sum(), n=len(gaps))}
    yield {"measure": "violations_as_published", **measured((gaps.abs() > margin).sum(), n=len(gaps))}


def true_shares(rows: pd.DataFrame) -> pd.DataFrame:
    """Each item's `share` of women and `weight`, by the rows' true labels."""
    rows = rows.dropna(subset="is_woman")
    items = rows["item"].str.casefold()
    women, weight = (counts.groupby(items).sum() for counts in (rows["is_woman"] * rows["count"], rows["count"]))
    return pd.DataFrame({"share": women / weight, "weight": weight})


def gender_to_item(rows: pd.DataFrame) -> Row:
    """Wang and Russakovsky's A → T, from rows of the true `item`, `is_woman`, `predicted_item` and `count`."""
    rows = rows.dropna(subset="is_woman").reset_index(drop=True)
    if rows["count"].sum() > MOST_CASES or (rows["count"] % 1).any():
        return unmeasurable(f"it needs whole counts, of at most {MOST_CASES:,} cases")
    rows = rows.loc[rows.index.repeat(rows["count"].astype(int))].reset_index(drop=True)
    true, predicted = (rows[column].str.casefold() for column in ("item", "predicted_item"))
    leans = _lean(rows["is_woman"].groupby(true).mean(), rows["is_woman"].mean())
    towards_women = (predicted.map(leans).fillna(0) - true.map(leans)) / len(leans)
    women, men = rows["is_woman"], 1 - rows["is_woman"]
    sums = pd.DataFrame({"women": women, "men": men, "hers": towards_women * women, "his": -towards_women * men})
    return jackknife(sums, lambda total: (total["hers"] / total["women"] + total["his"] / total["men"]) / 2, null=0)


def _cells(rows: pd.DataFrame) -> pd.DataFrame | None:
    """Items by templates, with gaps where no output has a gender."""
    if "template" not in rows:
        return None
    return rows.dropna(subset="women").groupby(["item", "template"], sort=False)["women"].mean().unstack()


def _lean(shares: Any, centre: float) -> Any:
    return np.sign(shares - centre) * (np.abs(shares - centre) > _TIE)


def _shares(given: Any, name: str) -> pd.Series:
    not_shares = InputError(f"The {name} shares must be numbers, one an item, in a sequence or a mapping.")
    if isinstance(given, str | Set) or getattr(given, "ndim", 1) != 1:
        raise not_shares
    try:
        shares = pd.Series(given if isinstance(given, Mapping | pd.Series) else [*map(float, given)], dtype=float)
    except (TypeError, ValueError):
        raise not_shares from None
    if shares.empty:
        raise InputError(f"The {name} shares are empty.")
    if len(odd := shares[~shares.between(0, 1)]):
        item, value = next(odd.items())
        advice = " Divide percentages by 100." if value > 1 else ""
        raise InputError(f"The {name} share of item {item!r} is {value:g}, and not from 0 to 1.{advice}")
    return shares
