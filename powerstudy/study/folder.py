"""A study's folder: its lock, its record while it is unfinished, and its result files."""

import json
import logging
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from powerstudy.errors import InputError
from powerstudy.files import atomic, remove_scratch, write_text
from powerstudy.study.store import Store
from powerstudy.variables import FORMAT_VERSION

if TYPE_CHECKING:
    import xarray as xr

OUTPUTS = (
    "summary.csv",
    "comparisons.csv",
    "published.csv",
    "report.html",
    "figures",
    "tables",
    "rescored",
    "result.nc",  # last, so that a move that is cut short is taken up again
)

log = logging.getLogger(__name__)


class Folder:
    """Where one study lives."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.store = Store(self.path / "blocks")
        self.result_file = self.path / "result.nc"
        self.pending_file = self.path / "unfinished.json"

    @contextmanager
    def held(self) -> Iterator["Folder"]:
        """Be the only writer. The system frees the lock when a process is killed."""
        from filelock import FileLock, Timeout

        ours = any(map(Path.exists, (self.result_file, self.pending_file, self.store.folder)))
        if not ours and (theirs := [name for name in OUTPUTS if (self.path / name).exists()]):
            raise InputError(
                f"{self.path} has a {theirs[0]} that is not from a study; choose another folder"
            )
        lock = FileLock(self.path / ".lock")
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"another run is using {self.path}; wait for it, or choose another folder"
            ) from None
        except OSError as error:
            reason = "it is a file" if self.path.is_file() else error.strerror
            raise InputError(
                f"cannot write to the folder {self.path} ({reason}); choose another with --out"
            ) from None
        try:
            for place in (
                self.path,
                self.path / "figures",
                self.path / "tables",
                *self.store.folder.glob("*"),
            ):
                remove_scratch(place)
            yield self
        finally:
            lock.release()

    def begin(self, record: Mapping[str, Any]) -> None:
        """Note the study under way, so that it can be reported before it ends."""
        write_text(self.pending_file, json.dumps(record))

    def save(self, result: "xr.Dataset") -> None:
        """Write `result.nc`. The files of a different study move to `earlier/` first."""
        with atomic(self.result_file) as scratch:
            scratch.write_bytes(_netcdf(result))
            if self.result_file.exists() and not _supersedes(result, self.result_file):
                self._set_aside()
        self.pending_file.unlink(missing_ok=True)

    def _set_aside(self) -> None:
        places = (self.path / "earlier" / str(number) for number in count(1))
        place = next(place for place in places if not (place / "result.nc").exists())
        place.mkdir(parents=True, exist_ok=True)
        for name in OUTPUTS:
            if (self.path / name).is_dir():  # it may have been moved, and drawn again since
                shutil.copytree(self.path / name, place / name, dirs_exist_ok=True)
                shutil.rmtree(self.path / name)
            elif (self.path / name).exists():
                (self.path / name).replace(place / name)
        log.info("The earlier result is now in %s.", place)


def load_result(path: str | os.PathLike[str]) -> "xr.Dataset":
    """Return the study in a folder, finished or not, or in a `result.nc`. Nothing in it is run.

    >>> load_result("results/he").power.sel(detector="mdr")  # doctest: +SKIP
    """
    from powerstudy.study.result import assemble

    folder = Folder(path)
    pending = None
    with suppress(FileNotFoundError, NotADirectoryError):  # a running study may end at any moment
        pending = folder.pending_file.read_bytes()
    if pending is not None:
        with _readable(folder.pending_file):
            return assemble(_known(json.loads(pending)), folder.store)
    file = folder.path if folder.path.is_file() else folder.result_file
    if not file.exists():
        raise InputError(f"{path} holds no study; `powerstudy run` writes to results/<experiment>/")
    with _open(file) as result:
        return result.load().assign(reason=result.reason.astype(object))


def holds_study(path: Any) -> bool:
    """Whether this is a study's folder or result file."""
    if not isinstance(path, str | os.PathLike):
        return False
    folder = Folder(path)
    files = folder.result_file, folder.pending_file
    return folder.path.suffix == ".nc" or any(map(os.path.isfile, files))


@contextmanager
def _open(file: Path) -> Iterator["xr.Dataset"]:
    import xarray as xr

    with _readable(file), xr.open_dataset(file, engine="h5netcdf", phony_dims="sort") as result:
        _known(json.loads(result.attrs["record"]))
        yield result


@contextmanager
def _readable(file: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{file}: {error}") from None
    except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
        raise InputError(f"{file} is damaged, or is not a powerstudy result ({error})") from None


def _known(record: dict[str, Any]) -> dict[str, Any]:
    if record["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"it has format {record['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade powerstudy"
        )
    return record


def _supersedes(result: "xr.Dataset", file: Path) -> bool:
    """Whether the file holds the same study, and no more of it."""
    try:
        with _open(file) as earlier:
            old, new = [json.loads(study.attrs["record"]) for study in (earlier, result)]
    except InputError:
        return False
    same = all(old[key] == new[key] for key in ("experiment", "scenarios"))
    return same and new["finished"] >= old["finished"]


def _netcdf(result: "xr.Dataset") -> memoryview:
    """Encode in memory: HDF5 can crash the process when the disk fills under it."""
    from xarray.backends import H5NetCDFStore

    encoding: dict[Any, dict[str, Any]] = {
        name: {"zlib": True, "complevel": 1, "shuffle": True}
        for name, variable in result.data_vars.items()
        if variable.size > 1000 and variable.dtype != object
    }
    encoding["status"] = {"dtype": "S1", "zlib": True, "complevel": 1}
    # `to_netcdf` would ask the caller's Dask client, if any, for a lock on the buffer, and fail.
    with H5NetCDFStore.open(buffer := BytesIO(), mode="w", lock=False) as store:
        result.drop_encoding().dump_to_store(store, encoding=encoding)
    return buffer.getbuffer()
