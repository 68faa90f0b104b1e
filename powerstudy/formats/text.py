"""Small text files that people write: any encoding, and YAML as plain data."""

import re
from pathlib import Path
from typing import Any

from powerstudy.errors import InputError

MAX_BYTES = 4_000_000
MAX_VALUES = 200_000
_TOO_MANY = f"the file holds more than the limit of {MAX_VALUES:,} values"


def decode(raw: bytes) -> str:
    """Return bytes as text, whether saved as UTF-8, UTF-16 or in the Windows code page."""
    from charset_normalizer import from_bytes

    encodings = ["ascii", "utf_8", "utf_16", "cp1252"]
    match = from_bytes(raw, cp_isolation=encodings, threshold=1.0).best()
    if match is None:
        raise InputError("this is not a text file; save it as UTF-8")
    return str(match)


def read_text(path: Path) -> str:
    """Return the text of a model or experiment file."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES // 10**6} MB")
    return decode(raw)


def parse_yaml(text: str) -> dict[str, Any]:
    """Return the `key: value` pairs of a YAML 1.2 text. Nothing in it is run or looked up.

    YAML 1.2 keeps `no` and `1:4` as text, where 1.1 would read False and 64.
    """
    from ruamel.yaml import YAML, YAMLError

    text = text.replace("\N{NO-BREAK SPACE}", " ")  # as pasted from a web page
    # Parsing is slow, so count the list items and keys roughly first.
    if len(re.findall(r",|(?<!\S)-\s|:\s", text)) > MAX_VALUES:
        raise InputError(_TOO_MANY)
    try:
        content = YAML(typ="safe", pure=True).load(text)
    except (YAMLError, RecursionError, ValueError, TypeError, KeyError, AssertionError) as error:
        mark = getattr(error, "problem_mark", None)
        line = f" at line {mark.line + 1}" if mark else ""
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        raise InputError(f"not valid YAML{line}: {problem}") from None
    if not isinstance(content, dict):
        found = "nothing" if content is None else f"{str(content)[:40]!r}"
        raise InputError(f"expected `key: value` lines, found {found}")
    _limit_size(content)
    return content


def _limit_size(content: Any) -> None:
    """Refuse aliases that multiply, or that contain themselves."""
    level, seen = [content], 0
    for _ in range(30):
        seen += sum(len(item) for item in level if isinstance(item, dict | list))
        if seen > MAX_VALUES:
            raise InputError(_TOO_MANY)
        level = [
            child
            for item in level
            if isinstance(item, dict | list)
            for child in (item.values() if isinstance(item, dict) else item)
        ]
    if level:
        raise InputError("the file is nested more than 30 levels deep")
