"""An evolved network as a plain nested value."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Operator = Literal["+", "-", "*", "/"]


class Input(NamedTuple):
    """One dummy variable of a factor.

    For 0, 1 and 2 minor alleles a SNP's `linear` contrast is -1, 0, 1 and its `quadratic` one
    -1, 2, -1. An exposure's contrast `=k` is 1 at level k and -1 at the others.
    """

    factor: str
    contrast: str

    def __str__(self) -> str:
        return f"{self.factor}[{self.contrast}]"


class Link(NamedTuple):
    """A weight times an input, another neuron, or the constant 1 (None)."""

    weight: float
    source: "Neuron | Input | None"

    def __str__(self) -> str:
        return f"{self.weight:.4g}" if self.source is None else f"{self.weight:.4g}*{self.source}"


@dataclass(frozen=True)
class Neuron:
    """The logistic function of its links, folded from left to right with one operator.

    Division by zero makes the output 1. A network is its output neuron, and predicts a case where
    that is above 0.5.

    >>> print(Neuron("+", (Link(2.0, Input("rs1", "linear")), Link(-0.5, None))))
    logistic((2*rs1[linear]) + (-0.5))
    """

    operator: Operator
    links: tuple[Link, ...]

    @property
    def factors(self) -> set[str]:
        """The factors that appear in the network, whether or not they sway its output."""
        names: set[str] = set()
        for _, source in self.links:
            if source is not None:
                names |= source.factors if isinstance(source, Neuron) else {source.factor}
        return names

    def __str__(self) -> str:
        terms = f" {self.operator} ".join(f"({link})" for link in self.links)
        return f"logistic({terms})"
