"""However an export fails, the explorer says so and keeps the selection."""

from pathlib import Path

import polars as pl
import pytest

from ncutui.ui.explorer import exporting
from ncutui.ui.source.pane import SourcePane
from tests.support.explorer import explore

FAILURES = (
    (pl.exceptions.ComputeError("parquet: no room\non the disk"), "parquet: no room on the disk"),
    (pl.exceptions.PanicException("a bug in polars"), "a bug in polars"),
    (MemoryError(), "MemoryError"),
)


@pytest.mark.parametrize(
    ("owner", "step", "keys", "outcome"),
    [
        (SourcePane, "exported", ["e"], "Not exported"),
        (exporting, "stream", ["e", *"out.parquet", "enter"], "Not exported"),
        (exporting, "render", ["y"], "Not copied"),
    ],
)
async def test_an_error_at_any_step_is_one_line(owner, step, keys, outcome, monkeypatch):
    async with explore("sampling_only") as ui:
        await ui.press("space")
        for error, words in FAILURES:

            def fail(*_, error=error, **__):
                raise error

            with monkeypatch.context() as patch:
                patch.setattr(owner, step, fail)
                await ui.press(*keys)
                await ui.until(f"{outcome}: {words}")
        assert not Path("out.parquet").exists()
        assert len(await ui.export()) == 1


async def test_a_format_that_does_not_fit_the_rows_is_refused():
    async with explore("sampling_only") as ui:
        await ui.press("e", *"lines.pprof", "enter")
        await ui.until("Not exported: ")
        assert not Path("lines.pprof").exists()
        assert await ui.export()
