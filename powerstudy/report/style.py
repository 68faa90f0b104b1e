"""The look that all figures share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = ("o", "s", "^", "D", "v", "P")
LINES = ("-", "--", "-.", ":")
SETTINGS: Any = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "text.parse_math": False,  # a name with dollar signs stays text
    "savefig.dpi": 130,
}


def styled() -> Any:
    """A context, or decorator, within which to draw and save; the caller's settings return."""
    from matplotlib import rc_context

    return rc_context(SETTINGS)


def series(number: int) -> dict[str, Any]:
    """The colour, marker and line of the numbered series; the first 84 all differ."""
    parts = {"color": COLOURS, "marker": MARKERS, "linestyle": LINES}
    return {name: choices[number % len(choices)] for name, choices in parts.items()}


def save(figure: "Figure", stem: Path) -> Path:
    """Write a figure as PNG and PDF, and return the path of the PNG."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(f"{stem}.png", pil_kwargs={"compress_level": 3})
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    return Path(f"{stem}.png")
