"""The key P, in a real terminal after `ncutui record`, and on a report from elsewhere."""

import os
import re
import shlex
from contextlib import contextmanager
from pathlib import Path

import pytest

from ncutui.capture.request import parse_options
from ncutui.model.errors import CaptureError, InterruptError
from ncutui.queries.record_command import record_commands
from tests.support.builder import Builder, field
from tests.support.explorer import explore
from tests.support.reports import sample
from tests.support.stand_in import BLUR, IN_ONE_RUN, SHARPEN
from tests.support.terminal import ESCAPE, Terminal


def cursor(terminal):
    return " ".join([line for line in terminal.screen.display if "▶" in line][-1].split())


def shares(terminal):
    """The last percentage of each row of the kernel list, which has no sign as a change has."""
    rows = (line.split("││")[0] for line in terminal.screen.display[2:12] if "││" in line)
    return [share for row in rows for share in re.findall(r" (\d+\.\d%)", row)[-1:]]


@contextmanager
def recording(*arguments):
    with Terminal("record", "-o", "app", *arguments) as terminal:
        terminal.until("P profile again")
        terminal.until(lambda: terminal.text.count("▶") >= 2 and "Loading" not in terminal.text)
        yield terminal
        terminal.send("q")
        assert terminal.exit_code() == 0


def test_p_builds_captures_and_compares_at_the_same_line(install):
    ncu = install(reports=[sample("stalls"), sample("stalls_tuned")])
    with recording("-k", ".", IN_ONE_RUN, "--build", "echo built >> builds", "true") as terminal:
        terminal.send("1:0\r")
        terminal.until("stalls.cu")
        terminal.send("3H")
        terminal.until(lambda: " 13 " in cursor(terminal))
        terminal.send("P")
        terminal.until("Profiled again. gather: 246 us")
        terminal.until(lambda: " 15 " in cursor(terminal))
        assert "vs app-01.ncu-rep" in terminal.text and "-68.9%" in terminal.text
        terminal.send("P")
        terminal.until("Profiled again. gather: 76.5 us")
        terminal.until(lambda: " 13 " in cursor(terminal))
        assert "vs app-02.ncu-rep" in terminal.text
    assert (Path("builds").read_text(), len(ncu.calls)) == ("built\n" * 3, 3)


def test_p_captures_one_kernel_and_the_others_stay_with_their_shares(install):
    ncu = install()
    with recording("true") as terminal:
        assert "Program" in terminal.text and "60.0%" in terminal.text
        terminal.send("P")
        terminal.until("Profiled again. blur")
        assert "added" not in terminal.text
        assert shares(terminal) == ["60.0%", "39.7%"]
        terminal.until("by change")
        terminal.send("1j")
        terminal.until(lambda: "functions" in terminal.text and "by change" not in terminal.text)
        terminal.send("P")
        terminal.until("Profiled again. sharpen<3>")
        terminal.send("R")
        terminal.until("Read again. sharpen<3>")
        terminal.send("P")
        terminal.until("vs app-03.ncu-rep")
        assert sorted(shares(terminal)) == ["39.7%", "60.0%"]
    assert [call["--launch-count"] for call in ncu.calls[1:]] == ["2", "1", "1", "1"]


def test_a_failed_build_and_an_interrupted_one_lose_nothing(install):
    ncu = install(reports=[sample("odd_text")])
    Path("build").touch()
    with recording("-k", ".", IN_ONE_RUN, "--build", "sh build", "true") as terminal:
        terminal.send("H")
        terminal.until(lambda: " 10 " in cursor(terminal))
        Path("build").write_text(r"printf '\033[31ma.cu(3): error:\033[0m [/] is wrong\n'; exit 2")
        terminal.send("P")
        terminal.until("The build failed with code 2")
        terminal.until("a.cu(3): error: [/] is wrong")
        terminal.send(ESCAPE)
        terminal.until(lambda: "Not profiled again" not in terminal.text)
        Path("build").write_text("echo compiling; sleep 600")
        terminal.send("P")
        terminal.until("compiling")
        terminal.send("\x03")
        terminal.until("Not profiled again: interrupted")
        assert " 10 " in cursor(terminal)
        assert "sleep" not in [child.name() for child in terminal.children]
    assert len(ncu.calls) == 1


def test_a_program_that_fails_after_the_edit_shows_no_gain(install):
    install(reports=[sample("stalls"), sample("stalls_tuned"), sample("stalls_tuned")])
    Path("app").write_text("exit 0")
    with recording("-k", ".", IN_ONE_RUN, "sh", "app") as terminal:
        Path("app").write_text("exit 9")
        terminal.send("P")
        terminal.until("The program failed with code 9")
        assert "Profiled again" not in terminal.text and "vs app" not in terminal.text
        terminal.send(ESCAPE)
        terminal.until(lambda: "Not profiled again" not in terminal.text)
        Path("app").write_text("exit 0")
        terminal.send("P")
        terminal.until("vs app-01.ncu-rep")
    assert sorted(map(str, Path().glob("app-*.ncu-rep"))) == ["app-01.ncu-rep", "app-03.ncu-rep"]


