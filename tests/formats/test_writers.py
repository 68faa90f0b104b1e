import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from bed_reader import open_bed

from powerstudy.dataset import Dataset
from powerstudy.errors import InputError
from powerstudy.formats import writers
from powerstudy.formats.writers import write_dataset
from tests.support import null_dataset


def with_everything(people=23):
    rng = np.random.default_rng(1)
    calls = rng.integers(-1, [3, 5, 3], (people, 3))
    return Dataset(
        calls,
        rng.normal(size=people),
        ["rs1", "diet", "rs2"],
        exposures={"diet": 5},
        covariates=rng.normal(size=people),
        covariate_names=["age"],
        strata=np.arange(people) % 3,
        ids=np.arange(people) // 2,
    )


def read(path, separator):
    return pd.read_csv(path, sep=separator).fillna(-1)


@pytest.mark.parametrize("people", [4, 5, 6, 7, 1001])
@pytest.mark.parametrize("missing", [0, 0.1])
def test_every_format_holds_the_same_calls(tmp_path, people, missing):
    data = null_dataset(1, cases=2, controls=people - 2, snps=301, missing=missing)
    for format, separator in (("txt", "\t"), ("csv", ",")):
        (path,) = write_dataset(data, tmp_path / "v1.2", format)
        table = read(path, separator)
        assert list(table)[-302:] == [*data.names, "Class"]
        assert np.array_equal(table.iloc[:, -302:], np.c_[data.genotypes, data.outcome])
    with open_bed(write_dataset(data, tmp_path / "v1.2", "bed")[0]) as bed:
        assert np.array_equal(np.nan_to_num(bed.read(), nan=-1), data.genotypes)
        assert np.array_equal(bed.pheno.astype(int), data.outcome + 1)
        assert tuple(bed.sid) == data.names


@pytest.mark.parametrize(("format", "separator"), [("txt", "\t"), ("csv", ",")])
def test_text_loses_nothing(tmp_path, format, separator):
    data = with_everything()
    paths = write_dataset(data, tmp_path / "d", format)
    table = pd.concat([read(path, separator) for path in paths], axis=1)
    expected = np.c_[data.genotypes, data.outcome, data.covariates, data.strata + 1, data.ids]
    assert np.allclose(table[[*data.names, "Class", "age", "stratum", "person"]], expected, 1e-12)


def test_plink_files_lose_nothing(tmp_path):
    data = with_everything()
    bed, _, _, cov, clusters = write_dataset(data, tmp_path / "d", "bed")
    with open_bed(bed) as file:
        assert np.array_equal(np.nan_to_num(file.read(), nan=-1), data.genotypes[:, [0, 2]])
        assert np.array_equal(file.pheno.astype(float), data.outcome)
        assert np.array_equal(file.fid.astype(int), data.ids)
    beside = read(cov, "\t").replace(-9, -1)[["age", "diet"]]
    assert np.allclose(beside, np.c_[data.covariates, data.genotypes[:, 1]], 1e-12)
    assert np.array_equal(np.loadtxt(clusters, usecols=2), data.strata + 1)


@pytest.mark.skipif(not shutil.which("plink1.9"), reason="needs plink1.9")
def test_real_plink_reads_calls_status_covariates_and_clusters(tmp_path):
    data = with_everything(201)
    data = data.replace(outcome=(data.outcome > 0).astype(np.int8))
    write_dataset(data, tmp_path / "d", "bed")
    words = "plink1.9 --bfile d --keep-allele-order --memory 256 --threads 1 --recode A"
    words += " --covar d.cov keep-pheno-on-missing-cov --logistic --within d.clusters --mh"
    subprocess.run(words.split(), cwd=tmp_path, check=True, capture_output=True)
    raw = read(tmp_path / "plink.raw", " ")
    assert np.array_equal(raw[["rs1_A", "rs2_A"]], data.genotypes[:, [0, 2]])
    assert np.array_equal(raw.PHENOTYPE, data.outcome + 1)
    assert set(read(tmp_path / "plink.assoc.logistic", r"\s+").TEST) == {"ADD", "age", "diet"}
    assert "3 clusters loaded, covering a total of 201" in (tmp_path / "plink.log").read_text()


def test_no_file_is_replaced_and_no_part_of_a_set_is_left(tmp_path):
    (tmp_path / "d.fam").write_text("mine")
    with pytest.raises(InputError, match=r"d\.fam already exists"):
        write_dataset(null_dataset(1), tmp_path / "d", "bed")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"d.fam": "mine"}


def test_an_interrupted_file_is_removed(tmp_path, monkeypatch):
    def interrupted(*_):
        yield b"SNP1\tClass\n"
        raise KeyboardInterrupt

    monkeypatch.setattr(writers, "_table", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_dataset(null_dataset(1), tmp_path / "d", "txt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("format", "name"),
    [("txt", "a\tb"), ("txt", "Class"), ("csv", "=1+1"), ("csv", "id"), ("bed", "rs 1")],
)
def test_a_name_that_would_not_come_back_is_refused(tmp_path, format, name):
    with pytest.raises(InputError) as caught:
        write_dataset(Dataset([[0], [1]], [0, 1], [name]), tmp_path / "d", format)
    assert repr(name) in str(caught.value)
