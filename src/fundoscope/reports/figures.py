"""The figures of a paper, as SVG with editable text."""

import io
import textwrap
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from fundoscope.models.card import Epoch
from fundoscope.stats import CalibrationCurve, Curve, Estimate, PredictiveValues
from fundoscope.stats.arrays import Floats, Ints

Arguments = ParamSpec("Arguments")

# Okabe and Ito's, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#17212b")
MARKERS = "osD^vP"
FAINT = "#b9c3cd"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # A name with dollar signs is a name.
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "fundoscope",
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "lines.linewidth": 1.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.fontsize": 8,
    "legend.frameon": False,
}
MOST_POINTS = 2000
MOST_IN_LEGEND = 12


def _as_svg(draw: Callable[Arguments, Figure]) -> Callable[Arguments, str]:
    @wraps(draw)
    def drawn(*args: Arguments.args, **options: Arguments.kwargs) -> str:
        text = io.StringIO()
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # The reader's fonts draw it.
            draw(*args, **options).savefig(text, format="svg", metadata={"Date": None})
        return text.getvalue()

    return drawn


def _short(text: str, most: int = 40) -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    if len(printable) <= most:
        return printable
    return f"{printable[: most // 2]}\N{HORIZONTAL ELLIPSIS}{printable[1 - most // 2 :]}"


def _colour(number: int) -> str:
    return COLOURS[number % len(COLOURS)]


class _Plot:
    """A square with its legend underneath. Margins are fixed: fitting them takes twice as long."""

    def __init__(self, x: str, y: str, *, entries: int, unit: bool = True) -> None:
        below = 0.55 + 0.17 * min(entries, MOST_IN_LEGEND)
        height = 2.95 + below
        self.figure = Figure((3.6, height))
        self.axes = self.figure.add_axes((0.17, below / height, 0.79, 2.85 / height))
        self.axes.set(xlabel=x, ylabel=y)
        if unit:
            ticks = np.linspace(0, 1, 5)
            self.axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), xticks=ticks, yticks=ticks)
        self._legend: list[tuple[Artist, str]] = []

    def line(self, label: str, x: Any, y: Any, colour: str, **style: Any) -> None:
        (line,) = self.axes.plot(x, y, color=colour, **style)
        if label:
            self._legend.append((line, _short(label, 46)))

    def finished(self) -> Figure:
        if self._legend:
            lines, labels = zip(*self._legend[:MOST_IN_LEGEND], strict=True)
            self.figure.legend(lines, labels, loc="lower left", borderaxespad=0.2, labelspacing=0.4)
        return self.figure


def _thinned(curve: Curve) -> tuple[Floats, Floats]:
    kept = np.linspace(0, len(curve.x) - 1, min(len(curve.x), MOST_POINTS)).round().astype(int)
    return curve.x[kept], curve.y[kept]


@_as_svg
def roc(curves: Mapping[str, Curve], points: Mapping[str, tuple[Estimate, Estimate]]) -> Figure:
    """`points` are a sensitivity and a specificity. One named as a curve is takes its colour."""
    names = list({**curves, **points})
    plot = _Plot("1 - specificity", "Sensitivity", entries=len(names))
    plot.line("", [0, 1], [0, 1], FAINT, linestyle=":")
    for k, name in enumerate(names):
        if name in curves:
            plot.line(name, *_thinned(curves[name]), _colour(k))
        if name in points:
            found, cleared = points[name]
            x, y = 1 - cleared.value, found.value
            plot.line("", [1 - cleared.high, 1 - cleared.low], [y, y], _colour(k), linewidth=0.7)
            plot.line("", [x, x], [found.low, found.high], _colour(k), linewidth=0.7)
            label, marker = ("", "o") if name in curves else (name, MARKERS[k % len(MARKERS)])
            plot.line(label, x, y, _colour(k), marker=marker, linestyle="none")
    return plot.finished()


@_as_svg
def precision_recall(curves: Mapping[str, Curve]) -> Figure:
    plot = _Plot("Recall (sensitivity)", "Precision (PPV)", entries=len(curves))
    for k, (name, curve) in enumerate(curves.items()):
        plot.line(name, *_thinned(curve), _colour(k), drawstyle="steps-pre")
    return plot.finished()


@_as_svg
def calibration(curves: Mapping[str, CalibrationCurve]) -> Figure:
    plot = _Plot("Predicted probability", "Share that is positive", entries=len(curves))
    plot.line("", [0, 1], [0, 1], FAINT, linestyle=":")
    for k, (name, curve) in enumerate(curves.items()):
        values, lows, highs = np.array([(e.value, e.low, e.high) for e in curve.observed]).T
        plot.axes.vlines(curve.predicted, lows, highs, _colour(k), linewidth=0.7, alpha=0.5)
        label = f"{name}: mean error {curve.error:.3f}"
        plot.line(label, curve.predicted, values, _colour(k), marker="o", markersize=4)
    return plot.finished()


