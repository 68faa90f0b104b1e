"""Check that the copy installed in the given folder finds its own files and runs a study."""

import sys
from importlib.resources import files
from pathlib import Path

from powerstudy.cli.main import main

for package in ("", ".conf", ".models", ".experiments"):
    place = Path(str(files(f"powerstudy{package}")))
    if not place.is_relative_to(sys.argv[1]):
        sys.exit(f"powerstudy{package} was found in {place}, not in the installed copy")
study = ["he2009_two_locus", "models=[he2009/two_locus_8]", "methods=[mdr]", "replicates=5"]
sys.exit(main(["run", *study]))
