"""People whose SNPs are all simulated: causal ones, their tags, and noise."""

import numpy as np

from powerstudy.errors import Infeasible, InputError, inside, unknown
from powerstudy.penetrance.model import Model
from powerstudy.simulation.cells import AFFECTED, UNAFFECTED, Cells
from powerstudy.simulation.design import Design
from powerstudy.simulation.factors import Drawn, Factors
from powerstudy.simulation.genotypes import (
    allele_cutoffs,
    genotypes,
    linked,
    linked_cutoffs,
    slabs,
)
from powerstudy.truth import Proxy

DEFAULT_SNPS = 20


class SyntheticSource:
    """What all replicates share. Unshuffled, the SNPs run: causal, tags, noise."""

    def __init__(self, model: Model, design: Design) -> None:
        self.design = design
        self.snps = design.snps or DEFAULT_SNPS
        self.factors = Factors(model, design)
        self.cells = Cells(model, _matched_axes(model, design))
        weights = self.cells.weights
        if not design.population_controls and weights[AFFECTED, weights[UNAFFECTED] <= 0].any():
            raise Infeasible("some cases can have no matched control: all like them are affected")
        mafs = self.factors.mafs
        self.shown = 0 if design.hide_causal else len(mafs)
        self.tagged = np.arange(len(mafs)).repeat(design.tags or 0)
        self.planted = self.shown + len(self.tagged)
        if self.snps < self.planted:
            what = "causal SNPs and tags" if design.tags else "causal SNPs"
            raise InputError(
                f"snps is {self.snps}, fewer than the {self.planted} {what} of {model.name}"
            )
        tag_mafs = np.full(len(self.tagged), design.tag_maf or mafs[self.tagged])
        with inside("tag_r2"):
            self.tag_cutoffs = linked_cutoffs(tag_mafs, mafs[self.tagged], design.tag_r2 or 0)
        # Noise repeats the MAFs of the planted columns in turn, so a MAF gives nothing away.
        like = [*mafs[: self.shown], *tag_mafs] or [*mafs] or [0.5]
        self._like = np.array([design.noise_maf] if isinstance(design.noise_maf, float) else like)
        self._common = None
        if not isinstance(design.noise_maf, tuple) and np.ptp(self._like) == 0:
            self._common = allele_cutoffs(self._like[0], self._like[0])
        self.template = self.factors.template(tuple(f"SNP{n + 1}" for n in range(self.snps)))

    def panel(self, rng: np.random.Generator) -> "SyntheticPanel":
        """Lay out the columns of one replicate."""
        return SyntheticPanel(self, rng)

    def noise(
        self, columns: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Return the cutoffs of every column, and those that link each block of noise SNPs."""
        design = self.design
        if self._common is not None and not design.ld_r2:
            return self._common, None
        size = design.ld_block or 1
        blocks = -(-len(columns) // size)
        if isinstance(design.noise_maf, tuple):
            block_mafs = rng.uniform(design.noise_maf[0], design.noise_maf[1], blocks)
        else:
            block_mafs = self._like[np.arange(blocks) % len(self._like)]
        mafs = np.zeros(len(self.template.names))
        mafs[columns] = block_mafs.repeat(size)[: len(columns)]
        links = linked_cutoffs(block_mafs, block_mafs, design.ld_r2) if design.ld_r2 else None
        return allele_cutoffs(mafs, mafs), links


class SyntheticPanel:
    """The column order and noise frequencies of one replicate."""

    def __init__(self, source: SyntheticSource, rng: np.random.Generator) -> None:
        self._source, factors = source, source.factors
        columns = factors.places(source.snps, rng)
        self._causal = columns[: source.shown].tolist()
        self._tags = columns[source.shown : source.planted].tolist()
        self._noise = columns[source.planted :]
        self._cutoffs, self._links = source.noise(self._noise, rng)
        self.template, self._exposures = factors.place_exposures(source.template, rng)
        names = self.template.names
        causal = [names[column] for column in self._causal]
        causal = causal or [f"HIDDEN{number + 1}" for number in range(len(factors.mafs))]
        proxies = [
            Proxy(names[column], causal[source.tagged[number]], source.design.tag_r2 or 0.0)
            for number, column in enumerate(self._tags)
        ]
        exposures = [names[column] for column in self._exposures]
        self.truth = factors.truth(causal, exposures, tuple(proxies))

    def draw(
        self, kinds: np.ndarray, cases: np.ndarray | None, rng: np.random.Generator, *, fresh: bool
    ) -> Drawn:
        """Draw people of these kinds (groups × people). All are new, so `fresh` changes nothing."""
        source = self._source
        levels = [source.cells.draw(kind, self._strata(kind, cases, rng), rng) for kind in kinds]
        calls = np.empty((kinds.shape[1], len(self.template.names)), np.int8)
        for slab in slabs(calls):
            genotypes(slab.shape, self._cutoffs, rng, out=slab)
        if self._links is not None:
            self._link_blocks(calls, self._links, rng)
        axes = source.factors.snp_axes.tolist()
        causal = [group[axis] for group in levels for axis in axes]
        for column, values in zip(self._causal, causal, strict=False):
            calls[:, column] = values
        for number, column in enumerate(self._tags):
            partner = causal[source.tagged[number]][:, None]
            calls[:, column] = linked(partner, source.tag_cutoffs[:, number], rng)[:, 0]
        drawn = Drawn(calls, levels)
        source.factors.fill_exposures(drawn, self._exposures, rng)
        return drawn

    def _strata(
        self, kinds: np.ndarray, cases: np.ndarray | None, rng: np.random.Generator
    ) -> np.ndarray | None:
        """Give each matched set the exposures of its case."""
        return None if cases is None else self._source.cells.draw_strata(kinds, rng)[cases]

    def _link_blocks(self, calls: np.ndarray, links: np.ndarray, rng: np.random.Generator) -> None:
        """Redraw each SNP of a block, but the first, beside the one before it."""
        size = self._source.design.ld_block or 1
        for slab in slabs(calls, 1 << 22):
            previous = slab[:, self._noise[::size]]
            for step in range(1, min(size, len(self._noise))):
                columns = self._noise[step::size]
                previous = linked(previous[:, : len(columns)], links[:, : len(columns)], rng)
                slab[:, columns] = previous


def _matched_axes(model: Model, design: Design) -> list[int]:
    exposures = [name for name, maf in zip(model.loci, model.maf, strict=True) if maf is None]
    for name in design.match_on:
        if not exposures:
            raise InputError(f"match_on names {name!r}, but {model.name} has no exposure")
        if name not in exposures:
            raise unknown("exposure in match_on", name, exposures)
    return sorted({model.loci.index(name) for name in design.match_on})
