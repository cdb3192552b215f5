"""The views that are made from SASS, on screen."""

from tests.support.explorer import explore


async def test_loops_fold_and_lead_to_their_source():
    async with explore("cases_before", selector="horner") as ui:
        await ui.press("L", "j")
        assert "2.16M 32 32 cases.cu:159 for (int k = 0;" in ui.cursor
        await ui.press("k", "h", "space")
        assert "cases.cu:159 for" not in ui.words
        assert "1 row selected: 35,259 samples" in ui.text
        await ui.press("escape", "l", "j", "enter")
        assert " 159 for (int k" in ui.cursor


async def test_the_line_under_the_cursor_names_its_loop():
    async with explore("cases_before", selector="horner") as ui:
        await ui.until("loop on line 159 (32 trips)")
        await ui.press("j")
        assert "loop on line" not in ui.text


async def test_the_call_tree_has_real_calls_and_enter_goes_to_the_call():
    async with explore("stalls", selector="call_tree") as ui:
        await ui.press("i", "/", *"collatz", "enter")
        assert "131k" in ui.cursor
        assert "collatz stalls.cu:69 call" in ui.cursor
        await ui.press("enter")
        assert " 69 " in ui.cursor


async def test_the_mix_of_a_result_a_function_and_a_selection():
    async with explore("stalls", selector="call_tree") as ui:

        async def samples():
            return sum(int(row["samples"]) for row in await ui.export())

        await ui.press("I")
        assert "executed:" in ui.text
        assert await samples() == 59_579
        await ui.press("f", "/", *"collatz", "enter", "I")
        assert "instruction mix   of collatz" in ui.text
        assert await samples() == 23_590
        await ui.press("H", "space")
        selected = ui.text.partition("1 row selected: ")[2].split()[0]
        await ui.press("I")
        assert "of the selection" in ui.text
        assert f"{await samples():,}" == selected


async def test_live_registers_are_a_column_and_a_ranking():
    async with explore("stalls", selector="gather") as ui:
        await ui.press("m", *"live", "enter")
        assert "by live registers" in ui.text
        assert " Live " in ui.text
        await ui.press("r")
        counts = [int(row["live_registers"]) for row in await ui.export()]
        assert counts == sorted(counts, reverse=True)
        assert counts[0] > counts[-1]


async def test_ranking_by_cause_goes_to_the_load():
    async with explore("optix_pathtracer") as ui:
        assert "Blamed" not in ui.text
        await ui.press("m", *"caused", "enter")
        assert " 26 " in ui.cursor
        assert "float4 texel" in ui.cursor


async def test_sass_marks_where_operands_were_written_and_the_result_is_read():
    async with explore("stalls", selector="gather") as ui:
        await ui.press("s", "s")
        assert "FMUL R11, R4, R11" in ui.cursor
        assert " w LDG.E R4," in ui.words
        assert " r STG.E" in ui.words
        await ui.press("g")
        assert " r STG.E" not in ui.words
