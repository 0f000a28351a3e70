import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from glee_mcp.figures import Axis, Key, Mark, Plot, Row, interval_figures
from glee_mcp.games import money
from tests.figures import parts_of, words_of

AXIS = Axis.around("Points", (0, 100))


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=4))
def test_any_amounts_lie_inside_the_figure_in_their_order(amounts):
    axis = Axis.around("Price", amounts, money)
    plot = Plot("Prices", [], AXIS, axis)
    for amount in sorted(amounts):
        plot.dot(Key("Seller", 0), (50, amount), "")
    figure = plot.finish()
    heights = [float(dot.get("cy")) for dot in parts_of(figure, "circle")]
    assert heights == sorted(heights, reverse=True) and 0 < heights[-1] <= heights[0] < figure[1]["height"]
    assert 2 <= len(set(axis.ticks)) == len(axis.ticks) <= 8
    assert json.dumps(figure, allow_nan=False)


@given(st.text(st.characters(max_codepoint=sys.maxunicode, exclude_categories=())))
def test_any_name_gives_a_figure_that_a_program_can_read(name):
    [figure] = interval_figures(name, [Row(name, [Mark(1, (0, 2), "1")])], AXIS, "Bars.", [Key(name, 0)])
    assert words_of(figure).endswith("Points Bars.")


def test_a_direction_override_is_spelled_out():
    [figure] = interval_figures("a\u202eb <i>", [Row("\x1b[2J", [Mark(1, None, "1")])], AXIS, "")
    assert words_of(figure).startswith(r"a\u202eb <i> \u001b[2J")


@pytest.mark.parametrize(("interval", "arrows"), [((0, 100), 0), ((-1, 60), 1), ((40, 900), 1), ((-900, 900), 2)])
def test_a_bar_that_the_axis_cuts_ends_in_an_arrow(interval, arrows):
    [figure] = interval_figures("Title", [Row("a", [Mark(50, interval, "50")])], AXIS, "Bars.")
    assert len(parts_of(figure, "polygon")) == arrows
    assert ("An arrow" in words_of(figure)) == bool(arrows)


def test_many_rows_make_several_figures_that_each_stand_alone():
    rows = [Row(f"policy {n}", [Mark(n, (n - 1, n + 1), "", n)]) for n in range(1, 41)]
    figures = interval_figures("Ratings", rows, AXIS, "Bars.")
    assert sum(len(parts_of(figure, "circle")) for figure in figures) == 40
    for at, figure in enumerate(figures, 1):
        assert words_of(figure).startswith(f"Ratings ({at} of 3)") and words_of(figure).endswith("Points Bars.")
