"""Analyse real data in one call: `study` does the work and `report` writes it up."""

import json
from itertools import count
from os import PathLike
from pathlib import Path
from typing import Any

from powerstudy.dataset import Dataset
from powerstudy.files import write_text
from powerstudy.study.analysis.plan import Plan
from powerstudy.study.analysis.result import Analysis


def analyze(
    data: Dataset | str | PathLike[str],
    /,
    *,
    out: str | PathLike[str] | None = None,
    **settings: Any,
) -> Analysis:
    """Search one dataset with several methods, and test what they find.

    Args:
        data: A dataset, or a file; then any option of `read_dataset` may be given too.
        out: A folder for `report.html` and `analysis.json`; by default nothing is written.
        methods: Names, or options by label. By default set_association, mdr, random_forest and
            bayes. A keyword such as `mdr={"folds": 5}` gives one method's options.
        max_order: The largest sets to search, for every method that has the option.
        filter: Keep this many SNPs by Fisher's test, or give a filter as for `detect`. It is
            repeated inside every fold and permutation.
        permutations: Shared by all methods; 0 skips the test of association.
        alpha: The level of significance, after all adjustments.
        call_rate, maf, hwe: Leave out SNPs below this call rate, minor allele frequency, or
            p-value of the exact Hardy-Weinberg test.
        chromosomes: Analyse only these.
        sex_linked: The SNPs on X or Y, where the file names no chromosomes.
        by: A column whose subgroups are analysed apart; for a dataset, one of its exposures.
        inspect: Factors to describe whatever the search finds, or a list of such sets.
        scan_pairs: Whether to test every pair for interaction.
        entropy: Whether a pair in the interaction graph is its `mdr` label or its `joint` genotype.
        max_hours: Refuse an analysis that is expected to take longer.
        seed: Makes folds, imputation and permutations repeatable.

    >>> analyze("study.bed", methods=["mdr", "plr"], max_order=2).interactions  # doctest: +SKIP
    [('rs104', 'rs117')]
    """
    plan = Plan(data, settings)
    plan.announce()
    analysis = plan.run()
    if out is not None:
        save(analysis, Path(out))
    return analysis


def save(analysis: Analysis, folder: Path) -> Path:
    """Write `analysis.json` and `report.html`, and return the path of the page."""
    from powerstudy.report.analysis import write_report

    content = analysis.as_dict()
    write_text(folder / "analysis.json", json.dumps(content, indent=1))
    write_report(content, folder / "report.html")
    return folder / "report.html"


def unused_folder(source: Path) -> Path:
    """A folder under `results` that is named after a file, and replaces no earlier result."""
    name = source.name.strip(".").partition(".")[0]
    folders = (Path("results", name + f"_{number}" * (number > 1)) for number in count(1))
    return next(folder for folder in folders if not folder.exists())
