"""A run does what its folder lacks, and no more."""

import json
import shutil

import pytest

import powerstudy as ps
from powerstudy import api
from powerstudy.study import scheduler
from powerstudy.study.work import analyse
from tests.study.studies import STUDY, Stop, analysed, assert_same, run, stop_after

MODEL = "description: {}\nloci: [A, B]\nmaf: 0.5\nlogit: {{intercept: -2, A=2 & B=2: {}}}\n"
METHOD = """
from pathlib import Path

def detect(data, rng, broken):
    if Path(broken).exists() and data.outcome[0]:
        raise RuntimeError("the licence server is down")
    return list(data.names[:{}])
"""


@pytest.fixture
def work(monkeypatch):
    """Runs a study, and returns the analyses that it took of each method."""

    def counted(*arguments, **settings):
        counts = {}

        def counting(task):
            done = analyse(task)
            for key, block in done.blocks.items():
                name = task.job.detectors[key].method.name
                counts[name] = counts.get(name, 0) + len(block["replicate"])
            return done

        monkeypatch.setattr(scheduler, "analyse", counting)
        run(*arguments, **settings)
        return counts

    return counted


def test_more_replicates_methods_and_grid_points_reuse_what_exists(tmp_path, work):
    study = dict(STUDY)
    assert work(tmp_path, study) == {"mdr": 80}
    assert work(tmp_path, study) == {}
    assert work(tmp_path, study, replicates=10, description="fewer", success="contains") == {}
    study["replicates"] = 25
    assert work(tmp_path, study) == {"mdr": 20}
    study |= {"methods": {**STUDY["methods"], "boost": {}}, "replicates": 30}
    assert work(tmp_path, study) == {"mdr": 20, "boost": 60}
    study["grid"] = {"maf": [0.2, 0.3, 0.5]}
    assert work(tmp_path, study) == {"mdr": 60, "boost": 30}
    assert_same(ps.load_result(tmp_path), run(tmp_path / "at_once", study))


def test_an_edit_redoes_exactly_what_depended_on_it(tmp_path, work):
    model, method, out = tmp_path / "mine.yaml", tmp_path / "mine.py", tmp_path / "out"
    model.write_text(MODEL.format("first", 2))
    method.write_text(METHOD.format(1))
    own = {"function": f"{method}:detect", "options": {"broken": str(tmp_path / "absent")}}
    study = {
        "models": [str(model), "he2009/two_locus_8"],
        "design": {"snps": 8},
        "methods": {"mdr": {"max_order": 2}, "mine": own},
        "replicates": 5,
    }
    assert work(out, study) == {"mdr": 10, "python": 10}
    model.write_text(MODEL.format("reworded", 2))
    assert work(out, study) == {}
    model.write_text(MODEL.format("reworded", 3))
    assert work(out, study) == {"mdr": 5, "python": 5}
    assert work(out, study, methods={"mdr": {"folds": 4}}) == {"mdr": 10}
    method.write_text(METHOD.format(2))
    assert work(out, study) == {"python": 10}
    assert (ps.load_result(out).selected_count.sel(detector="mine") == 2).all()


def test_failures_keep_their_message_and_are_tried_again(tmp_path, work):
    method, broken, out = tmp_path / "mine.py", tmp_path / "broken", tmp_path / "out"
    method.write_text(METHOD.format(1))
    broken.touch()
    own = {"function": f"{method}:detect", "options": {"broken": str(broken)}}
    study = STUDY | {"grid": {}, "methods": {"mdr": {}, "mine": own}, "replicates": 4}
    run(out, study)
    failed = ps.load_result(out).sel(detector="mine")
    assert 0 < failed.failures.item() < 4
    assert "the licence server is down" in failed.reason.item()
    broken.unlink()
    assert work(out, study) == {"python": failed.failures.item()}
    assert_same(ps.load_result(out), run(tmp_path / "never_failed", study))


def test_a_study_can_be_reported_while_it_runs_and_after_it_stops(tmp_path):
    seen = []

    def look(state):
        if state.done:
            seen.append((2 * state.done, ps.load_result(tmp_path).n.sum().item()))
        if state.done > 1:
            api.redraw(tmp_path, {})
            raise Stop

    with pytest.raises(Stop):
        run(tmp_path, progress=look)
    assert all(done == loaded for done, loaded in seen)
    page = (tmp_path / "unfinished" / "report.html").read_text(encoding="utf-8")
    assert f"unfinished: {seen[-1][0]} of 80 analyses are done" in page
    assert (ps.load_result(tmp_path).status == "not run").sum() == 80 - seen[-1][0]
    result, datasets = analysed(tmp_path)
    assert datasets == 40 - seen[-1][0] / 2
    assert json.loads(ps.load_result(tmp_path).record)["finished"]
    assert_same(result, run(tmp_path / "at_once"))


def test_a_study_run_to_a_precision_resumes_to_the_same_end(tmp_path):
    settings = {"precision": 0.1, "min_replicates": 20, "calibration": 20}
    with pytest.raises(Stop):
        run(tmp_path / "stopped", progress=stop_after(110), **settings)
    assert_same(run(tmp_path / "stopped", **settings), run(tmp_path / "at_once", **settings))


def test_a_dry_run_counts_what_is_left_and_writes_nothing(tmp_path, monkeypatch):
    def timed(task):
        return analyse(task)._replace(cost=0.01 * len(task.job.detectors))

    monkeypatch.setattr(scheduler, "ESTIMATE_SECONDS", (0, 10))
    run(tmp_path / "out", methods="mdr")
    monkeypatch.setattr(scheduler, "analyse", timed)
    before = sorted(tmp_path.rglob("*"))
    plan = api.prepare(STUDY, {"replicates": 30})
    new, extended = (api.estimate(plan, tmp_path / name, 1) for name in ("new", "out"))
    assert (new["datasets_left"], new["seconds"]) == (60, pytest.approx(1.2))
    assert (extended["datasets_left"], extended["seconds"]) == (60, pytest.approx(0.8))
    assert sorted(tmp_path.rglob("*")) == before


def test_a_result_is_rerun_from_its_record_alone(tmp_path):
    (tmp_path / "files").mkdir()
    model, experiment = tmp_path / "files/mine.yaml", tmp_path / "files/study.yaml"
    model.write_text(MODEL.format("mine", 2))
    experiment.write_text(json.dumps(STUDY | {"models": ["mine.yaml"]}))
    result = run(tmp_path / "first", experiment, seed=7)
    shutil.rmtree(tmp_path / "files")
    shutil.rmtree(tmp_path / "first" / "blocks")
    again, datasets = analysed(tmp_path / "again", tmp_path / "first" / "result.nc")
    assert datasets == 40
    assert_same(again, result)


def test_recorded_code_runs_only_when_it_is_trusted(tmp_path):
    method, trace = tmp_path / "mine.py", tmp_path / "imported"
    method.write_text(f"open({str(trace)!r}, 'w').close()\ndetect = lambda data, rng: []")
    study = STUDY | {"methods": {"mine": {"function": f"{method}:detect"}}, "replicates": 2}
    result = run(tmp_path / "first", study)
    trace.unlink()
    ps.rescore(ps.load_result(tmp_path / "first"), success="contains")
    with pytest.raises(ps.InputError, match=r"would run .*mine\.py:detect.*--trust"):
        run(tmp_path / "again", tmp_path / "first")
    assert not trace.exists()
    assert_same(run(tmp_path / "again", tmp_path / "first", trust=True), result)
