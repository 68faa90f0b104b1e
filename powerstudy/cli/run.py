"""Run power studies, or what their folders still lack of them.

powerstudy run he2009_two_locus
powerstudy run my_sweep.yaml replicates=1000 cases=400 methods.mdr.folds=5
powerstudy run he2009_two_locus maf=0.3,0.4        values with commas make a grid axis
powerstudy run results/old --out results/again     rerun from a result's own record
"""

import argparse
import json
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from powerstudy.cli.console import progress_bar
from powerstudy.errors import InputError
from powerstudy.words import counted, duration

if TYPE_CHECKING:
    from powerstudy.study.plan import Plan


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "words",
        nargs="+",
        metavar="EXPERIMENT|key=value",
        help="names from `powerstudy list experiments` or paths, and settings to override",
    )
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: results/EXPERIMENT")
    parser.add_argument("--jobs", type=int, metavar="N", help="workers; default: the allowed cores")
    parser.add_argument("--dry-run", action="store_true", help="estimate the work and the time")
    parser.add_argument("--trust", action="store_true", help="run the code that a result names")


def execute(args: argparse.Namespace) -> None:
    from powerstudy import api
    from powerstudy.report.study import json_report, terminal_report
    from powerstudy.study.overrides import parse_overrides

    names = [word for word in args.words if _is_experiment(word)]
    if not names:
        raise InputError("name an experiment; `powerstudy list experiments` shows them")
    overrides = parse_overrides(word for word in args.words if word not in names)
    plans = [_prepare(name, overrides, args.trust) for name in names]
    folders = [api.folder_of(plan, args.out) for plan in plans]
    if args.out and len(plans) > 1:
        folders = [args.out / api.folder_of(plan, None).name for plan in plans]
    if len(set(folders)) < len(folders):
        raise InputError("two of these experiments have one name, and would share a folder")
    outputs = []
    for plan, folder in zip(plans, folders, strict=True):
        if args.dry_run:
            output: dict[str, Any] = {
                "experiment": plan.record["name"],
                **api.estimate(plan, folder, args.jobs),
            }
            text = _estimate_in_words(output)
        else:
            result = _run(plan, folder, args.jobs)
            output, text = json_report(result) if args.json else {}, terminal_report(result)
        outputs.append(output | {"folder": str(folder)})
        if not args.json:
            print(text, flush=True)
        if not args.dry_run:
            print(f"Report: {folder / 'report.html'}", file=sys.stderr)
    if args.json:
        print(json.dumps(outputs if len(outputs) > 1 else outputs[0], indent=2))


def _is_experiment(word: str) -> bool:
    return os.path.exists(word) or ("=" not in word and not word.startswith("~"))  # noqa: PTH110


def _prepare(name: str, overrides: dict[str, Any], trust: bool) -> "Plan":
    from powerstudy import api

    try:
        return api.prepare(name, overrides, trust=trust)
    except api.Untrusted as refusal:
        if not (sys.stdin and sys.stdin.isatty()):
            raise
        print(f"{refusal}, or answer here.\nRun it? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise InputError("nothing was run") from None
    return api.prepare(name, overrides, trust=True)


def _run(plan: "Plan", folder: Path, jobs: int | None) -> Any:
    from powerstudy import api

    resume = f"Finished work is kept in {folder}; run the same command again to resume."
    try:
        with progress_bar(plan.record["name"]) as update:
            return api.execute(plan, folder, jobs, update)
    except KeyboardInterrupt:
        raise KeyboardInterrupt(resume) from None
    except OSError as error:
        if (folder / "blocks").exists():
            error.strerror = f"{error.strerror or error}. {resume}"
        raise


def _estimate_in_words(estimate: dict[str, Any]) -> str:
    scenarios, methods = (counted(estimate[f"{noun}s"], noun) for noun in ("scenario", "method"))
    return (
        f"{estimate['experiment']}: {scenarios} × {methods}, on at most "
        f"{counted(estimate['datasets'], 'dataset')}. {estimate['datasets_left']:,} are still to "
        f"do, in about {duration(max(estimate['seconds'], 1))} "
        f"on {counted(estimate['jobs'], 'core')}."
    )
