import os
from functools import partial

import pytest

from ncutui.capture import installation
from tests.support.stand_in import StandIn


@pytest.fixture(autouse=True)
def no_real_ncu(monkeypatch, tmp_path):
    """The path has the stand-in's folder and the system's basic tools."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{tmp_path / 'tools'}")
    (tmp_path / "tools").mkdir()
    for tool in ("sh", "true", "cat", "sleep", "mkdir"):
        (tmp_path / "tools" / tool).symlink_to(f"/bin/{tool}")
    monkeypatch.setattr(installation, "INSTALL_PATTERNS", ())
    for name in ("CUDA_HOME", "CUDA_PATH", "CUDA_ROOT"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def install(tmp_path):
    return partial(StandIn, tmp_path / "bin")
