"""A study's folder: its lock, its result file, and what becomes of earlier results."""

import errno
import json
import shutil
import subprocess

import filelock
import pytest
import xarray as xr

import powerstudy as ps
from powerstudy import api
from powerstudy.report import study as report
from powerstudy.study.folder import Folder
from tests.study.studies import Stop, assert_same, run, stop_after


@pytest.fixture(autouse=True)
def brief_report(monkeypatch):
    def write(result, folder):
        (folder / "figures").mkdir(exist_ok=True)
        for name in ("report.html", "figures/power.png"):
            (folder / name).write_text(result.record)

    monkeypatch.setattr(report, "write_report", write)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_result_comes_back_whole(tmp_path):
    result = run(tmp_path, keep_scores=True, calibration=20)
    for path in (tmp_path, tmp_path / "result.nc"):
        loaded = ps.load_result(path)
        xr.testing.assert_identical(loaded, result)
        assert all(loaded[name].dtype == result[name].dtype for name in result.data_vars)


def test_a_second_run_on_one_folder_is_refused_and_harms_nothing(tmp_path):
    def intrude(state):
        before = contents(tmp_path)
        with pytest.raises(ps.InputError, match="another run is using"):
            run(tmp_path, seed=2)
        assert contents(tmp_path) == before

    assert_same(run(tmp_path, progress=intrude), run(tmp_path / "alone"))


def test_a_changed_run_and_a_rescoring_destroy_nothing(tmp_path):
    first = run(tmp_path, report=True)
    run(tmp_path, report=True)
    assert not (tmp_path / "earlier").exists()
    before = contents(tmp_path)
    rescored, place = api.redraw(tmp_path, {"success": "contains"})
    assert before.items() <= contents(tmp_path).items()
    second, third = (run(tmp_path, seed=seed) for seed in (2, 3))
    earlier = tmp_path / "earlier" / "1"
    assert_same(ps.load_result(earlier), first)
    assert_same(ps.load_result(earlier / place.relative_to(tmp_path)), rescored)
    assert (earlier / "figures/power.png").read_text() == first.record
    assert_same(ps.load_result(tmp_path / "earlier" / "2"), second)
    assert_same(ps.load_result(tmp_path), third)
    assert not (tmp_path / "report.html").exists()  # it showed another study


def test_an_unfinished_study_never_takes_the_place_of_a_finished_one(tmp_path):
    finished = run(tmp_path / "finished")
    with pytest.raises(Stop):
        run(tmp_path / "part", progress=stop_after(1))
    api.redraw(tmp_path / "part", {}, tmp_path / "finished")
    assert_same(ps.load_result(tmp_path / "finished/earlier/1"), finished)


def test_a_read_only_study_is_reported_elsewhere(tmp_path, monkeypatch):
    study = tmp_path / "study"
    with pytest.raises(Stop):
        run(study, progress=stop_after(2))
    next(study.rglob("*.npy")).write_bytes(b"damaged")
    before, acquire = contents(study), filelock.FileLock.acquire

    def guarded(lock, **options):  # permission bits would not stop a superuser
        if lock.lock_file.startswith(str(study)):
            raise OSError(errno.EROFS, "Read-only file system")
        return acquire(lock, **options)

    monkeypatch.setattr(filelock.FileLock, "acquire", guarded)
    with pytest.raises(ps.InputError, match=r"Read-only file system.*--out"):
        api.redraw(study, {})
    result, place = api.redraw(study, {"success": "contains"}, tmp_path / "elsewhere")
    assert_same(ps.load_result(place), result)
    assert contents(study) == before


def test_other_files_are_left_alone_and_scratch_files_are_not(tmp_path):
    (tmp_path / "summary.csv").write_text("mine")
    with pytest.raises(ps.InputError, match=r"summary\.csv that is not from a study"):
        run(tmp_path)
    with pytest.raises(ps.InputError, match="it is a file"):
        run(tmp_path / "summary.csv")
    run(tmp_path / "out")
    scratch = next((tmp_path / "out/blocks").iterdir()) / ".0-1-abc.npy.123.part"
    scratch.touch()
    run(tmp_path / "out")
    assert not scratch.exists()


def test_a_damaged_result_is_named_and_made_again_from_the_blocks(tmp_path):
    result, file = run(tmp_path), tmp_path / "result.nc"
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(ps.InputError, match=r"result\.nc is damaged"):
        ps.load_result(tmp_path)
    run(tmp_path)
    assert_same(ps.load_result(tmp_path), result)


def test_a_later_format_is_refused(tmp_path):
    result = run(tmp_path)
    result.attrs["record"] = json.dumps(json.loads(result.record) | {"format_version": 99})
    Folder(tmp_path / "later").save(result)
    with pytest.raises(ps.InputError, match=r"format 99.*upgrade"):
        ps.load_result(tmp_path / "later")


def test_r_reads_a_result(tmp_path):
    found = shutil.which("Rscript")
    if not found or subprocess.run([found, "-e", "library(ncdf4)"], capture_output=True).returncode:
        pytest.skip("needs R with ncdf4")
    result = run(tmp_path, replicates=300)
    script = """
        nc <- ncdf4::nc_open("result.nc")
        for (name in names(nc$var)) ncdf4::ncvar_get(nc, name)
        cat(nc$dim$detector$vals, ncdf4::ncvar_get(nc, "status")[1], "\n")
        cat(sprintf("%.17g", ncdf4::ncvar_get(nc, "power")), "\n")
        cat(ncdf4::ncatt_get(nc, 0, "record")$value)
    """
    output = subprocess.check_output([found, "-e", script], cwd=tmp_path, text=True)
    words, power, record = output.splitlines()
    assert words.split() == ["mdr", "five", "ok"]
    assert list(map(float, power.split())) == result.power.values.ravel().tolist()
    assert record == result.record
