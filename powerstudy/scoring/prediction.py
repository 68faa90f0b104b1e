"""How well risks tell cases from controls."""

import numpy as np


def auc(outcome: np.ndarray, risk: np.ndarray) -> float:
    """The chance that a case has a higher risk than a control, ties counting half."""
    return discrimination(outcome, risk)[2]


def discrimination(outcome: np.ndarray, risk: np.ndarray) -> tuple[float, float, float]:
    """Return sensitivity and specificity when risks above 0.5 are called cases, and the AUC."""
    is_case = outcome == 1
    cases, controls = risk.compress(is_case), risk.compress(~is_case)
    cases.sort()
    controls.sort()
    below = controls.searchsorted(cases, "left") + controls.searchsorted(cases, "right")
    return (
        1 - int(cases.searchsorted(0.5, "right")) / len(cases),
        int(controls.searchsorted(0.5, "right")) / len(controls),
        int(below.sum()) / (2 * len(cases) * len(controls)),
    )
