import gzip
import logging

import numpy as np
import pytest

from powerstudy.errors import InputError
from powerstudy.formats.read import read_dataset, read_genotypes
from tests.formats import files
from tests.formats.files import CALLS, IDS, STATUS, assert_is_the_study, table, write

WRITERS = {
    "bed": files.write_bed,
    "old bed": lambda folder: files.write_bed(folder, by_snp=False),
    "ped": files.write_ped,
    "raw": files.write_raw,
    "vcf": files.write_vcf,
    "csv": lambda folder: write(folder / "x.csv", table()),
}


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_study(tmp_path, kind):
    header, *rows = [row[:3] for row in table()]
    phenotypes = write(tmp_path / "status.csv", [header, *rows[::-1]])
    data = read_dataset(WRITERS[kind](tmp_path), phenotypes=phenotypes, covariates="age")
    assert_is_the_study(data)
    assert [minor for minor, _ in data.alleles] == ["G"] * 4
    assert data.ids.tolist() == IDS
    np.testing.assert_array_equal(data.covariates[:, 0], files.AGES)


@pytest.mark.parametrize("kind", ["ped", "raw", "vcf", "csv"])
def test_gzip_is_read_and_its_truncation_named(tmp_path, kind):
    plain = WRITERS[kind](tmp_path)
    packed = plain.with_name(plain.name + ".gz")
    packed.write_bytes(gzip.compress(plain.read_bytes()))
    np.testing.assert_array_equal(read_genotypes(packed).genotypes, CALLS)
    packed.write_bytes(packed.read_bytes()[:-20])
    with pytest.raises(InputError, match="truncated"):
        read_genotypes(packed)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("lost", [5, 6, 7])
def test_a_truncated_file_is_named(tmp_path, kind, lost):
    path = WRITERS[kind](tmp_path)
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(InputError, match="truncated"):
        read_genotypes(path)


@pytest.mark.parametrize("kind", WRITERS)
def test_duplicate_ids_are_named(tmp_path, kind):
    path = WRITERS[kind](tmp_path)
    holder = path.with_suffix(".fam") if "bed" in kind else path
    holder.write_text(holder.read_text().replace("017", "004"))
    with pytest.raises(InputError, match=r"duplicate ID.*004"):
        read_genotypes(path)


@pytest.mark.parametrize("kind", WRITERS)
def test_snps_are_chosen_by_name_range_or_wildcard(tmp_path, kind):
    path = WRITERS[kind](tmp_path)
    assert read_genotypes(path, snps="rs2..rs4", ignore="RS3").names == ("rs2", "rs4")
    np.testing.assert_array_equal(read_genotypes(path, snps=["*4"]).genotypes, CALLS[:, 3:])


def test_what_was_read_is_noted_and_logged(tmp_path, caplog):
    rows = table()
    rows[1][1] = ""
    with caplog.at_level(logging.INFO, "powerstudy"):
        data = read_dataset(write(tmp_path / "x.csv", rows))
    assert list(data.notes) == caplog.messages
    for part in ("30 people and 4 SNPs", "'1' means a case", "rs1 G", "status: 000", "used: age"):
        assert part in " ".join(data.notes)


def test_plink_codes_for_an_unknown_status_are_not_controls(tmp_path):
    path, rows = files.write_bed(tmp_path), files.family()
    rows[0][5], rows[1][5] = 0, -9
    write(tmp_path / "x.fam", rows, " ")
    np.testing.assert_array_equal(read_dataset(path).outcome, STATUS[2:])


@pytest.mark.parametrize("step", [1, 2, 7])
def test_leaving_people_out_keeps_the_calls_of_the_others(tmp_path, step):
    path, rows = files.write_bed(tmp_path), files.family()
    unknown = np.arange(3, len(rows) - 4, step)
    for person in unknown:
        rows[person][5] = -9
    write(tmp_path / "x.fam", rows, " ")
    data, kept = read_dataset(path), np.delete(CALLS, unknown, axis=0)
    turned = np.array([minor == "A" for minor, _ in data.alleles])
    np.testing.assert_array_equal(data.genotypes, np.where(turned & (kept >= 0), 2 - kept, kept))


def test_a_plink_status_of_0_and_1_needs_the_case_value(tmp_path):
    path = files.write_bed(tmp_path)
    write(tmp_path / "x.fam", [[*row[:5], row[5] - 1] for row in files.family()], " ")
    with pytest.raises(InputError, match="case=1"):
        read_dataset(path)
    assert_is_the_study(read_dataset(path, case=1))


