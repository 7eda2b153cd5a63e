"""A report's plots, as SVG to put inside a page."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from crossword_cp.bench.report.curves import Points, Scaling
from crossword_cp.bench.report.statistics import VIRTUAL_BEST
from crossword_cp.plumbing.tables import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#5b2c83"]
MARKERS = "os^Dv<>P"
LONGEST_LABEL = 36
_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text, in the browser's fonts
    "svg.hashsalt": "crossword-cp",
    "text.parse_math": False,  # a name with two $ is no formula
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "axes.axisbelow": True,
    "legend.frameon": False,
}


class Plotter:
    def __init__(self, backends: list[str]) -> None:
        self.styles: dict[str, dict[str, Any]] = {
            name: {"color": COLOURS[at % len(COLOURS)], "marker": MARKERS[at % len(MARKERS)]}
            for at, name in enumerate(backends)
        }
        self.styles.setdefault(VIRTUAL_BEST, {"color": "black", "linestyle": ":", "marker": ""})

    def cactus(self, lines: dict[str, Points]) -> str:
        with _axes(7.6, 3.6) as (axes, svg):
            self._lines(axes, lines)
            axes.set(xlabel="runs finished", ylabel="seconds allowed for each")
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        return svg[0]

    def scaling(self, scaling: Scaling) -> str:
        with _axes(5.4, 3.2) as (axes, svg):
            self._lines(axes, scaling.lines)
            sizes = [size for points in scaling.lines.values() for size, _ in points]
            axes.set(xscale="log", xlim=(min(sizes) / 1.2, max(sizes) * 1.2))
            axes.set(xlabel=scaling.axis, ylabel="median seconds", title=_label(scaling.title, 60))
            _plain_ticks(axes.xaxis, (1, 2, 5))
        return svg[0]

    def scatter(self, names: tuple[str, str], points: Points, limit: float) -> str:
        finite = [time for point in points for time in point if time < math.inf] or [1.0]
        low, edge = min(finite) / 2, max(finite) * 4  # unfinished runs lie on the edge
        if len(finite) < 2 * len(points):
            edge = max(edge, limit)
        with _axes(2.9, 2.9) as (axes, svg):
            axes.set(xscale="log", yscale="log", xlim=(low, edge * 1.6), ylim=(low, edge * 1.6))
            axes.plot([low, edge], [low, edge], color="#999999", linewidth=0.8)
            axes.plot([low, edge, edge], [edge, edge, low], "--", color="#999999", linewidth=0.8)
            across, up = ([min(point[side], edge) for point in points] for side in (0, 1))
            axes.plot(across, up, "o", markersize=4, alpha=0.6, color=COLOURS[0])
            axes.set(xlabel=f"{_label(names[0])}, s", ylabel=f"{_label(names[1])}, s")
            _plain_ticks(axes.xaxis)
            _plain_ticks(axes.yaxis)
        return svg[0]

    def _lines(self, axes: Axes, lines: dict[str, Points]) -> None:
        times = [time for points in lines.values() for _, time in points if not math.isnan(time)]
        axes.set(yscale="log", ylim=(min(times, default=0.1) / 2, max(times, default=1) * 2))
        _plain_ticks(axes.yaxis)
        handles = []
        for name, points in lines.items():
            xs, ys = [x for x, _ in points], [y for _, y in points]
            spacing = len(points) // 40 + 1
            handles += axes.plot(xs, ys, markersize=3.5, markevery=spacing, **self.styles[name])
        if handles:
            axes.legend(handles, list(map(_label, lines)), loc="upper left", bbox_to_anchor=(1, 1))


def _label(name: str, longest: int = LONGEST_LABEL) -> str:
    return printable(name if len(name) <= longest else f"…{name[1 - longest :]}")


def _plain_ticks(axis: Any, steps: tuple[int, ...] = (1,)) -> None:
    axis.set_major_locator(LogLocator(subs=steps, numticks=6 * len(steps)))
    axis.set_major_formatter(FuncFormatter(lambda value, _position: f"{value:g}"))
    axis.set_minor_formatter(NullFormatter())
    axis.minorticks_off()


@contextmanager
def _axes(width: float, height: float) -> Iterator[tuple[Axes, list[str]]]:
    """Axes to draw on, and a list that holds their SVG afterwards."""
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that only the browser has to have
        figure, svg, text = (
            Figure((width, height), layout="constrained"),
            list[str](),
            io.StringIO(),
        )
        yield figure.add_subplot(), svg
        figure.savefig(
            text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"])
        )
    drawing = text.getvalue()[text.getvalue().index("<svg") :]
    svg.append(re.sub(r'<g id="\w+"', "<g", drawing))  # these would repeat within the page
