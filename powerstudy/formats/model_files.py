"""Read a model file of any known format as the keys of our own."""

import re
from typing import Any

from powerstudy.formats.epigen import read_epigen_ini, read_epigen_xml
from powerstudy.formats.gametes import read_gametes
from powerstudy.formats.text import parse_yaml
from powerstudy.formats.toxo import read_toxo


def read_model_file(text: str, suffix: str) -> list[dict[str, Any]]:
    """Return the settings of each table in a file, whose suffix or content tells its kind."""
    if suffix in (".yaml", ".yml", ".json"):
        return [parse_yaml(text)]
    if suffix == ".xml" or text.lstrip().startswith(("<?xml", "<ParametrizedModel")):
        return [read_epigen_xml(text)]
    if suffix == ".ini" or re.search(r"\[model (type|definition)]", text, re.IGNORECASE):
        return [read_epigen_ini(text)]
    if re.search(r"attribute[ \t]+names|minor allele frequencies[ \t]*:", text, re.IGNORECASE):
        return read_gametes(text)
    if suffix == ".csv" or re.search(r'^[ "]*[Aa]{2}[Bb]{2}', text, re.MULTILINE):
        return [read_toxo(text)]
    return [parse_yaml(text)]
