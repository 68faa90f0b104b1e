from powerstudy import fingerprint


def test_a_digest_follows_imports_and_nothing_else(tmp_path, monkeypatch):
    package = tmp_path / "powerstudy"
    package.mkdir()
    monkeypatch.setattr(fingerprint, "_ROOT", tmp_path)
    monkeypatch.setattr(fingerprint, "_read", fingerprint._read.__wrapped__)

    def digest_after(name, source):
        (package / f"{name}.py").write_text(source)
        return fingerprint.source_digest.__wrapped__("powerstudy.first")

    digest_after("first", "def f():\n    from powerstudy import (\n  other,\n  second,\n)\n")
    digest_after("second", "from powerstudy.third import x\n")
    before = digest_after("third", "x = 1\n")
    assert digest_after("unrelated", "y = 1\n") == before
    assert digest_after("third", "x = 2\n") != before
