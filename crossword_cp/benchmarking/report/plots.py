"""A report's figures. Each fits a paper's column, and none needs colour to be read."""

import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator

from crossword_cp.benchmarking.report import curves
from crossword_cp.benchmarking.report.curves import Curves, Dot
from crossword_cp.benchmarking.report.statistics import VIRTUAL_BEST
from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.plumbing.files import make_folder, write_atomically
from crossword_cp.plumbing.tables import printable

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7f7f7f", "#5b2c83"]
MARKERS = "os^Dv<>PX"
DASHES = ["-", "--", "-."]
ANSWERS = {"a fill": ("o", COLOURS[0], "none"), "no fill": ("s", "black", "black")}
ANSWERS["undecided"] = "x", "#555555", "none"
COLUMN_INCHES = 3.3
LONGEST_LABEL = 24
MOST_SCORE_PLOTS = 24  # on a page
_STYLE: Any = {
    "svg.fonttype": "none",  # text stays text
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
    "svg.hashsalt": "crossword-cp",
    "text.parse_math": False,  # a name with two $ is no formula
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "grid.color": "#e8e8e8",
    "axes.axisbelow": True,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of glyphs that only the browser has to have
        yield


@dataclass(frozen=True)
class Plot:
    kind: str
    name: str
    figure: Figure

    def saved(self, extension: str) -> bytes:
        data, undated = io.BytesIO(), ["CreationDate"]
        if extension == "svg":
            undated = ["Creator", "Date", "Format", "Type"]
        with _styled():
            self.figure.savefig(data, format=extension, metadata=dict.fromkeys(undated))
        return data.getvalue()

    def _repr_svg_(self) -> str:
        text = self.saved("svg").decode()
        return re.sub(
            r'<g id="\w+"', "<g", text[text.index("<svg") :]
        )  # ids would repeat in a page


def plots(
    report: Report, pairs: Sequence[tuple[str, str]], most_scores: int | None = None
) -> list[Plot]:
    plotter, limits = _Plotter(report.backends), curves.time_limits(report.stored.records, report)
    cactus = Curves("", "runs finished", curves.cactus(report), "seconds allowed for each", limits)
    scores = filter(None, (curves.scores_by_time(report, name) for name in report.instances))
    with _styled():
        return [
            Plot("cactus", "", plotter.lines(cactus, x="linear")),
            *(
                Plot("scatter", "-".join(p), plotter.scatter(p, curves.scatter(report, p), limits))
                for p in pairs
            ),
            *(Plot("scaling", c.title, plotter.lines(c)) for c in curves.scalings(report)),
            *(
                Plot(
                    "transition",
                    f"{c.title} {c.measure}",
                    plotter.lines(c, y="linear" if "share" in c.measure else "log"),
                )
                for c in curves.transitions(report)
            ),
            *(
                Plot("score", c.title, plotter.lines(c, y="linear", drawstyle="steps-post"))
                for c in islice(scores, most_scores)
            ),
        ]


def save_plots(figures: list[Plot], folder: Path) -> None:
    make_folder(folder)
    taken: Counter[str] = Counter()
    for plot in figures:
        stem = re.sub(r"\W+", "-", f"{plot.kind}-{plot.name}", flags=re.ASCII).strip("-")[:120]
        taken[stem.lower()] += 1
        stem += f"-{taken[stem.lower()]}" * (taken[stem.lower()] > 1)
        for extension in ("pdf", "svg"):
            write_atomically(folder / f"{stem}.{extension}", plot.saved(extension))


class _Plotter:
    def __init__(self, backends: list[str]) -> None:
        self.number = {name: at for at, name in enumerate(backends)}

    def _style(self, name: str, otherwise: int) -> dict[str, Any]:
        if name == VIRTUAL_BEST:
            return {"color": "black", "linestyle": ":"}
        at = self.number.get(name, otherwise)
        kinds = {"color": COLOURS, "marker": MARKERS, "linestyle": DASHES}
        return {key: values[at % len(values)] for key, values in kinds.items()}

    def lines(self, data: Curves, x: str = "log", y: str = "log", **style: Any) -> Figure:
        axes = _axes(2.3 + 0.15 * ((len(data.lines) + len(data.levels) + 1) // 2))
        handles = []
        for at, (name, points) in enumerate(data.lines.items()):
            xs, ys = [p[0] for p in points], [p[1] for p in points]
            handles += axes.plot(
                xs, ys, markevery=len(xs) // 25 + 1, **self._style(name, at), **style
            )
        for at, level in enumerate(data.levels.values()):
            dashes = (0, (2 + 3 * at, 2, *[1, 2] * at))
            handles.append(axes.axhline(level, color="#555555", linewidth=0.8, linestyle=dashes))
        if any(p[1] > 0 for points in data.lines.values() for p in points) or data.levels:
            axes.set(xscale=x, yscale=y)
        axes.set(xlabel=data.axis, ylabel=data.measure, title=_label(data.title, 50))
        if x == "linear":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        _finish(axes, handles, [*data.lines, *data.levels])
        return _figure(axes)

    def scatter(self, names: tuple[str, str], dots: list[Dot], limits: dict[str, float]) -> Figure:
        times = [*(time for dot in dots for time in dot[:2]), *limits.values()] or [1.0]
        low, high, axes = min(times) / 2, max(times) * 2, _axes(3.5)
        axes.set(xscale="log", yscale="log", xlim=(low, high), ylim=(low, high))
        axes.plot([low, high], [low, high], color="#999999", linewidth=0.8)
        shown = {}
        for answer, (marker, colour, face) in ANSWERS.items():
            if points := [dot[:2] for dot in dots if dot.answer == answer]:
                [shown[answer]] = axes.plot(
                    *zip(*points, strict=True), marker, color=colour, markerfacecolor=face
                )
        for label, limit in limits.items():
            corner = [low, limit, limit], [limit, limit, low]
            [shown[label]] = axes.plot(*corner, "--", color="#555555", linewidth=0.8)
        axes.set(xlabel=f"{_label(names[0])}, s", ylabel=f"{_label(names[1])}, s")
        _finish(axes, list(shown.values()), list(shown))
        return _figure(axes)


def _axes(height: float) -> Axes:
    return Figure((COLUMN_INCHES, height), layout="constrained").add_subplot()


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def _finish(axes: Axes, handles: list[Any], labels: list[str]) -> None:
    for axis in (axes.xaxis, axes.yaxis):
        if axis.get_scale() == "log":
            low, high = axis.get_view_interval()
            axis.set_major_locator(
                LogLocator(subs=(1, 2, 5) if math.log10(high / low) < 2.2 else (1,), numticks=20)
            )
            axis.set_major_formatter(FuncFormatter(lambda value, _position: f"{value:g}"))
            axis.minorticks_off()
    if handles:
        _figure(axes).legend(
            handles, list(map(_label, labels)), loc="outside lower center", ncols=2, fontsize=7
        )


def _label(name: str, longest: int = LONGEST_LABEL) -> str:
    return printable(name if len(name) <= longest else f"…{name[1 - longest :]}")