@_as_svg
def predictive(curves: Mapping[str, Sequence[PredictiveValues]], stated: float | None) -> Figure:
    plot = _Plot("Prevalence", "Predictive value", entries=2 * len(curves), unit=False)
    plot.axes.set(ylim=(-0.02, 1.02))
    for k, (name, curve) in enumerate(curves.items()):
        x = [point.prevalence for point in curve]
        for kind, style in (("PPV", "-"), ("NPV", "--")):
            estimates = [point.ppv if kind == "PPV" else point.npv for point in curve]
            values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
            plot.axes.fill_between(x, lows, highs, color=_colour(k), alpha=0.12, linewidth=0)
            plot.line(f"{kind}: {name}", x, values, _colour(k), linestyle=style)
    if stated:
        plot.line("", [stated, stated], [0, 1], FAINT, linestyle=":")
    return plot.finished()


@_as_svg
def confusion(counts: Ints, classes: Sequence[str]) -> Figure:
    """Shaded by the share of each true class, so that a rare one shows."""
    names = [textwrap.fill(_short(name, 26), 14) for name in classes]
    longest = max(len(line) for name in names for line in name.splitlines() or [""])
    slanted = longest * len(names) > 32
    side, left = max(2.6, 0.4 * len(names)), 0.5 + 0.07 * longest
    below = left if slanted else 0.7
    width, height = left + side + 0.1, below + side + 0.1
    figure = Figure((width, height))
    axes = figure.add_axes((left / width, below / height, side / width, side / height))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolor="white")
    for (row, column), count in np.ndenumerate(counts):
        if count or len(names) <= 10:
            colour = "white" if shares[row, column] > 0.55 else COLOURS[-1]
            axes.text(column + 0.5, row + 0.5, f"{count:,}", ha="center", va="center", color=colour)
    middles = np.arange(len(names)) + 0.5
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if slanted else {}
    axes.set_xticks(middles, names, **slant)
    axes.set_yticks(middles, names)
    axes.set(xlabel="Called", ylabel="Truth", ylim=(len(names), 0))
    _bare(axes)
    return figure


@_as_svg
def forest(groups: Sequence[str], panels: Mapping[str, Mapping[str, Sequence[Estimate]]]) -> Figure:
    """For each metric, each model's estimate in each group. The first group is everyone."""
    models = list(dict.fromkeys(model for panel in panels.values() for model in panel))
    below = 0.55 if len(models) > 1 else 0.3
    height = below + 0.35 + len(groups) * (0.14 + 0.09 * len(models))
    figure = Figure((9, height))
    margins = {"left": 0.25, "right": 0.98, "bottom": below / height, "top": 1 - 0.3 / height}
    every = figure.subplots(1, len(panels), squeeze=False, gridspec_kw=margins)[0]
    lines = {}
    for axes, (title, panel) in zip(every, panels.items(), strict=True):
        for model, estimates in panel.items():
            k = models.index(model)
            values, lows, highs = np.array([(e.value, e.low, e.high) for e in estimates]).T
            y = np.arange(len(groups)) + 0.7 * ((k + 0.5) / len(models) - 0.5)
            axes.hlines(y, lows, highs, _colour(k), linewidth=1.2)
            (lines[model],) = axes.plot(values, y, "s", color=_colour(k), markersize=4)
            if k == 0 and estimates[0].defined:
                axes.axvline(values[0], color=FAINT, linestyle=":", zorder=0)
        axes.set(title=title, ylim=(len(groups) - 0.5, -0.5), yticks=[])
        axes.locator_params("x", nbins=4)
    every[0].set_yticks(range(len(groups)), [_short(group, 34) for group in groups])
    if len(models) > 1:
        labels = [_short(model, 24) for model in lines]
        figure.legend(list(lines.values()), labels, loc="lower center", ncols=len(models))
    return figure


@_as_svg
def scatter(points: Floats, kinds: Mapping[str, Ints]) -> Figure:
    """`kinds` has the points of each colour. Those of a kind named "unknown" are faint."""
    present = sum(len(rows) > 0 for rows in kinds.values())
    plot = _Plot("t-SNE 1", "t-SNE 2", entries=present, unit=False)
    plot.axes.set(xticks=[], yticks=[])
    for k, (name, rows) in enumerate(kinds.items()):
        colour, layer = (FAINT, 1) if name == "unknown" else (_colour(k), 2)
        style = {"marker": MARKERS[k // len(COLOURS) % len(MARKERS)], "markeredgewidth": 0}
        if len(rows):
            x, y = points[rows].T
            plot.line(name, x, y, colour, linestyle="none", markersize=4, zorder=layer, **style)
    return plot.finished()


@_as_svg
def learning(runs: Mapping[str, Sequence[Epoch]]) -> Figure:
    plot = _Plot("Epoch", "Loss", entries=2 * len(runs), unit=False)
    plot.axes.locator_params("x", integer=True)
    for k, (name, epochs) in enumerate(runs.items()):
        x = np.arange(len(epochs)) + 1
        training, validation = np.array([(e.training_loss, e.validation_loss) for e in epochs]).T
        plot.line(f"Training: {name}", x, training, _colour(k), linestyle="--", marker=".")
        plot.line(f"Validation: {name}", x, validation, _colour(k), marker="o", markersize=4)
    return plot.finished()


def _bare(axes: Axes) -> None:
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
