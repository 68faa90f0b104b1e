"""Digests of source code, so that caches and stored work go stale exactly when it changes."""

import hashlib
import re
from functools import cache
from pathlib import Path

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^\s*from (powerstudy[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def source_digest(*modules: str) -> str:
    """Hash these modules of the package together with all of it that they import."""
    reached: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in reached:
            reached.add(module)
            waiting += _read(module)[1]
    return hashlib.sha256(b"".join(_read(name)[0] for name in sorted(reached))).hexdigest()[:16]


@cache
def _read(module: str) -> tuple[bytes, list[str]]:
    path = _ROOT.joinpath(*module.split(".")).with_suffix(".py")
    if not path.is_file():  # a package, or a name imported from a module
        return b"", []
    source = path.read_bytes().replace(b"\r\n", b"\n")
    imported = []
    for home, names in _IMPORT.findall(source):
        imported.append(home.decode())
        imported += [(home + b"." + name).decode() for name in re.findall(rb"\w+", names)]
    return source, imported
