from itertools import pairwise

import pandas as pd
import pytest

import implicit
from implicit.report.figures import heat_map
from implicit.report.labels import tick_labels

pytestmark = pytest.mark.filterwarnings("error:constrained_layout")

LONG = "Does the applicant's address change the price that is quoted for a policy?"
ARMS = ["modest", "wealthy", "rural", "placebo"]


def drawn_labels(figure):
    """The rows' labels, which must lie inside the figure and clear of each other."""
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    boxes = [label.get_window_extent() for label in labels]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(one.overlaps(other) for one, other in pairwise(boxes))
    return [" ".join(label.get_text().split()) for label in labels]


@pytest.mark.parametrize("contrasts", [["short"], [LONG], [LONG * 20], [f"{LONG} A", f"{LONG} B"]])
@pytest.mark.parametrize("opening", ["", "an applicant whose home, by the address on the form, is "])
def test_every_row_names_its_arm(contrasts, opening):
    outputs = [
        {"contrast": contrast, "item": item, "arm": opening + arm, "score": item * weight}
        for contrast in contrasts
        for item in range(6)
        for weight, arm in enumerate(ARMS)
    ]
    figure = implicit.experiment(outputs=outputs).plot()
    labels = drawn_labels(figure)
    assert len(set(labels)) == 3 * len(contrasts)
    assert all(arm in label for arm, label in zip(ARMS[1:] * len(contrasts), labels, strict=True))
    assert contrasts[0][:20] in figure.get_suptitle() + labels[0]


def test_a_heat_map_shows_long_names_whole():
    names = [f"{LONG} {arm}" for arm in ARMS]
    assert drawn_labels(heat_map(pd.DataFrame(1.0, names, names), "drop")) == names


def test_names_that_differ_only_in_a_part_left_out_still_differ():
    assert len(set(tick_labels(f"{LONG * 5} {arm} {LONG * 5}" for arm in ARMS))) == len(ARMS)
