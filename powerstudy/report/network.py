"""Draw an evolved network: inputs on the left, the output neuron on the right."""

from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from powerstudy.network import Input, Neuron
from powerstudy.report.style import COLOURS, styled

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SYMBOLS = {"+": "+", "-": "−", "*": "×", "/": "÷"}
_ROW_INCHES, _LAYER_INCHES, _TALLEST_INCHES = 0.26, 1.25, 100


class _Place(NamedTuple):
    layer: int
    row: float


def draw_network(network: Neuron) -> "Figure":
    """Return a figure of a network, such as `finding.details["network"]` of `gpnn`.

    Each neuron shows its operator, which folds the weighted links from the top one down.

    >>> draw_network(finding.details["network"]).savefig("network.png")  # doctest: +SKIP
    """
    from matplotlib.figure import Figure

    with styled():
        figure = Figure(layout="constrained")
        axes, rows = figure.subplots(), count()
        output = _draw(axes, network, rows)
        inputs = next(rows)
        arrow = {"arrowstyle": "<-", "shrinkB": 10}
        axes.annotate(
            "case if\nabove 0.5", output, (38, 0), textcoords="offset points", va="center",
            arrowprops=arrow,
        )  # fmt: skip
        axes.set(xlim=(-0.05, output.layer + 0.2), ylim=(inputs - 0.4, -0.6))
        axes.set_axis_off()
        longest = max(map(len, network.factors), default=0)
        figure.set_size_inches(
            2.3 + 0.08 * longest + _LAYER_INCHES * output.layer,
            min(0.6 + _ROW_INCHES * inputs, _TALLEST_INCHES),
        )
    return figure


def _draw(axes: Any, source: Neuron | Input | None, rows: "count[int]") -> _Place:
    """Draw a source and all that feeds it, giving each input the next row."""
    if not isinstance(source, Neuron):
        place = _Place(0, next(rows))
        label = "1" if source is None else str(source)
        axes.annotate(label, place, (-4, 0), textcoords="offset points", ha="right", va="center")
        return place
    feeds = [_draw(axes, link.source, rows) for link in source.links]
    place = _Place(1 + max(feed.layer for feed in feeds), (feeds[0].row + feeds[-1].row) / 2)
    # A link runs level along its own row, which no other crosses, and turns at the last moment.
    label_at, bend = place.layer - 0.58, place.layer - 0.3
    for link, feed in zip(source.links, feeds, strict=True):
        colour = COLOURS[link.weight < 0]
        axes.plot([feed.layer, bend, place.layer], [feed.row, feed.row, place.row], color=colour)
        weight = f"{link.weight:.3g}".replace("-", "−")
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(label_at, feed.row, weight, ha="center", va="center", size=8, bbox=box)
    axes.plot(*place, "o", markersize=17, color="white", markeredgecolor="black", zorder=4)
    axes.text(*place, _SYMBOLS[source.operator], ha="center", va="center", size=12, zorder=5)
    return place