def test_half_a_ped_call_is_missing(tmp_path):
    path = files.write_ped(tmp_path)
    path.write_text(path.read_text().replace("0 0 1 1 A G", "0 0 1 1 0 G", 1))
    data = read_dataset(path)
    assert data.genotypes[data.genotypes != CALLS].tolist() == [-1]


def test_a_missing_companion_is_named(tmp_path):
    path = files.write_bed(tmp_path)
    (tmp_path / "x.bim").unlink()
    with pytest.raises(InputError, match=r"x\.bim must be in the same folder"):
        read_dataset(path)


def test_unusual_vcf_records_are_read_or_left_out_by_name(tmp_path):
    records = [
        ("half", "G", ".", "GT", "0/.", "./1", "0/1"),
        (".", "G", ".", "GT:DP", "1:9", "0:7", "0|0"),
        ("half", "G,T", ".", "GT", "2/2", "1/1", "1/1"),
        ("three", "G,T", ".", "GT", "0/1", "0/2", "0/0"),
        ("failed", "G", "q10", "GT", "0/1", "0/1", "0/0"),
        ("depth", "G", ".", "DP", "1", "2", "3"),
        ("triploid", "G", ".", "GT", "0/1/1", "0/1", "0/0"),
    ]
    data = read_genotypes(files.write_vcf(tmp_path, records, "abc"))
    assert data.names == ("half", "1:2", "half#2")
    assert data.genotypes.T.tolist() == [[-1, -1, 1], [2, 0, 0], [2, 0, 0]]
    assert data.alleles[2] == ("T", "G")
    for part in ("third allele: three", "FILTER: failed", "GT: depth", "calls: triploid"):
        assert part in " ".join(data.notes)


def test_vcf_calls_agree_with_htslib(tmp_path):
    cyvcf2 = pytest.importorskip("cyvcf2")
    rng = np.random.default_rng(2)
    spellings = ["0/0", "0|0", "0/0", "0/0", "0/1", "1|0", "1/1", "./.", "./1", "0|."]
    records = []
    for number in range(20):
        extra = ":7" * (number % 2)
        calls = [call + extra for call in rng.choice(spellings, 200)]
        records.append((f"v{number}", "G", ".", "GT:DP" if extra else "GT", *calls))
    path = files.write_vcf(tmp_path, records, range(200))
    theirs = np.array([v.gt_types.copy() for v in cyvcf2.VCF(path, gts012=True, strict_gt=True)])
    np.testing.assert_array_equal(
        read_genotypes(path).genotypes.T, np.where(theirs < 3, theirs, -1)
    )


def test_equally_common_alleles_are_counted_alike_in_any_format(tmp_path):
    vcf = files.write_vcf(tmp_path, [("rs1", "G", ".", "GT", "0/0", "0/1", "1/1")], "abc")
    csv = write(tmp_path / "x.csv", [["id", "rs1"], ["a", "AA"], ["b", "GA"], ["c", "GG"]])
    for path in (vcf, csv):
        assert read_genotypes(path).genotypes[:, 0].tolist() == [2, 1, 0]


def test_the_asthma_data_are_the_same_in_five_formats(public_data):
    table_data = read_dataset(public_data / "derived/asthma.csv")
    for suffix in ("bed", "ped", "raw", "vcf"):
        data = read_genotypes(public_data / f"derived/asthma_plink/asthma.{suffix}")
        assert data.names == table_data.names
        np.testing.assert_array_equal(data.genotypes, table_data.genotypes)


def test_public_bed_files_give_their_known_counts(public_data):
    expected = np.load(public_data / "bed_samples/some_missing.val.npy")
    expected = np.where(np.nanmean(expected, axis=0) > 1, 2 - expected, expected)
    data = read_genotypes(public_data / "bed_samples/some_missing.bed")
    np.testing.assert_array_equal(data.genotypes, np.nan_to_num(expected, nan=-1))


def test_no_public_file_crashes_the_reader(public_data):
    read = 0
    for path in filter(lambda path: path.is_file(), public_data.rglob("*")):
        try:
            read += len(read_genotypes(path)) > 0
        except InputError as error:
            assert path.name in str(error)
    assert read >= 40
