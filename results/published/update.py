"""Bring these pages up to date with the runs under a results folder.

python -m results.published.update [results]
"""

import re
import sys
from pathlib import Path

from results.published.runs import HERE, RUNS
from results.published.tables import TABLES

PAGES = sorted(HERE.rglob("README.md"))
_SLOT = re.compile(r"(<!-- table: (.+?) -->\n).*?(<!-- end -->)", re.DOTALL)


def filled(page: Path) -> str:
    """Return a page with each `<!-- table: NAME ARGUMENTS -->` made anew from the CSV files."""

    def fill(slot: re.Match[str]) -> str:
        name, *arguments = slot[2].split()
        return f"{slot[1]}\n{TABLES[name](*arguments)}\n\n{slot[3]}"

    return _SLOT.sub(fill, page.read_text(encoding="utf-8"))


def main(results: str = "results") -> None:
    """Keep the files of each finished run, and fill in the tables."""
    for run in RUNS.values():
        if (Path(results, run.folder) / "result.nc").exists():
            run.keep(Path(results, run.folder))
    for page in PAGES:
        page.write_text(filled(page), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
