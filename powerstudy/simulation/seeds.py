"""Seeds that come from what is simulated, so that nothing else can change a number."""

import hashlib
import json
from dataclasses import replace
from typing import Any

import numpy as np

from powerstudy.dataset import Dataset
from powerstudy.penetrance.model import Model
from powerstudy.settings import changed
from powerstudy.simulation.design import Design


def identity(model: Model, design: Design, seed: int, pool: Dataset | None) -> str:
    """Digest the seed, the model's tables, the pool's content and a resolved design."""
    settings = changed(replace(design, genotypes=None))
    if design.match_on:
        settings["match_on"] = sorted(map(model.loci.index, design.match_on))
    if model.quantitative:
        settings |= {"cases": design.cases + design.controls, "controls": 0}
    described = [seed, model.penetrance.shape, model.maf, model.sd, sorted(settings.items())]
    digest = hashlib.sha256(json.dumps(_rounded(described)).encode())
    for table in (model.penetrance, model.frequencies):
        # Single precision hides the last digits of a solver, which differ between machines.
        digest.update((table.round(12) + 0.0).astype("<f4").tobytes())
    if pool is not None:
        digest.update(json.dumps(pool.names).encode())
        digest.update(pool.genotypes.data)
    return digest.hexdigest()[:32]


def stream(identity: str, replicate: int, purpose: str) -> np.random.Generator:
    """Return the generator of one purpose within one replicate."""
    digest = hashlib.blake2b(f"{identity}/{replicate}/{purpose}".encode(), digest_size=16)
    return np.random.Generator(np.random.SFC64(np.frombuffer(digest.digest(), "<u4")))


def _rounded(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_rounded(item) for item in value]
    return f"{value:.10g}" if isinstance(value, float) else value
