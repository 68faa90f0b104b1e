"""Give a simulator the real genotypes that its design names."""

from functools import lru_cache
from pathlib import Path

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.penetrance.model import Model
from powerstudy.simulation.design import Design
from powerstudy.simulation.simulator import Simulator


def make_simulator(model: Model, design: Design, seed: int) -> Simulator:
    """Return the simulator of one scenario. The scenarios of a study share one copy of the file."""
    if design.genotypes is None:
        return Simulator(model, design, seed)
    path = Path(design.genotypes).expanduser().absolute()
    if not path.name:
        raise InputError(f"genotypes cannot be {design.genotypes!r}: expected a file")
    # A PLINK file set is several files of one stem, and any of them may have changed.
    files = [file for file in sorted(path.parent.glob("*")) if file.name.startswith(path.stem)]
    stamps = [(file.stat().st_mtime_ns, file.stat().st_size) for file in files if file.is_file()]
    return Simulator(model, design, seed, _read(path, tuple(stamps)))


@lru_cache(maxsize=1)
def _read(path: Path, _stamps: object) -> Dataset:
    from powerstudy.formats.read import read_genotypes

    return read_genotypes(path)
