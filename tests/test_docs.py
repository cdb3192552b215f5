"""The manual's examples run, and its tables are complete."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from ncutui.analysis.views.registry import DIFF_VIEWS, VIEWS
from ncutui.cli.settings import load_settings, settings_path
from ncutui.ui.keys import KEYS, Keymap
from tests.support.reports import ROOT, SAMPLES, sample

PAGES = [ROOT / "README.md", SAMPLES / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(language):
    pattern = re.compile(rf"^```{language}\n(.*?)^```", re.DOTALL | re.MULTILINE)
    return [
        pytest.param(block, id=page.stem)
        for page in PAGES
        for block in pattern.findall(page.read_text())
    ]


@pytest.fixture(autouse=True)
def as_in_a_clone(own_environment):
    Path("sample_reports").symlink_to(SAMPLES)


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_what_is_shown(block, ncutui):
    command, shown = block.split("\n", 1)
    code, out, _ = ncutui(*shlex.split(command.removeprefix("$ ncutui ")))
    assert code == 0
    assert doctest.OutputChecker().check_output(shown, out, doctest.ELLIPSIS), out


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples(block, capsys):
    exec(block)
    assert "gather" in capsys.readouterr().out


@pytest.mark.parametrize("block", blocks("toml"))
def test_settings_examples(block):
    settings_path().parent.mkdir(parents=True)
    settings_path().write_text(block)
    settings = load_settings()
    assert (settings.theme, settings.keys["quit"], len(settings.search.maps)) == (
        "light",
        "ctrl+x",
        2,
    )


def test_every_key_is_listed():
    page, keymap = (ROOT / "docs" / "keys.md").read_text(), Keymap({})
    for key in KEYS:
        labels = " ".join(f"`{label}`" for label in keymap.labels(key.id))
        assert f"| {labels} | {key.help} | `{key.id}` |" in page


def test_every_column_is_listed(ncutui):
    page, report = (ROOT / "docs" / "command-line.md").read_text(), sample("odd_text")
    tables = [ncutui("export", report, "--by", view) for view in VIEWS]
    tables += [ncutui("diff", report, report, "--by", view) for view in DIFF_VIEWS]
    for table in tables:
        for column in table.out.partition("\n")[0].split(","):
            assert column.startswith("stall_") or f"`{column}`" in page


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"]\((.*?)\)", page.read_text())
    ):
        text = (page.parent / target if target else page).read_text(errors="replace").lower()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in text
