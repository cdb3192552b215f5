import os
from pathlib import Path

import pytest

from ncutui.model.source import SourceSearch
from ncutui.reader import source_files
from ncutui.reader.source_files import SourceFinder
from tests.support.reports import SAMPLES, sample


def write(path, text=None):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text or path)


def find(recorded, size=0, embedded=None, maps=(), folders=()):
    finder = SourceFinder(SourceSearch(tuple(maps), tuple(map(Path, folders))), Path("reports"))
    return finder.find(embedded or {}, {recorded: size}, recorded)


def test_the_order_of_places(tmp_path):
    recorded = str(tmp_path / "built" / "k.cu")
    hints = {"maps": [(str(tmp_path / "built"), "mapped")], "folders": ["tree"]}
    places = ["mapped/k.cu", "tree/deep/k.cu", recorded, "reports/k.cu", "k.cu"]
    for place in places:
        write(place)
    assert find(recorded, embedded={recorded: b"own"}, **hints).lines == ("own",)
    for place in places:
        assert find(recorded, **hints).lines == (place,)
        Path(place).unlink()
    assert find(recorded, **hints).lines is None


def test_the_longest_suffix_wins():
    for path in ("tree/k.cu", "tree/x/gpu/k.cu", "tree/y/src/gpu/k.cu"):
        write(path)
    text = find("/build/src/gpu/k.cu", folders=["tree"])
    assert (text.lines, text.warning) == (("tree/y/src/gpu/k.cu",), "")


def test_of_equal_matches_the_right_size_wins_and_the_others_are_named():
    write("tree/a/k.cu", "wrong size")
    write("tree/b/k.cu", "right")
    text = find("k.cu", size=5, folders=["tree"])
    assert text.lines == ("right",)
    assert "tree/a/k.cu" in text.warning


@pytest.mark.parametrize("hints", [{"folders": ["Work"]}, {"maps": [("C:/Users", "Work")]}, {}])
def test_lower_cased_windows_paths(hints):
    write("Work/Me/Kernel.CU" if hints else "Me/Kernel.CU", "found")
    assert find(r"c:\users\\me\kernel.cu", **hints).lines == ("found",)


def test_a_map_matches_whole_components():
    write("new/k.cu")
    assert find("/old-tree/k.cu", maps=[("/old", "new")]).lines is None


def test_a_name_that_is_no_file_can_be_mapped_to_one():
    write("cell.py")
    assert find("<ipython-input-3>").lines is None
    assert find("<ipython-input-3>", maps=[("<ipython-input-3>", "cell.py")]).lines == ("cell.py",)


def test_only_regular_files_of_bounded_size_are_read(monkeypatch):
    os.mkfifo("k.cu")
    assert find("k.cu", folders=["."]).lines is None
    assert find("/dev/zero").lines is None
    assert find("x" * 5000).lines is None
    monkeypatch.setattr(source_files, "MAX_SOURCE_BYTES", 3)
    write("big.cu")
    assert "over the limit" in find("big.cu").warning


def test_the_walk_is_bounded_and_ignores_links(monkeypatch):
    write("tree/a/b/c/d/k.cu")
    Path("tree/loop").symlink_to(".")
    assert find("k.cu", folders=["tree"]).lines
    monkeypatch.setattr(source_files, "MAX_FOLDER_ENTRIES", 3)
    text = find("k.cu", folders=["tree"])
    assert text.lines is None
    assert "Only the first 3 entries" in text.warning


@pytest.mark.parametrize("ending", [b"\n", b"\r\n", b"\r"])
def test_line_ends_and_a_byte_order_mark(ending):
    raw = b"\xef\xbb\xbf" + ending.join([b"one", b"\x0c", b"three"])
    assert source_files.split_lines(raw) == ("one", "␌", "three")


@pytest.mark.parametrize(("folder", "mismatch"), [("stalls", False), ("stalls_tuned", True)])
def test_source_dir_on_a_real_report(folder, mismatch, ncutui):
    report = sample("stalls_source_not_embedded")
    outcome = ncutui("export", report, "-k", "0", "--source-dir", SAMPLES / "src" / folder)
    assert outcome.rows[0]["line"] == "13"
    assert ("out[i] = value * scale;" in outcome.rows[0]["source"]) != mismatch
    assert ("mismatch" in outcome.err) == mismatch


def test_utf_16_gets_a_warning_in_place_of_its_text():
    saved = "int main() {}\r\n".encode("utf-16")
    Path("k.cu").write_bytes(saved)
    for text in (find("k.cu"), find("k.cu", embedded={"k.cu": saved})):
        assert (text.lines, "not UTF-8 text" in text.warning) == (None, True)
    write("k.cu", "int main() {}")
    assert find("k.cu", embedded={"k.cu": saved}).lines == ("int main() {}",)
