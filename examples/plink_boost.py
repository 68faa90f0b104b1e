"""Wrap PLINK's BOOST test as a method.

Usage: python plink_boost.py PLINK DATA OUT
"""

import subprocess
import sys
from pathlib import Path

plink, data, out = sys.argv[1:]
# --epi1 1 reports every pair. PLINK writes into the working directory, which is new each time.
words = ["--fast-epistasis", "boost", "--epi1", "1", "--threads", "1", "--memory", "256"]
subprocess.run([plink, "--bfile", data, *words], check=True)

header, *rows = map(str.split, Path("plink.epi.cc").read_text().splitlines())
pairs = [dict(zip(header, row, strict=True)) for row in rows if "nan" not in row]
pairs.sort(key=lambda pair: -float(pair["STAT"]))

with Path(out).open("w") as file:
    print("# null: no interaction beyond main effects", file=file)
    print("snp1 snp2 score p_value selected", file=file)
    for rank, pair in enumerate(pairs):
        print(pair["SNP1"], pair["SNP2"], pair["STAT"], pair["P"], int(rank == 0), file=file)
