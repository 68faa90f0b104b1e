"""Plant an effect in real genotypes.

Each row's causal genotypes are drawn given its status, from the frequencies in the pool, and the
row is filled by a person who has them and has not served yet. When such people run out, repeating
them whole would do harm: a method could recognise the person in place of the effect, and chance
correlations in the pool would grow into associations. So a further row takes only the causal SNPs
and those linked to them from such a person, and all else from whoever has served least. That
second person, whose id the row carries, says nothing about its status.
"""

import numpy as np

from powerstudy.dataset import MISSING, Dataset
from powerstudy.errors import Infeasible, InputError, inside
from powerstudy.penetrance.model import Model
from powerstudy.simulation.cells import AFFECTED, ANYONE, UNAFFECTED, Cells, Lottery
from powerstudy.simulation.design import Design
from powerstudy.simulation.factors import Drawn, Factors
from powerstudy.simulation.genotypes import bands, slabs
from powerstudy.truth import Proxy

MIN_POOL = 50
MIN_PROXY_R2 = 0.2
_LINKED = 15  # people × r² is a chi-square; chance passes this once in 10,000
_TRIES = 50
_SLAB = 1 << 21


class PoolSource:
    """The real people, and the SNPs among theirs that can carry the effect."""

    def __init__(self, model: Model, design: Design, pool: Dataset) -> None:
        _check(design, pool)
        if not pool.is_snp.all():
            pool = pool.subset(snps=pool.is_snp)
        self.design, self._quantitative = design, model.quantitative
        self.calls, self.names = pool.genotypes, np.array(pool.names, object)
        self.factors = Factors(model, design)
        self.cells = Cells(model, self.factors.snp_axes.tolist())
        self.mean, self.variance = _moments(self.calls)
        loci = len(self.factors.mafs)
        available = len(self.names) - loci * design.hide_causal
        self.snps = design.snps or available
        if self.snps > available:
            raise Infeasible(f"snps is {self.snps}, but genotypes offers only {available}")
        if self.snps < (1 if design.hide_causal else loci):
            raise InputError(f"{self.snps} SNPs are too few for the {loci} causal SNPs")
        self.template = self.factors.template(pool.names[: self.snps])
        with inside("causal_snps" if design.causal_snps else "genotypes"):
            self._candidates = self._named(pool) if design.causal_snps else self._similar()
            # Found once here, so that no replicate can fail later.
            reserve = self._choose(np.random.default_rng(0))
            if reserve is None:
                raise Infeasible(
                    "found no set of unlinked SNPs at the model's MAFs whose genotypes allow "
                    "both cases and controls; change maf, maf_tolerance or causal_snps"
                )
        self._reserve = reserve

    def panel(self, rng: np.random.Generator) -> "PoolPanel":
        """Choose the causal SNPs and the columns of one replicate."""
        return PoolPanel(self, *(self._choose(rng) or self._reserve), rng)

    def strata(self, causal: np.ndarray) -> np.ndarray:
        """Turn causal SNPs × people into groups × people: each one's cell of the model's SNPs."""
        loci = len(self.factors.snp_axes)
        return 3 ** np.arange(loci)[::-1] @ causal.reshape(-1, loci, causal.shape[1])

    def _named(self, pool: Dataset) -> list[np.ndarray]:
        names, wanted = self.design.causal_snps, self.factors.mafs
        if len(set(names)) != len(wanted) or len(names) != len(wanted):
            raise InputError(f"name {len(wanted)} different SNPs, not {', '.join(names)}")
        columns = pool.columns(names)
        if not self.variance[columns].all():
            raise InputError(f"{names[self.variance[columns].argmin()]} does not vary")
        if not all(self._fits(maf)[column] for maf, column in zip(wanted, columns, strict=True)):
            real = ",".join(f"{mean / 2:.3g}" for mean in self.mean[columns])
            raise Infeasible(
                f"these SNPs have MAFs [{real}] but the model has {wanted.tolist()}, so its "
                "heritability would not hold; set maf to theirs, or raise maf_tolerance"
            )
        return list(columns[:, None])

    def _similar(self) -> list[np.ndarray]:
        mafs = self.factors.mafs
        candidates = [np.flatnonzero(self._fits(maf)) for maf in mafs]
        for maf, columns in zip(mafs, candidates, strict=True):
            if len(columns) < (needed := np.count_nonzero(mafs == maf)):
                raise Infeasible(
                    f"the model needs {needed} SNPs with a MAF within "
                    f"{self.design.maf_tolerance:g} of {maf:g}, but there are {len(columns)}; "
                    "change maf, or raise maf_tolerance"
                )
        return candidates

    def _fits(self, maf: float) -> np.ndarray:
        return (abs(self.mean / 2 - maf) <= self.design.maf_tolerance + 1e-9) & (self.variance > 0)

    def _choose(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray] | None:
        """Return the causal columns, and their genotypes (SNPs × people) with no call missing."""
        for _ in range(_TRIES):
            chosen: list[int] = []
            for columns in self._candidates:
                free = columns[~np.isin(columns, chosen)]
                chosen.append(rng.choice(free if len(free) else columns))
            causal = self.calls[:, chosen].T.copy()
            for calls in causal:
                unseen = calls == MISSING
                calls[unseen] = rng.choice(calls[~unseen], np.count_nonzero(unseen))
            r2 = np.triu(np.atleast_2d(np.corrcoef(causal)) ** 2, 1).max()
            unlinked = r2 < min(MIN_PROXY_R2, max(0.02, _LINKED / causal.shape[1]))
            weights = self.cells.weights[[UNAFFECTED, AFFECTED]][:, self.strata(causal)]
            possible = self._quantitative or (
                weights[1].any(axis=1).all() and weights[0].all(axis=0).any()
            )
            if possible and (unlinked or self.design.causal_snps):
                return np.array(chosen), causal
        return None


