import polars as pl
import pytest

from ncutui.reader.nvidia.quotas import affordable_workers

GIB = 1 << 30


@pytest.mark.parametrize(
    ("cores", "group", "limits", "expected"),
    [
        (64, "0::/", {}, 8),
        (1, "0::/", {"memory.max": "max"}, 1),
        (64, "0::/", {"memory.max": 2 * GIB}, 2),
        (64, "0::/", {"memory.max": GIB // 4}, 1),
        (64, "0::/job/step", {"job/memory.max": 4 * GIB, "job/step/memory.max": "max"}, 5),
        (64, "3:cpu:/a\n4:memory:/docker/a", {"memory/memory.limit_in_bytes": 2 * GIB}, 2),
    ],
)
def test_workers_fit_the_quotas(cores, group, limits, expected, tmp_path, monkeypatch):
    monkeypatch.setattr(pl, "thread_pool_size", lambda: cores)
    files = {"proc/self/cgroup": group} | {f"sys/fs/cgroup/{k}": v for k, v in limits.items()}
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    assert affordable_workers(tmp_path) == expected
