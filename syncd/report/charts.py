"""Where the marks of a line chart go.

The template draws them. A chart library's SVG brings fixed colours or inline styles, which cannot follow the theme and
which the page's security policy forbids, and it would have to be put in the page unescaped.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

WIDTH, HEIGHT = 520, 230
LEFT, RIGHT, TOP, BOTTOM = 52, 508, 12, 200
_MOST_LABELS = 10
_MOST_DOTS = 30


class Series(NamedTuple):
    name: str
    look: str  # a class of the stylesheet
    values: Sequence[float | None]


class Line(NamedTuple):
    look: str
    stroke: str
    dots: str


class Column(NamedTuple):
    x: float
    label: str | None
    tip: str | None


class Chart(NamedTuple):
    lines: list[Line]
    ticks: list[tuple[float, str]]
    columns: list[Column]
    step: float


def line_chart(
    numbers: Sequence[int],
    series: Sequence[Series],
    word: Callable[[float], str],
    top: float | None,
    has_tips: bool,
) -> Chart | None:
    """None if there is nothing to draw. The first series lies on top."""
    known = [value for one in series for value in one.values if value is not None]
    if not known:
        return None
    ceiling = top or _round_up(max(known))
    step = (RIGHT - LEFT) / len(numbers)
    xs = [round(LEFT + step * (index + 0.5), 1) for index in range(len(numbers))]

    def y(value: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * value / ceiling, 1)

    def tip(index: int) -> str:
        rows = (
            f"{one.name}: {word(value)}"
            for one in series
            if (value := one.values[index]) is not None
        )
        return "\n".join([f"Iteration {numbers[index]}", *rows])

    every = math.ceil(len(numbers) / _MOST_LABELS)
    return Chart(
        [
            _line(one.look, xs, [None if value is None else y(value) for value in one.values])
            for one in series[::-1]
        ],
        [(y(ceiling * quarter / 4), word(ceiling * quarter / 4)) for quarter in range(5)],
        [
            Column(
                x,
                None if (len(xs) - 1 - index) % every else str(numbers[index]),
                tip(index) if has_tips else None,
            )
            for index, x in enumerate(xs)
        ],
        round(step, 1),
    )


def sparkline(rates: Sequence[float | None]) -> Line:
    """In a box of 100 by 24."""
    xs = [round(96 - 92 * back / max(len(rates) - 1, 1), 1) for back in reversed(range(len(rates)))]
    return _line(
        "all",
        xs,
        [None if rate is None else round(21 - 18 * rate, 1) for rate in rates],
        most_dots=0,
    )


def _line(
    look: str, xs: Sequence[float], ys: Sequence[float | None], most_dots: int = _MOST_DOTS
) -> Line:
    """An unknown value breaks the line, and a value between two breaks needs a dot to be seen at all."""
    stroke, dots = [], []
    for x, before, y, after in zip(xs, [None, *ys], ys, [*ys[1:], None], strict=False):
        if y is not None:
            stroke.append(f"{'M' if before is None else 'L'}{x:g} {y:g}")
            if len(xs) <= most_dots or after is None:
                dots.append(f"M{x:g} {y:g}h0")
    return Line(look, "".join(stroke), "".join(dots))


def _round_up(value: float) -> float:
    """To four times a round number, for the four steps of the axis."""
    quarter = max(value / 4, 1)
    unit = 10.0 ** math.floor(math.log10(quarter))
    return 4 * next(unit * times for times in (1, 2, 3, 4, 5, 6, 8, 10) if unit * times >= quarter)
