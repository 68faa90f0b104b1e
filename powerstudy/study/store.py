"""Finished work on disk: a folder per key, and in it a file per range of replicates.

A file is one NumPy record array. Its name ends in a digest of its bytes, so no damage goes unseen.
"""

import hashlib
import logging
from collections.abc import Collection, Iterable, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from powerstudy.files import atomic
from powerstudy.study.work import Block
from powerstudy.variables import FINDINGS

MERGE_FILES, MERGE_BYTES = 16, 2**20
"""So many files under this size become one, so that slow methods leave few files too."""

log = logging.getLogger(__name__)


class Store:
    """Blocks under `folder`. One process may write, while any number read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._damaged: set[Path] = set()

    def add(self, key: str, block: Block, *, last: bool = False) -> None:
        """Store a block. It is whole or absent, whenever the process dies.

        With `last`, no more are expected for now, so the key's small files are merged at once.
        """
        files = self._files(key)
        small = [path for path, size in files.items() if size < MERGE_BYTES]
        merged = small if last or len(small) + 1 >= MERGE_FILES else []
        written = _write(self.folder / key, _joined([block, *self._read(merged, None)]))
        for path in {*merged, *self._damaged.intersection(files)} - {written}:
            path.unlink(missing_ok=True)
        self._damaged.discard(written)

    def load(self, key: str, names: Collection[str] | None = None) -> Block | None:
        """Return one row per stored replicate, in order; a success replaces a failure.

        A damaged file is passed over, so its replicates count as not run. Nothing is written.
        """
        try:
            blocks = self._read(self._files(key), names)
        except FileNotFoundError:  # a running study merged a file away just now
            return self.load(key, names)
        return _joined(blocks) if blocks else None

    def _files(self, key: str) -> dict[Path, int]:
        """The sizes of a key's files, newest first."""
        stats = {
            path: path.stat() for path in (self.folder / key).glob("[0-9]*.npy") if path.is_file()
        }
        newest = sorted(stats, key=lambda path: -stats[path].st_mtime_ns)
        return {path: stats[path].st_size for path in newest}

    def _read(self, paths: Iterable[Path], names: Collection[str] | None) -> list[Block]:
        blocks = []
        for path in paths:
            content = path.read_bytes()
            if path.stem.endswith(_digest(content)):
                blocks.append(_columns(np.lib.format.read_array(BytesIO(content)), names))
            elif path not in self._damaged:
                self._damaged.add(path)
                log.warning("%s is damaged; its replicates count as not run.", path)
        return blocks


def _write(folder: Path, block: Block) -> Path:
    block = {**block, "message": block["message"].astype(bytes)}
    layout = [(name, block[name].dtype, block[name].shape[1:]) for name in sorted(block)]
    rows = np.empty(len(block["replicate"]), layout)
    for name, column in block.items():
        rows[name] = column
    np.save(buffer := BytesIO(), rows)
    content, (first, last) = buffer.getvalue(), block["replicate"][[0, -1]]
    path = folder / f"{first:07}-{last:07}-{_digest(content)}.npy"
    with atomic(path) as scratch:
        scratch.write_bytes(content)
    return path


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _columns(rows: np.ndarray, names: Collection[str] | None) -> Block:
    # Messages become objects, or one long one would widen every row that it is joined to.
    return {
        name: rows[name].astype(object) if name == "message" else rows[name].copy()
        for name in rows.dtype.names or ()
        if names is None or name in ("replicate", "failed", *names)
    }


def _joined(blocks: Sequence[Block]) -> Block:
    """Join blocks, which may differ in their columns and in the widths of those.

    Of the rows for one replicate, the first success is kept, or else the first failure.
    """
    if len(blocks) == 1:
        return blocks[0]
    replicate, failed = (
        np.concatenate([block[name] for block in blocks]) for name in ("replicate", "failed")
    )
    order = np.lexsort((failed, replicate))
    rows = order[np.unique(replicate[order], return_index=True)[1]]
    return {name: _stacked(name, blocks)[rows] for name in set().union(*blocks)}


def _stacked(name: str, blocks: Sequence[Block]) -> np.ndarray:
    if name not in FINDINGS:
        return np.concatenate([block[name] for block in blocks])
    ends = np.cumsum([len(block["replicate"]) for block in blocks])
    parts = [(end, block[name]) for end, block in zip(ends, blocks, strict=True) if name in block]
    widths = np.max([part.shape for _, part in parts], axis=0)[1:]
    column = np.full((ends[-1], *widths), FINDINGS[name].empty, FINDINGS[name].dtype)
    for end, part in parts:
        column[slice(end - len(part), end), *map(slice, part.shape[1:])] = part
    return column
