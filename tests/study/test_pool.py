import numpy as np
import pytest

import powerstudy as ps
from powerstudy.formats.read import read_dataset, read_genotypes
from powerstudy.formats.writers import write_dataset
from powerstudy.simulation.design import Design
from powerstudy.study.pool import make_simulator
from tests.support import null_dataset

MODEL = ps.load_model("he2009/two_locus_5", maf=0.3)


def written(stem, format="bed", seed=1):
    return str(write_dataset(null_dataset(seed, maf=0.3, missing=0.01), stem, format)[0])


@pytest.mark.parametrize("format", ["txt", "csv", "bed"])
def test_written_files_are_read_back_as_they_were(tmp_path, format):
    data = null_dataset(1, maf=0.3, missing=0.01)
    back = read_dataset(written(tmp_path / "a", format))
    assert back.names == data.names and np.array_equal(back.genotypes, data.genotypes)
    assert np.array_equal(back.outcome, data.outcome)


def test_the_content_of_the_file_decides_the_data_and_not_its_path(tmp_path):
    paths = [written(tmp_path / "a"), written(tmp_path / "b", "csv")]
    first, second = (make_simulator(MODEL, Design(genotypes=path), 1) for path in paths)
    assert first.identity == second.identity
    data, _ = ps.simulate(MODEL, seed=1, genotypes=read_genotypes(paths[0]))
    assert np.array_equal(second.replicate(0).data.genotypes, data.genotypes)


def test_a_change_to_any_file_of_a_set_is_noticed(tmp_path):
    design = Design(genotypes=written(tmp_path / "a"))
    before = make_simulator(MODEL, design, 1).identity
    bim = tmp_path / "a.bim"
    bim.write_text(bim.read_text().replace("SNP", "rs"))
    assert make_simulator(MODEL, design, 1).identity != before


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ps.InputError, match=r"absent\.bed"):
        make_simulator(MODEL, Design(genotypes=str(tmp_path / "no" / "absent.bed")), 1)
