"""P after an edit at a call, which takes a new survey."""

from contextlib import nullcontext

from tests.support.explorer import explore
from tests.support.traces import Recording
from tests.support.training import (
    COPY,
    FUSED,
    compiled_report,
    eager_report,
    save_sources,
    save_survey,
)


async def test_p_says_how_the_step_changed_when_the_kernels_have_other_names(reports, monkeypatch):
    monkeypatch.setattr("textual.app.App.suspend", lambda _: nullcontext())
    save_sources()
    save_survey(eager_report(), reports.results(eager_report()))
    later = compiled_report().rename("train-02.ncu-rep")
    recording, (fused, own) = Recording(), reports.results(compiled_report())
    for result, us in [(fused, 300), (own, 200)] * 6:
        recording.launch(result.name, us)
        recording.events[-2]["args"].update(grid=result.grid, block=result.block)
    recording.save(later.with_name("train.survey-02.json.gz"), fused.device)

    def record_again(result):
        assert result.name == COPY
        return [each for each in reports.results(later) if each.name == FUSED]

    async with explore(eager_report(), selector="1", record_again=record_again) as ui:
        assert "of a 1.01 ms step" in ui.words
        await ui.press("P")
        await ui.until("Profiled again.")
        assert "A step: 1.01 ms to 502 us (-50.3%), and its kernels 1.00 ms to 500 us" in ui.words
        assert "of a 502 us step" in ui.words and "60.0%" in ui.words
        assert "fused_pow_sqrt_sum_0:" not in ui.words and "Comparing" not in ui.words
        await ui.until("500 us in 2 launches a step")
