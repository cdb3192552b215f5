import os
import struct

import pytest

from ncutui.model.errors import ReportError
from ncutui.reader.format import storage
from ncutui.reader.format.storage import zstd
from tests.support.builder import Builder, field
from tests.support.mutation import damaged
from tests.support.reports import sample, unpacked


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\x7fELF and so on", "not an Nsight Compute report"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:0\n", "Git LFS pointer"),
        (b"NVIDIA Tegra Profiler Report 2024.1", "Nsight Systems"),
        (b'"ID","Process ID","Process Name"\n', "CSV export"),
        (zstd.compress(b"something else"), "not an Nsight Compute report"),
        (b"\x28\xb5\x2f\xfd" + b"\xff" * 40, "compressed data is damaged"),
        (b"NVR", "cut off"),
        (Builder(version=8).data, "format version 8"),
        (Builder().data, "no results"),
        (Builder().data + bytes(1000), "framing is damaged"),
        (Builder().data + struct.pack("<I", 3 << 30) + b"x", "limit of 1 GiB"),
        (Builder().block(field(2, 1), [b"\xff\xff"]).data, "message is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("command", [(), ("export",), ("check",)])
def test_one_line_names_the_cause(content, cause, command, tmp_path, ncutui):
    (path := tmp_path / "r.ncu-rep").write_bytes(content)
    code, out, err = ncutui(*command, path)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert "r.ncu-rep" in err


def test_missing_and_special_files(tmp_path, ncutui):
    os.mkfifo(tmp_path / "pipe")
    for name, cause in (("gone", "No such file"), ("pipe", "not a regular file"), (".", "folder")):
        code, _, err = ncutui("export", name)
        assert (code, err.count("\n")) == (1, 1)
        assert cause in err


def test_the_content_decides_the_format(tmp_path, reports):
    (packed := tmp_path / "a.nsight-cuprof-report").write_bytes(sample("graph").read_bytes())
    (plain := tmp_path / "b.ncu-repz").write_bytes(unpacked("graph"))
    assert reports.results(packed)[0].samples == reports.results(plain)[0].samples == 39_606


@pytest.mark.parametrize("compressed", [False, True])
def test_a_cut_off_report_keeps_its_whole_results(compressed, tmp_path, ncutui):
    data = sample("stalls").read_bytes() if compressed else unpacked("stalls")
    (tmp_path / "cut").write_bytes(data[: len(data) * 2 // 3])
    outcome = ncutui("export", "cut", "--by", "instruction", "--top", "1")
    assert 0 < len(outcome.rows) < 6
    assert (outcome.rows[0]["samples"], outcome.rows[0]["sass"][:4]) == ("21453", "FMUL")
    assert "cut off" in outcome.err
    assert "byte" in outcome.err


def test_a_cut_after_a_module_is_noticed(tmp_path, reports):
    (result,) = reports.results(Builder().kernel("k").module(reference=2).save(tmp_path / "r"))
    assert "cut off" in result.report.warnings[0]


def test_a_damaged_result_does_not_renumber_the_others(tmp_path, reports):
    path = Builder().kernel("a").block(field(2, 1), [b"\xff"]).kernel("c").save(tmp_path / "r")
    results = reports.results(path)
    assert [(result.id, result.name) for result in results] == [(0, "a"), (2, "c")]
    assert "result 1 is left out" in results[0].report.warnings[0]


@pytest.mark.parametrize(
    ("limit", "cause"), [("MAX_REPORT_BYTES", "GiB"), ("RATIO_CHECKED_FROM", "times")]
)
def test_a_bomb_is_refused(limit, cause, tmp_path, monkeypatch, reports):
    bomb = Builder().module(binary=bytes(32 << 20)).data
    monkeypatch.setattr(storage, limit, 1 << 20)
    (path := tmp_path / "r").write_bytes(zstd.compress(bomb))
    with pytest.raises(ReportError, match=f"more than the limit of .* {cause}"):
        reports.results(path)


@pytest.mark.parametrize("seed", range(60))
def test_seeded_damage_gives_a_table_or_an_error(seed, tmp_path, ncutui):
    data, cut = damaged(seed)
    (tmp_path / "r").write_bytes(data)
    code, out, err = ncutui("export", "r", "--by", ("line", "inline", "function")[seed % 3])
    assert out.startswith("id,kernel") if code == 0 else (code == 1 and err.startswith("ncutui"))
    assert not cut or "cut off" in err
