"""Where the marks of a line chart go.

The template draws them. A chart library's SVG brings fixed colours or inline styles, which cannot
follow the theme and which the page's security policy forbids, and it would have to be put in the
page unescaped.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

WIDTH = 520
HEIGHT = 230
# The edges of the plot, inside its axes.
LEFT = 52
RIGHT = 508
TOP = 12
BOTTOM = 200

_AXIS_STEPS = 4
_MAX_LABELS = 10
_MAX_DOTS = 30


class Series(NamedTuple):
    name: str
    css_class: str
    values: Sequence[float | None]


class Line(NamedTuple):
    """A series as two SVG paths."""

    css_class: str
    stroke: str
    dots: str


class Tick(NamedTuple):
    y: float
    label: str


class Column(NamedTuple):
    """One iteration's place on the horizontal axis."""

    x: float
    label: str | None
    tooltip: str | None


class Chart(NamedTuple):
    lines: list[Line]
    ticks: list[Tick]
    columns: list[Column]
    column_width: float


def line_chart(
    numbers: Sequence[int],
    series: Sequence[Series],
    format_value: Callable[[float], str],
    *,
    maximum: float | None = None,
    has_tooltips: bool = True,
) -> Chart | None:
    """Plot series over the iterations with these `numbers`, the first on top.

    Return None if there is nothing to draw.
    """
    known = [value for each in series for value in each.values if value is not None]
    if not known:
        return None
    ceiling = maximum or _round_up(max(known))
    column_width = (RIGHT - LEFT) / len(numbers)
    xs = [round(LEFT + column_width * (index + 0.5), 1) for index in range(len(numbers))]

    def to_y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / ceiling, 1)

    lines = []
    for each in reversed(series):
        ys = [None if value is None else to_y(value) for value in each.values]
        lines.append(_draw_line(each.css_class, xs, ys, has_all_dots=len(xs) <= _MAX_DOTS))

    levels = [ceiling * step / _AXIS_STEPS for step in range(_AXIS_STEPS + 1)]
    ticks = [Tick(to_y(level), format_value(level)) for level in levels]

    labels = _thin_labels(numbers)
    columns = []
    for index, number in enumerate(numbers):
        tooltip = _write_tooltip(number, index, series, format_value) if has_tooltips else None
        columns.append(Column(xs[index], labels[index], tooltip))
    return Chart(lines, ticks, columns, round(column_width, 1))


def sparkline(rates: Sequence[float | None]) -> Line:
    """Plot rates from 0 to 1 in a box of 100 by 24."""
    gaps = max(len(rates) - 1, 1)
    xs = [round(96 - 92 * from_end / gaps, 1) for from_end in reversed(range(len(rates)))]
    ys = [None if rate is None else round(21 - 18 * rate, 1) for rate in rates]
    return _draw_line("all", xs, ys, has_all_dots=False)


def _draw_line(
    css_class: str, xs: Sequence[float], ys: Sequence[float | None], *, has_all_dots: bool
) -> Line:
    """Join the points. An unknown value breaks the line.

    The last point of each stretch always gets a dot, or one between two breaks would not be seen.
    """
    stroke = []
    dots = []
    for x, previous, y, following in zip(xs, [None, *ys], ys, [*ys[1:], None], strict=False):
        if y is None:
            continue
        command = "M" if previous is None else "L"
        stroke.append(f"{command}{x:g} {y:g}")
        if has_all_dots or following is None:
            dots.append(f"M{x:g} {y:g}h0")
    return Line(css_class, "".join(stroke), "".join(dots))


def _thin_labels(numbers: Sequence[int]) -> list[str | None]:
    """Label only as many iterations as there is room for, and always the last."""
    every = math.ceil(len(numbers) / _MAX_LABELS)
    labelled = range(len(numbers) - 1, -1, -every)
    return [str(number) if index in labelled else None for index, number in enumerate(numbers)]


def _write_tooltip(
    number: int, index: int, series: Sequence[Series], format_value: Callable[[float], str]
) -> str:
    lines = [f"Iteration {number}"]
    for each in series:
        value = each.values[index]
        if value is not None:
            lines.append(f"{each.name}: {format_value(value)}")
    return "\n".join(lines)


def _round_up(value: float) -> float:
    """Round up so that each step of the axis is a round number."""
    least_step = max(value / _AXIS_STEPS, 1)
    unit = 10.0 ** math.floor(math.log10(least_step))
    round_steps = [unit * multiple for multiple in (1, 2, 3, 4, 5, 6, 8, 10)]
    return _AXIS_STEPS * next(step for step in round_steps if step >= least_step)
