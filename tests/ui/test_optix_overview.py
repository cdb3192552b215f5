from tests.support.explorer import explore


async def test_a_tall_pane_lists_programs_and_leads_to_their_hottest_lines():
    async with explore("optix_pathtracer") as ui:
        await ui.until("Doubles in float code")
        parts = [
            "your code 18.5%",
            "__closesthit__diffuse 5.7% 1.20 calls an index 8 of 32 threads",
            "hottest pathtracer.cu:27 12% of yours",
            "Doubles in float code",
            "no RT cores",
        ]
        assert sorted(parts, key=ui.words.index) == parts
        await ui.press("2", "j", "j", "d")
        await ui.until("its calls for each launch index")
        await ui.press("escape", "enter")
        await ui.until(lambda: "__intersection__sphere() {" in ui.cursor)


async def test_a_low_pane_keeps_a_finding_in_sight():
    async with explore("optix_pathtracer", size=(80, 24)) as ui:
        await ui.until("① ")
        upper = "\n".join(ui.lines[:8])
        assert "closesthit__diffuse 5.7%" in upper
        assert "①" in upper
        await ui.press("G", "2", "j", "j", "enter")
        await ui.until(lambda: " 27 " in ui.cursor)


async def test_long_notes_leave_the_finding_in_sight():
    async with explore("optix_cases", selector="0") as ui:
        await ui.until("Any-hit never rejects")
        assert "__anyhit__main 2.8% 4.00 calls an index" in ui.words