class PoolPanel:
    """The causal SNPs of one replicate, and the columns around them."""

    def __init__(
        self, source: PoolSource, chosen: np.ndarray, causal: np.ndarray, rng: np.random.Generator
    ) -> None:
        self._source, factors = source, source.factors
        self._columns = columns = _columns(source, chosen, rng)
        r2 = _r2(source, causal, columns)
        is_causal = np.isin(columns, chosen)
        linked = r2 * causal.shape[1] > _LINKED
        self._linked = np.flatnonzero(linked.any(axis=0) | is_causal)
        names = tuple(source.names[columns]) + factors.exposure_names
        template = source.template.replace(names=names)
        self.template, self._exposures = factors.place_exposures(template, rng)
        loci = source.names[chosen].tolist()
        proxies = [
            Proxy(names[column], loci[locus], min(1.0, float(r2[locus, column])))
            for locus, column in np.argwhere(linked & (r2 >= MIN_PROXY_R2) & ~is_causal)
        ]
        exposures = [names[column] for column in self._exposures]
        self.truth = factors.truth(loci, exposures, tuple(proxies))
        # People of one type have the same causal genotypes.
        self._strata, self._type, self._sizes = np.unique(
            source.strata(causal), axis=1, return_inverse=True, return_counts=True
        )
        chance = source.cells.weights / source.cells.weights[ANYONE]
        weights = self._sizes[None]
        for strata in self._strata:
            weights = (weights[:, None] * chance[:, strata]).reshape(-1, len(self._sizes))
        self._types = Lottery(weights)

    def draw(
        self, kinds: np.ndarray, cases: np.ndarray | None, rng: np.random.Generator, *, fresh: bool
    ) -> Drawn:
        """Draw people of these kinds (groups × people). No `fresh` row is a whole person."""
        source, sizes = self._source, self._sizes
        types = self._types.draw(3 ** np.arange(len(kinds))[::-1] @ kinds, rng) % len(sizes)
        queue = np.lexsort((rng.random(len(self._type)), self._type))
        turn = _turns(types)
        donors = queue[(sizes.cumsum() - sizes)[types] + turn % sizes[types]]
        spliced = (turn >= sizes[types]) | fresh
        ids = donors.copy()
        ids[spliced] = _least_used(donors[~spliced], len(queue), int(spliced.sum()), rng)
        calls = np.empty((len(ids), len(self.template.names)), np.int8)
        for rows in bands(len(ids), source.snps):
            calls[rows, : source.snps] = source.calls[np.ix_(ids[rows], self._columns)]
        region = np.ix_(donors[spliced], self._columns[self._linked])
        calls[np.ix_(spliced, self._linked)] = source.calls[region]
        levels = [
            source.cells.draw(kind, strata[types], rng)
            for kind, strata in zip(kinds, self._strata, strict=True)
        ]
        drawn = Drawn(calls, levels, ids)
        source.factors.fill_exposures(drawn, self._exposures, rng)
        return drawn


def _check(design: Design, pool: Dataset) -> None:
    keys = {"noise_maf": "", "ld_r2": "ld_block or ", "tags": "tag_r2 or ", "match_on": ""}
    for key, other in keys.items():
        if getattr(design, key):
            raise InputError(f"{other}{key} cannot be combined with real genotypes")
    if len(pool) < MIN_POOL:
        raise InputError(f"genotypes holds {len(pool)} people; at least {MIN_POOL} are needed")


def _moments(calls: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and variance of each SNP's observed calls."""
    counts = np.zeros((3, calls.shape[1]))
    for slab in slabs(calls, _SLAB):
        counts += [(slab == genotype).sum(axis=0) for genotype in range(3)]
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    mean = np.arange(3) @ shares
    return mean, (shares * (np.arange(3)[:, None] - mean) ** 2).sum(axis=0)


def _columns(source: PoolSource, chosen: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The causal SNPs and their nearest neighbours in the file, in the order of the dataset."""
    distance = abs(np.arange(len(source.names)) - chosen[:, None]).min(axis=0)
    shown = chosen[:0] if source.design.hide_causal else chosen
    others = distance.argsort(kind="stable")[len(chosen) :][: source.snps - len(shown)]
    return np.concatenate([shown, np.sort(others)])[source.factors.places(source.snps, rng)]


def _r2(source: PoolSource, causal: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Return causal SNPs × columns: r² among the people who have a call in that column."""
    standard = (causal.T - causal.mean(axis=1)) / causal.std(axis=1)
    mean = source.mean[columns].astype(np.float32)
    products, called = np.zeros((len(causal), len(columns))), np.zeros(len(columns))
    for rows in bands(len(standard), len(columns), _SLAB):
        calls = source.calls[rows].take(columns, axis=1)
        seen = calls != MISSING
        products += standard[rows].T.astype(np.float32) @ ((calls - mean) * seen)
        called += seen.sum(axis=0)
    scale = called**2 * source.variance[columns]
    return np.divide(products**2, scale, out=np.zeros_like(products), where=scale > 0)


def _turns(types: np.ndarray) -> np.ndarray:
    """How many earlier rows are of the same type as each row."""
    order = types.argsort(kind="stable")
    turn = np.empty_like(order)
    turn[order] = np.arange(len(types)) - types[order].searchsorted(types[order])
    return turn


def _least_used(used: np.ndarray, people: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """Choose `count` people: those not yet used, then everyone in turn. The order is random."""
    unused = rng.permutation(np.setdiff1d(np.arange(people), used))
    rounds = np.resize(rng.permutation(people), count)
    return rng.permutation(np.concatenate([unused, rounds])[:count])
