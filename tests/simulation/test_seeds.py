import hashlib
import pickle
from dataclasses import replace

import numpy as np

from powerstudy.simulation.simulator import simulate
from tests.simulation.scenarios import LOPSIDED, TRAIT, simulator


def test_the_seeds_are_pinned():
    scenario = simulator(cases=100)
    drawn = scenario.replicate(3)
    assert scenario.identity == "8f921e6fc39990dd095e1de537f308fd"
    assert scenario.rng(3, "method:mdr").integers(10**9) == 426946715
    assert drawn.truth.causal == ("SNP14", "SNP6")
    content = drawn.data.genotypes.tobytes() + drawn.data.outcome.tobytes()
    assert (
        hashlib.sha256(content + drawn.fresh().genotypes.tobytes()).hexdigest()[:12]
        == "4f3ba1d2d516"
    )


def test_spellings_of_one_scenario_share_an_identity():
    renamed = replace(LOPSIDED, name="other", description="words", loci=("X", "Y"))
    nudged = replace(LOPSIDED, penetrance=LOPSIDED.penetrance + 1e-15)
    same = [
        simulator(),
        simulator(renamed),
        simulator(nudged),
        simulator(cases=200, snps=20, missing=0, tags=0, ld_r2=0, error_model="symmetric"),
        simulator(sample_size=400, cases=7, controls=7),
    ]
    assert len({scenario.identity for scenario in same}) == 1
    assert simulator(missing=0.1 + 0.2).identity == simulator(missing=0.3).identity
    assert simulator(TRAIT, cases=100, controls=300).identity == simulator(TRAIT).identity


def test_whatever_changes_the_data_changes_the_identity():
    turned = replace(LOPSIDED, penetrance=LOPSIDED.penetrance.T)
    others = [simulator(), simulator(seed=2), simulator(turned), simulator(cases=201)]
    others += [simulator(TRAIT), simulator(replace(TRAIT, sd=2.0)), simulator(phenocopy=0.1)]
    assert len({scenario.identity for scenario in others}) == len(others)


def test_streams_differ_by_replicate_and_purpose():
    scenario = simulator()
    keys = [(number, purpose) for number in (1, 11) for purpose in ("1", "11", "data", "fresh")]
    assert len({scenario.rng(*key).random() for key in keys}) == len(keys)


def test_any_replicate_can_be_drawn_alone_anywhere():
    design = {"missing": 0.1, "noise_maf": [0.1, 0.3], "ld_block": 3}
    scenario = simulator(seed=5, **design)
    fifth = [scenario.replicate(number) for number in range(5)][-1]
    data, truth = simulate(LOPSIDED, seed=5, replicate=4, **design)
    elsewhere = pickle.loads(pickle.dumps(scenario)).replicate(4)
    assert truth == fifth.truth == elsewhere.truth
    assert np.array_equal(data.genotypes, fifth.data.genotypes)
    assert np.array_equal(elsewhere.fresh().genotypes, fifth.fresh().genotypes)


def test_without_a_seed_each_dataset_is_new():
    assert not np.array_equal(simulate(LOPSIDED)[0].genotypes, simulate(LOPSIDED)[0].genotypes)
