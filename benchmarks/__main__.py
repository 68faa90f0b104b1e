"""Time the product, beside the peers that are installed, and print Markdown tables.

Each suite is a file `bench_<name>.py` whose `rows()` yields `Row`s. They report CPU time on one
core, except `startup`, `cores` and `million`, which report wall time and need an idle machine.
"""

import argparse
import os
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks import tables
from benchmarks.harness import CACHE, Row
from powerstudy.kernels.threads import limit_threads

# Peers inherit these. Java and NumPy choose their instructions as they start.
_AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx2,+avx,+fma,+bmi,+bmi2,+popcnt,+lzcnt,+sse4.2,+ssse3",
    "NUMBA_CACHE_DIR": str(CACHE / "avx2"),
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    "OPENBLAS_CORETYPE": "Haswell",
    "JAVA_TOOL_OPTIONS": "-XX:UseAVX=2",
}


def main() -> None:
    """Run the suites that the command line names."""
    known = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(known)} (default: all)")
    parser.add_argument(
        "--no-avx512", action="store_true", help="keep to AVX2; the default suite is then peers"
    )
    args = parser.parse_args()
    if unknown := set(args.suites) - set(known):
        parser.error(f"there is no suite {min(unknown)}; choose from {', '.join(known)}")
    if args.no_avx512:
        again = [sys.executable, "-m", "benchmarks", *(args.suites or ["peers"])]
        fiuncho = {"POWERSTUDY_FIUNCHO": os.environ.get("POWERSTUDY_FIUNCHO_AVX2", "")}
        sys.exit(subprocess.call(again, env=os.environ | _AVX2 | fiuncho))
    for suite in args.suites or known:
        print(f"\n### {suite}", flush=True)
        with limit_threads(1), threadpool_limits(1):
            rows = import_module(f"benchmarks.bench_{suite}").rows()
            for line in tables.lines(map(_announced, rows)):
                print(line, flush=True)


def _announced(row: Row) -> Row:
    """A table is printed only when it is whole, so progress goes to standard error."""
    times = (row.cost and row.cost.seconds, row.peer_seconds)
    print(row.work, row.case, *(tables.time(one) for one in times if one), file=sys.stderr)
    return row


if __name__ == "__main__":
    main()
