"""Finished work on disk: a folder per key, and in it a file per range of replicates."""

import logging
import zipfile
from collections.abc import Collection, Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from powerstudy.files import atomic
from powerstudy.study.work import Block
from powerstudy.variables import FINDINGS

MERGE_FILES, MERGE_ROWS = 16, 4096
"""So many files with fewer rows than this become one, so slow methods leave few files too."""

log = logging.getLogger(__name__)


class Store:
    """Blocks under `folder`. One process may write, while any number read."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._small: dict[str, dict[Path, Block]] = {}

    def add(self, key: str, block: Block) -> None:
        """Store a block. It is whole or absent, whenever the process dies."""
        small = self._small.setdefault(key, {})
        parts = {}
        if len(small) + 1 >= MERGE_FILES:
            parts = small.copy()
            block = _joined([*parts.values(), block])
            small.clear()
        path = self._write(key, block)
        for part in parts:
            part.unlink(missing_ok=True)
        if len(block["replicate"]) < MERGE_ROWS and "scores" not in block:
            small[path] = block

    def load(self, key: str, names: Collection[str] | None = None) -> Block | None:
        """Return one row per stored replicate, in order; a success replaces an earlier failure.

        A damaged file is passed over, so its replicates count as not run.
        """
        blocks = []
        for path in sorted((self.folder / key).glob("*.npz")):
            try:
                blocks.append(_read(path.read_bytes(), names))
            except FileNotFoundError:  # a running study merged it away just now
                if not path.is_symlink():
                    return self.load(key, names)
            except (zipfile.BadZipFile, ValueError, KeyError, EOFError, NotImplementedError):
                log.warning("%s is damaged; its replicates count as not run.", path)
                path.replace(path.with_suffix(".damaged"))
        return _joined(blocks) if blocks else None

    def _write(self, key: str, block: Block) -> Path:
        replicates = block["replicate"]
        stem = f"{replicates[0]:07}-{replicates[-1]:07}"
        path, again = self.folder / key / f"{stem}.npz", 0
        while path.exists():  # a retry of the failures in a range
            path = path.with_name(f"{stem}.{(again := again + 1)}.npz")
        with atomic(path) as scratch, scratch.open("wb") as file:
            np.savez(file, **block)  # type: ignore[arg-type]
        return path


def _read(content: bytes, names: Collection[str] | None) -> Block:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        # Reading a member whole verifies its checksum.
        members = {name.removesuffix(".npy"): archive.read(name) for name in archive.namelist()}
    wanted = {"replicate", "failed", *(members if names is None else members.keys() & names)}
    return {name: np.lib.format.read_array(BytesIO(members[name])) for name in wanted}


def _joined(blocks: Sequence[Block]) -> Block:
    """Join blocks, which may differ in their columns and in the widths of those."""
    ends = np.cumsum([len(block["replicate"]) for block in blocks])
    whole = {}
    for name in set().union(*blocks):
        if name not in FINDINGS:
            whole[name] = np.concatenate([block[name] for block in blocks])
            continue
        parts = [
            (end, block[name]) for end, block in zip(ends, blocks, strict=True) if name in block
        ]
        widths = np.max([part.shape for _, part in parts], axis=0)[1:]
        whole[name] = np.full((ends[-1], *widths), FINDINGS[name].empty, FINDINGS[name].dtype)
        for end, part in parts:
            whole[name][slice(end - len(part), end), *map(slice, part.shape[1:])] = part
    order = np.lexsort((whole["failed"], whole["replicate"]))
    rows = order[np.unique(whole["replicate"][order], return_index=True)[1]]
    return {name: column[rows] for name, column in whole.items()}
