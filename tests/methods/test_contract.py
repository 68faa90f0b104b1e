"""Every registered method inherits these tests."""

from dataclasses import replace

import numpy as np
import pytest

from powerstudy.finding import Finding
from powerstudy.methods.contract import CLAUSES, Breach
from powerstudy.methods.detector import Detector
from powerstudy.methods.registry import get_method, method_names

BUILT_IN = [name for name in method_names() if name not in ("python", "command", "sklearn")]
QUICK = {
    "cpm": {"min_order": 1, "max_order": 1},  # it refuses pairs with a five-level exposure
}


@pytest.mark.parametrize("clause", CLAUSES, ids=lambda clause: clause.__name__)
@pytest.mark.parametrize("name", BUILT_IN)
def test_method_keeps_the_contract(name, clause):
    assert get_method(name).name == name
    clause(Detector.named(name, QUICK.get(name)))


@pytest.mark.parametrize("clause", CLAUSES, ids=lambda clause: clause.__name__)
def test_every_clause_catches_a_method_that_invents_names(clause):
    detector = Detector.named("mdr", {})
    broken = replace(detector.method, run=lambda *_: Finding(selected=("rs0",), scores=np.zeros(8)))
    with pytest.raises(Breach, match="rs0"):
        clause(replace(detector, method=broken))
