"""Time the product on one core, beside the peers that are installed, and print a Markdown table.

Each suite is a file `bench_<name>.py` whose `rows()` yields `Row`s.
"""

import argparse
from importlib import import_module
from pathlib import Path

from threadpoolctl import threadpool_limits

from benchmarks.harness import Row
from powerstudy.kernels.threads import limit_threads


def _time(seconds: float) -> str:
    return f"{seconds * 1000:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def _line(row: Row) -> str:
    peer, ratio = row.peer and f"{row.peer}: not installed", ""
    if row.peer_seconds is not None:
        times = row.peer_seconds / row.seconds
        peer = f"{row.peer}: {_time(row.peer_seconds)}"
        ratio = f"{times:,.0f}×" if times >= 20 else f"{times:.1f}×"
    target = f"{row.target:,g}×" if row.target else ""
    return f"| {row.work} | {_time(row.seconds)} | {peer} | {ratio} | {target} | {row.note} |"


def main() -> None:
    suites = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", help=f"any of {', '.join(suites)} (default: all)")
    for suite in parser.parse_args().suites or suites:
        rows = import_module(f"benchmarks.bench_{suite}").rows
        print(f"\n### {suite}\n\n| Work | powerstudy | Peer | Ratio | Target | Note |")
        print("|---" * 6 + "|")
        with limit_threads(1), threadpool_limits(1):
            for row in rows():
                print(_line(row), flush=True)


if __name__ == "__main__":
    main()