WITHOUT_A_SURVEY = parse_options([IN_ONE_RUN.partition("=")[2]])


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ({"crashes": [1]}, "ncu crashed after sharpen<3> with a segmentation fault"),
        ({"cut": [1]}, "the report is damaged"),
        ({"later": [[BLUR, 1, 5], [BLUR, 1, float("nan")]]}, "could not measure blur"),
        ({"later": [[BLUR, 1, 5]]}, "no longer makes this launch of blur"),
        ({"later": [[SHARPEN, 1, 5]] * 2}, "no longer makes this launch of blur"),
    ],
)
def test_a_crash_or_a_partial_capture_is_no_new_version(script, words, install, recorder):
    Path("up").touch()
    again = recorder(install(**script), kernel="blur|sharpen", options=WITHOUT_A_SURVEY)
    second_blur = [result for result in again.record() if result.name == "blur"][1]
    with pytest.raises(CaptureError, match=words):
        again.record_again(second_blur)
    assert sorted(map(str, Path().glob("app*"))) == ["app-01.ncu-rep", "app-02.ncu-rep.failed"]


def test_a_program_that_is_interrupted_after_the_edit_is_no_new_version(install, recorder):
    Path("app").touch()
    again = recorder(install(), ("sh", "app"), "run", kernel="blur")
    result = again.record()[0]
    Path("app").write_text(f"kill -INT {os.getpid()}")
    with pytest.raises(InterruptError, match=r"open with: ncutui run-02\.ncu-rep\.failed"):
        again.record_again(result)


def test_a_kernel_may_be_renamed_within_the_pattern(install, recorder):
    again = recorder(install(), kernel="blur")
    (result,) = again.record()
    install(launches=[["blur_tiled", 1, 5]] * 3)
    assert [result.name for result in again.record_again(result)] == ["blur_tiled"]


@pytest.mark.parametrize(
    ("kernel", "options", "place"),
    [(None, (), 3), (None, (("--launch-skip", "1"),), 3), ("blur", (("--launch-skip", "4"),), 5)],
)
def test_the_same_launch_is_captured_again_whatever_became_of_its_time(
    kernel, options, place, install, recorder
):
    # Each launch has as many blocks as its place in the program. Two are large at first.
    first = [[BLUR, n, 90_000 if n in (3, 4) else 100] for n in range(1, 43)]
    again = recorder(install(launches=first), kernel=kernel, options=options)
    (result,) = again.record()
    install(launches=[["_Z4blurPKfi", n, 50_000 if n > 5 else 10] for n in range(1, 43)])
    for _ in range(2):
        assert result.grid[0] == place
        (result,) = again.record_again(result)
    assert (result.grid[0], result.duration_ns) == (place, 10)


async def test_on_any_other_report_p_only_shows_a_command(install):
    ncu = install()
    async with explore("launches") as ui:
        await ui.press("P")
        assert "This works after `ncutui record`" in ui.words
        assert "ncutui record -k relax -- ./launches" in ui.words
        await ui.press("y")
        await ui.until("clipboard")
        assert ui.app.clipboard.startswith("ncutui record -k relax -- ./launches")
    assert ncu.calls == []


@pytest.mark.parametrize(
    ("recorded", "program"),
    [
        ("ncu -f --set=full -o r --nvtx -c3 ./app -k 1", ["./app", "-k", "1"]),
        ("ncu ./app; rm $(x) `y`", ["./app;", "rm", "$(x)", "`y`"]),
        ("ncu ./app 'unclosed", ["./app", "'unclosed"]),
        (r'"C:\N V\ncu.exe" -o r C:\a\b.exe "D:\my data"', [r"C:\a\b.exe", r"D:\my data"]),
        (r"ncu -o r .\build\app.exe in\x.bin", [r".\build\app.exe", r"in\x.bin"]),
        ("", ["PROGRAM"]),
    ],
)
def test_the_command_to_copy_quotes_what_the_report_says(recorded, program, reports):
    report = Builder().block(field(3, field(11, recorded)), []).kernel("k$1x").save(Path("r"))
    command = record_commands(reports.results(report)[0])[0]
    assert command == shlex.join(["ncutui", "record", "-k", r"k\$1x", "--", *program])


async def test_a_setting_that_binds_p_wins():
    async with explore("stalls", keys={"functions": "P"}) as ui:
        await ui.press("P")
        assert "3 Source   functions" in ui.text
        await ui.command("profile this kernel again")
        assert "ncutui record -k" in ui.words
