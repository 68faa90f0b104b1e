import numpy as np
import pytest

from powerstudy.errors import InputError
from powerstudy.formats.read import read_dataset
from tests.formats.files import CALLS, NAMES, PEOPLE, STATUS, assert_is_the_study, table, write

COUNTS = {0: 0, 1: 1, 2: 2, -1: ""}


def with_column(rows, name, values):
    cells = [name, *(values * PEOPLE)[:PEOPLE]]
    return [[*row, cell] for row, cell in zip(rows, cells, strict=True)]


@pytest.mark.parametrize("rows", [table(), table(COUNTS)])
def test_covariates_that_look_like_calls_are_not_snps(tmp_path, rows):
    lookalikes = {
        "Sex": [1, 2],
        "gender": ["M", "F"],
        "SMOKER": [0, 1, 2],
        "children": [0, 1, 2],
        "T2D": [0, 1],
        "state": ["CA", "GA"],
    }
    for name, values in lookalikes.items():
        rows = with_column(rows, name, values)
    data = read_dataset(write(tmp_path / "x.csv", rows))
    assert_is_the_study(data)
    assert f"Columns not used: age, {', '.join(lookalikes)}." in data.notes


def test_counts_under_a_name_that_may_be_a_gene_are_asked_about(tmp_path):
    path = write(tmp_path / "x.csv", with_column(table(COUNTS), "APOE", [0, 0, 1, 2]))
    with pytest.raises(InputError, match="SNPs or covariates: APOE"):
        read_dataset(path)
    assert_is_the_study(read_dataset(path, ignore="APOE"))
    assert read_dataset(path, snps="rs1..APOE").names == (*NAMES, "APOE")


def test_an_oddly_named_column_among_the_snps_is_never_dropped(tmp_path):
    rows = table(COUNTS)
    rows[0][4] = "hopo546333"
    assert len(read_dataset(write(tmp_path / "x.csv", rows)).names) == 4
    rows[0][4] = "leiden"
    with pytest.raises(InputError, match="SNPs or covariates: leiden"):
        read_dataset(write(tmp_path / "x.csv", rows))
    assert read_dataset(tmp_path / "x.csv", snps="*").names == ("rs1", "leiden", "rs3", "rs4")


def test_mdr_text_keeps_any_names_and_its_own_coding(tmp_path):
    near_half = [2, 1] * 9 + [0, 1] * 6
    rows = [["ACE", "TNF", "Class"], *zip(near_half, CALLS[:, 1], STATUS, strict=True)]
    data = read_dataset(write(tmp_path / "x.txt", rows, "\t"))
    assert data.names == ("ACE", "TNF")
    assert data.genotypes[:, 0].tolist() == near_half


def test_counts_of_the_commoner_allele_are_turned_round(tmp_path):
    assert_is_the_study(read_dataset(write(tmp_path / "x.csv", table({0: 2, 1: 1, 2: 0, -1: ""}))))


@pytest.mark.parametrize("halves", [("{}_1", "{}_2"), ("{}.a", "{}.b"), ("{}", ""), ("{}", "{}")])
@pytest.mark.parametrize("alleles", ["AG", "13"])
def test_two_columns_per_snp_are_joined(tmp_path, halves, alleles):
    major, minor = alleles
    rows = table({0: f"{major},{major}", 1: f"{minor},{major}", 2: f"{minor},{minor}", -1: "0,0"})
    rows[0][3:] = [half.format(name) for name in NAMES for half in halves]
    assert_is_the_study(read_dataset(write(tmp_path / "x.csv", rows)))


def test_counts_under_names_that_pair_up_are_never_taken_for_alleles(tmp_path):
    def read(names, *columns):
        rows = [["status", *names], *zip(STATUS, *columns, strict=False)]
        return read_dataset(write(tmp_path / "x.csv", rows))

    assert len(read(["snp1_1", "snp1_2"], [0, 1, 2, 0], [2, 1, 0, 0]).names) == 2
    with pytest.raises(InputError, match="may be two SNPs"):
        read(["snp1_1", "snp1_2"], [0, 1, 0, 0], [1, 1, 0, 0])
    with pytest.raises(InputError, match="2 columns are named 'rs1'"):
        read(["rs1", "rs1"], [0, 1, 2, 0], [0, 1, 2, 0])


def test_snps_may_be_rows(tmp_path):
    ids, _, _, *snps = zip(*table(), strict=True)
    rows = [["chr", "SNP", "pos", *ids[1:]], *([7, name, 1, *calls] for name, *calls in snps)]
    phenotypes = write(tmp_path / "p.csv", [row[:2] for row in table()])
    assert_is_the_study(read_dataset(write(tmp_path / "x.csv", rows), phenotypes=phenotypes))


def test_one_row_per_call_is_widened_and_repeats_are_refused(tmp_path):
    rows = [["[Data]"], ["SNP Name", "Sample ID", "Allele1 - Top", "Allele2 - Top", "status"]]
    for name, status, _, *calls in table({0: "AA", 1: "AG", 2: "GG", -1: "--"})[1:]:
        rows += [[snp, name, *call, status] for snp, call in zip(NAMES, calls, strict=True)]
    assert_is_the_study(read_dataset(write(tmp_path / "x.txt", rows, "\t")))
    with pytest.raises(InputError, match="duplicate call of rs1 for 000"):
        read_dataset(write(tmp_path / "x.txt", [*rows, rows[2]], "\t"))


def test_rows_that_count_people_are_expanded_only_on_request(tmp_path):
    path = write(tmp_path / "x.csv", [["smoker", "case", "n"], [1, 1, 3], [0, 1, 1], [0, 0, 2]])
    with pytest.raises(InputError, match="counts=n"):
        read_dataset(path, exposures="smoker")
    data = read_dataset(path, exposures="smoker", counts="n")
    np.testing.assert_array_equal(data.genotypes[:, 0], [1, 1, 1, 0, 0, 0])
    np.testing.assert_array_equal(data.outcome, [1, 1, 1, 1, 0, 0])
