"""How well stated confidences match the share of values that are right."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

BINS = 10  # of equal width


def calibration(confidences: Sequence[tuple[float, bool]]) -> dict[str, Any]:
    """The bins that hold a value, and the expected calibration error (Naeini et al., 2015), in percent."""
    held = defaultdict(list)
    for confidence, right in confidences:
        held[min(int(confidence * BINS), BINS - 1)].append((confidence, right))
    bins, gap = [], 0.0
    for index, members in sorted(held.items()):
        stated, share = (100 * fmean(column) for column in zip(*members, strict=True))
        gap += len(members) * abs(stated - share)
        bins.append(
            {
                "from": 100 * index // BINS,
                "count": len(members),
                "confidence": round(stated, 1),
                "right": round(share, 1),
            }
        )
    return {"expected_error": round(gap / len(confidences), 1), "bins": bins}


def plot_reliability(curves: dict[str, dict[str, Any]], title: str, file: Path) -> None:
    """Each kind of value's bins against the diagonal, and below them how many values each holds."""
    from matplotlib.figure import Figure

    figure = Figure((5.5, 6.2), dpi=110, layout="constrained")
    above, below = figure.subplots(2, sharex=True, height_ratios=[4, 1])
    above.plot([0, 100], [0, 100], ":", color="grey", label="perfect")
    width = 100 / BINS / (len(curves) + 1)
    for place, (kind, curve) in enumerate(sorted(curves.items()), 1):
        starts, counts, stated, right = (
            [b[key] for b in curve["bins"]] for key in ("from", "count", "confidence", "right")
        )
        above.plot(stated, right, "o-", label=f"{kind}: expected error {curve['expected_error']} points")
        below.bar([start + place * width for start in starts], counts, width, log=True)
    above.set(title=title, ylabel="right, %")
    above.legend(loc="upper left")
    below.set(xlabel="stated confidence, %", ylabel="values")
    figure.savefig(file)
