"""Score a stored study again and redraw it. Nothing is simulated, and nothing recorded is run.

  powerstudy report results/he2009_two_locus
  powerstudy report results/he2009_two_locus success=contains

The keys are success, top_k, alpha, proxy_r2 and groups. A study scored in another way is written
to a folder of its own under rescored/, and an unfinished one to unfinished/.
"""

import argparse
import json
import sys
from pathlib import Path


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("study", metavar="DIR", help="a study's folder, or its result.nc")
    parser.add_argument("overrides", nargs="*", metavar="key=value")
    parser.add_argument("--out", type=Path, metavar="DIR", help="write the report here")


def execute(args: argparse.Namespace) -> None:
    from powerstudy.api import redraw
    from powerstudy.report.study import json_report, terminal_report
    from powerstudy.study.overrides import parse_overrides

    result, folder = redraw(args.study, parse_overrides(args.overrides), args.out)
    if args.json:
        print(json.dumps(json_report(result) | {"folder": str(folder)}, indent=2))
    else:
        print(terminal_report(result), flush=True)
    print(f"Report: {folder / 'report.html'}", file=sys.stderr)
