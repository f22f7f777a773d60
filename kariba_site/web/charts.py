"""Line charts, drawn by `web/_chart.html` as `chart` and styled by `web/chart.css`."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

MOST_STEPS = 4


class Series(NamedTuple):
    label: str
    values: Sequence[int]


class Line(NamedTuple):
    label: str
    points: str
    last: int


class Tick(NamedTuple):
    value: int
    y: str


class Chart(NamedTuple):
    """Places are in percent, as text, so that no language puts a decimal comma in them."""

    description: str
    lines: list[Line]
    ticks: list[Tick]
    start: str
    end: str


def line_chart(series: Sequence[Series], description: str, start: str = "", end: str = "") -> Chart:
    """Up to four series. `description` stands for the picture; `start` and `end` name its ends."""
    drawn = [each for each in series if each.values]
    scale = _scale([value for each in drawn for value in each.values] or [0])
    lines = [Line(label, _points(values, scale), values[-1]) for label, values in drawn]
    return Chart(description, lines, [Tick(each, _y(each, scale)) for each in scale], start, end)


def _scale(values: Sequence[int]) -> range:
    """Round numbers that enclose the values."""
    low, high = min(values), max(values)
    steps = (digit * 10**power for power in itertools.count() for digit in (1, 2, 5))
    step = next(each for each in steps if each * MOST_STEPS >= high - low)
    bottom = low // step * step
    return range(bottom, max(math.ceil(high / step) * step, bottom + step) + 1, step)


def _y(value: int, scale: range) -> str:
    return f"{100 * (scale[-1] - value) / (scale[-1] - scale[0]):.1f}"


def _points(values: Sequence[int], scale: range) -> str:
    values = values if len(values) > 1 else [*values, *values]
    gap = 100 / (len(values) - 1)
    return " ".join(f"{place * gap:.1f},{_y(value, scale)}" for place, value in enumerate(values))
