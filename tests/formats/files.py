"""One small study, written in each format by code that shares nothing with the readers."""

import numpy as np

PEOPLE, NAMES = 30, ["rs1", "rs2", "rs3", "rs4"]
IDS = [f"{number:03}" for number in range(PEOPLE)]
STATUS = np.arange(PEOPLE) % 2
AGES = 40 + 1.5 * np.arange(PEOPLE)
CALLS = np.random.default_rng(1).binomial(2, 0.3, (PEOPLE, len(NAMES)))
CALLS[[3, 8], [0, 2]] = -1
LETTERS = {0: "AA", 1: "GA", 2: "GG", -1: "NA"}


def write(path, rows, separator=",", encoding="utf-8", end="\n"):
    text = "".join(separator.join(map(str, row)) + end for row in rows)
    path.write_bytes(text.encode(encoding))
    return path


def table(spelling=LETTERS):
    rows = zip(IDS, STATUS, AGES, CALLS, strict=True)
    body = [[name, status, age, *map(spelling.get, calls)] for name, status, age, calls in rows]
    return [["id", "status", "age", *NAMES], *body]


def family():
    return [["F", name, 0, 0, 1, status + 1] for name, status in zip(IDS, STATUS, strict=True)]


def write_ped(folder):
    write(folder / "x.map", [[1, name, 0, place] for place, name in enumerate(NAMES)], "\t")
    pairs = {0: "A A", 1: "A G", 2: "G G", -1: "0 0"}
    rows = [[*row, *map(pairs.get, calls)] for row, calls in zip(family(), CALLS, strict=True)]
    return write(folder / "x.ped", rows, " ")


def write_bed(folder, by_snp=True):
    """A1 is the commoner allele here, so the reader has to turn each SNP round."""
    write(folder / "x.fam", family(), " ")
    write(folder / "x.bim", [[1, name, 0, j, "A", "G"] for j, name in enumerate(NAMES)], "\t")
    codes = np.array([0, 2, 3, 1])[CALLS.T if by_snp else CALLS]
    codes = np.pad(codes, [(0, 0), (0, -codes.shape[1] % 4)]).reshape(-1, 4)
    packed = (codes @ [1, 4, 16, 64]).astype(np.uint8).tobytes()
    (folder / "x.bed").write_bytes(bytes([0x6C, 0x1B, by_snp]) + packed)
    return folder / "x.bed"


def write_raw(folder):
    header = ["FID", "IID", "PAT", "MAT", "SEX", "PHENOTYPE"]
    header += [f"{name}_{suffix}" for name in NAMES for suffix in ("G", "HET")]
    pairs = {0: "0 0", 1: "1 1", 2: "2 0", -1: "NA NA"}
    rows = [[*row, *map(pairs.get, calls)] for row, calls in zip(family(), CALLS, strict=True)]
    return write(folder / "x.raw", [header, *rows], " ")


def write_vcf(folder, records=None, samples=IDS):
    """Each record is its ID, ALT, FILTER, FORMAT and calls."""
    spelling = {0: "0/0", 1: "1|0", 2: "1/1", -1: "./."}
    if records is None:
        columns = zip(NAMES, CALLS.T, strict=True)
        records = [(name, "G", "PASS", "GT", *map(spelling.get, calls)) for name, calls in columns]
    header = ["#CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT", *samples]
    rows = [
        [1, place, name, "A", alt, ".", passed, ".", *rest]
        for place, (name, alt, passed, *rest) in enumerate(records, 1)
    ]
    return write(folder / "x.vcf", [["##fileformat=VCFv4.2"], header, *rows], "\t")


def assert_is_the_study(data):
    assert list(data.names) == NAMES
    np.testing.assert_array_equal(data.genotypes, CALLS)
    np.testing.assert_array_equal(data.outcome, STATUS)
