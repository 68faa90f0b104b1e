"""What a simulation planted. Methods never see it."""

from dataclasses import dataclass
from typing import NamedTuple


class Proxy(NamedTuple):
    """A column `name` in linkage disequilibrium with the causal SNP `locus`."""

    name: str
    locus: str
    r2: float


@dataclass(frozen=True)
class Truth:
    """The causal factors of one simulated dataset.

    Attributes:
        groups: Names of the factors that act together, in the model's locus order. There are
            several groups under genetic heterogeneity, and none when the model has no effect.
        hidden: Causal names that are not among the dataset's columns.
        proxies: The columns that tag a causal SNP.
    """

    groups: tuple[tuple[str, ...], ...]
    hidden: tuple[str, ...] = ()
    proxies: tuple[Proxy, ...] = ()

    @property
    def causal(self) -> tuple[str, ...]:
        """Every causal name, group after group."""
        return tuple(name for group in self.groups for name in group)
