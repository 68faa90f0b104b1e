"""Counts and times as people say them."""

import math


def counted(count: int, one: str, many: str = "") -> str:
    """Return a number with its noun: `1 SNP`, `2,000 SNPs`."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def duration(seconds: float) -> str:
    """A time in the unit that suits it, or a dash.

    >>> duration(0.0023), duration(43), duration(500), duration(400_000)
    ('2.3 ms', '43 s', '8.3 min', '4.6 days')
    """
    if math.isnan(seconds):
        return "–"
    units = (1e-3, "ms", 0.9995), (1, "s", 100), (60, "min", 6000), (3600, "h", 48 * 3600)
    size, unit, _ = next((entry for entry in units if seconds < entry[2]), (86_400, "days", 0))
    amount = seconds / size
    return f"{amount:,.{0 if amount >= 10 else 1 if amount >= 1 else 2}f} {unit}"
