"""Read a model file of any known format as the keys of our own."""

from typing import Any

from powerstudy.formats.text import parse_yaml


def read_model_file(text: str, suffix: str) -> list[dict[str, Any]]:
    """Return the settings of each table in a file."""
    return [parse_yaml(text)]
