"""Blocks on disk."""

import numpy as np
import pytest

from powerstudy.study import store as module
from powerstudy.study.store import MERGE_FILES, Store


def block(replicates, message=b"", **columns):
    replicates = np.array(replicates)
    return {
        "replicate": replicates,
        "seconds": np.ones(len(replicates), np.float32),
        "failed": np.full(len(replicates), bool(message)),
        "message": np.full(len(replicates), message),
        **({} if message else {"statistic": replicates / 2}),
        **columns,
    }


def files(store):
    return sorted((store.folder / "key").iterdir())


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def test_blocks_of_other_columns_and_widths_are_joined_in_order(store):
    store.add("key", block([4, 5], selected_column=np.int32([[1], [2]])))
    store.add("key", block([0], selected_column=np.int32([[7, 8]])))
    store.add("key", block([2], b"no luck"))
    loaded = store.load("key")
    assert loaded["replicate"].tolist() == [0, 2, 4, 5]
    assert loaded["selected_column"].tolist() == [[7, 8], [-1, -1], [1, -1], [2, -1]]
    assert loaded["message"].tolist() == [b"", b"no luck", b"", b""]
    np.testing.assert_array_equal(loaded["statistic"], [0, np.nan, 2, 2.5])
    assert store.load("other") is None


@pytest.mark.parametrize("last", [False, True])
def test_a_success_replaces_a_failure_and_never_the_reverse(store, last):
    store.add("key", block([0, 1], b"first"))
    store.add("key", block([0]), last=last)
    store.add("key", block([0], b"again"), last=last)
    assert store.load("key")["message"].tolist() == [b"", b"first"]


def test_single_replicates_leave_few_files_however_often_the_run_restarts(store):
    for replicate in range(100):
        Store(store.folder).add("key", block([replicate]))
        assert len(files(store)) < MERGE_FILES
    store.add("key", block([100]), last=True)
    assert len(files(store)) == 1
    assert store.load("key")["statistic"].tolist() == [number / 2 for number in range(101)]


def test_a_merge_that_changes_nothing_keeps_its_file(store):
    for _ in range(2):
        store.add("key", block([0, 1]), last=True)
    assert store.load("key")["replicate"].tolist() == [0, 1]


def test_a_merge_that_is_cut_short_counts_no_replicate_twice(store):
    store.add("key", block([0, 1]))
    (part,) = files(store)
    content = part.read_bytes()
    store.add("key", block([2]), last=True)
    part.write_bytes(content)
    assert store.load("key")["replicate"].tolist() == [0, 1, 2]


def test_a_reader_sees_everything_when_files_are_merged_under_it(store, monkeypatch):
    for replicate in range(3):
        store.add("key", block([replicate]))
    digest = module._digest

    def merging(content):
        monkeypatch.undo()
        store.add("key", block([3]), last=True)
        return digest(content)

    monkeypatch.setattr(module, "_digest", merging)
    assert Store(store.folder).load("key")["replicate"].tolist() == [0, 1, 2, 3]


def test_every_flipped_byte_and_every_truncation_is_noticed(store, caplog):
    store.add("key", block([0, 1]))
    (path,) = files(store)
    content = path.read_bytes()
    store.add("key", block([2]))
    for place, byte in enumerate(content):
        flipped = content[:place] + bytes([byte ^ 1 << place % 8]) + content[place + 1 :]
        for damaged in (flipped, content[:place]):
            path.write_bytes(damaged)
            assert store.load("key")["replicate"].tolist() == [2]
    assert caplog.text.count("is damaged") == 1
    assert path.exists()  # a reader writes nothing
    store.add("key", block([0, 1]))  # the very bytes that the damaged file once had
    store.add("key", block([3]))
    assert store.load("key")["replicate"].tolist() == [0, 1, 2, 3]
