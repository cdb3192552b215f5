from tests.support.explorer import explore


async def test_sass_and_its_mix_stand_beside_the_baselines(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with explore("stalls_tuned", baseline="stalls", selector="gather") as ui:
        for _ in ("source with SASS", "SASS"):
            await ui.press("3", "s")
            assert "21,453 4,700 -78.1%" in " ".join(ui.cursor_text.split())
            statuses = {row["status"] for row in await ui.export()}
            assert "added" in statuses and "removed" not in statuses

        await ui.command("Table by instruction")
        (hashing,) = (row for row in await ui.export() if "0x2c1b3c6d" in row["sass"])
        assert hashing["status"] == "removed"
        await ui.press("/", *"0x2c1b3c6d", "enter", "enter")
        await ui.until("This is only in the baseline.")

        await ui.command("instruction mix")
        (shifts,) = (row for row in await ui.export() if row["opcode"] == "SHF")
        assert (shifts["before_inst_executed"], shifts["after_inst_executed"]) == (
            "1048576",
            "524288",
        )
        assert "Ran before" in ui.text
