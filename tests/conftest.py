import pytest
from hypothesis import settings

from ncutui.cli.main import run
from tests.support.commands import Outcome
from tests.support.reports import Reports

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_environment(tmp_path, monkeypatch):
    """No test sees the user's settings, editor or colours, or writes into the checkout."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    for name in ("NO_COLOR", "COLORTERM", "COLORFGBG", "EDITOR", "VISUAL", "COLUMNS", "LINES"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def reports():
    with Reports() as opened:
        yield opened


@pytest.fixture
def ncutui(capfd):
    def call(*arguments):
        code = run(list(map(str, arguments)))
        return Outcome(code, *capfd.readouterr())

    return call
