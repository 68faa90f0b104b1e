import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from powerstudy import Infeasible, InputError, load_model
from powerstudy.penetrance.spec import ModelSpec
from powerstudy.report.model_summary import describe, summary

ROW = [0.1, 0.2, 0.3]
BASES = ["he2009/two_locus_5", "ritchie2003/xor", "shapes/product", "pure/no_main_effects"]
BASES += ["examples/gene_by_smoking", "examples/quantitative_xor"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"heritabilty": 0.1}, "did you mean 'heritability'"),
        (
            {"penetrance": [ROW, ROW[:2], ROW]},
            "the row for A=1 has 2 entries; it needs a list of 3",
        ),
        ({"penetrance": [ROW, ROW, [0, 1.5, 0]]}, r"A=2, B=1 is 1.5; .* in \[0, 1\]"),
        ({"penetrance": [ROW, ROW, [0, None, 0]]}, "A=2, B=1 is None"),
        ({"loci": 3}, "the row for A=0, B=0 is 0.1"),
        ({"loci": 1}, "more axes than the loci"),
        ({"loci": 11}, "1 to 10 factors"),
        ({"loci": ["A", "a"]}, "given twice"),
        ({"maf": 0.7}, "maf cannot be 0.7"),
        ({"maf": 0}, "maf cannot be 0"),
        ({"maf": [0.1, 0.2, 0.3]}, "3 values for 2 SNPs"),
        ({"maf": None}, "maf is missing"),
        ({"shape": "xor"}, "exactly one of .* found penetrance and shape"),
        ({"sd": 1}, "sd is for a trait"),
        ({"trait": "quantitative"}, "needs heritability, sd or both"),
    ],
)
def test_a_mistake_is_named_and_is_not_taken_for_an_infeasible_point(changes, message):
    with pytest.raises(InputError, match=f"^mine: .*{message}") as caught:
        load_model({"name": "mine", "maf": 0.3, "penetrance": [ROW] * 3}, **changes)
    assert not isinstance(caught.value, Infeasible)


def test_a_table_in_which_nobody_is_affected_is_refused():
    with pytest.raises(InputError, match="nobody is affected"):
        load_model({"maf": 0.3, "penetrance": [0, 0, 0]})
    with pytest.raises(InputError, match="nobody is affected"):
        load_model({"maf": 0.3, "penetrance": [0, 0, 0]}, heritability=0.1)


NUMBERS = [0, 1, 2, 3, -1, 0.5, 0.01, 1e-6, 1e-12, 1 - 1e-12, 1e300, 10**30, np.nan, np.inf]
SCALARS = st.sampled_from([*NUMBERS, None, True, "", "A", "xor", "quantitative", "0.2"])
INNER = ["name", "effect", "baseline", "seed", "strict", "difficulty", "intercept", "A", "smoking"]
VALUES = st.recursive(
    SCALARS,
    lambda items: st.lists(items, max_size=3) | st.dictionaries(st.sampled_from(INNER), items),
    max_leaves=3,
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(
    st.sampled_from(BASES),
    st.dictionaries(st.sampled_from(list(ModelSpec.__dataclass_fields__)), VALUES, max_size=2),
)
def test_any_settings_give_a_sound_model_or_a_message(base, changes):
    with suppress(InputError):
        model = load_model(base, **changes)
        assert model.frequencies.sum() == pytest.approx(1) and 0 <= model.heritability <= 1 + 1e-9
        assert model.quantitative or 0 <= model.penetrance.min() <= model.penetrance.max() <= 1
        assert describe(model) and json.dumps(summary(model), allow_nan=False)
