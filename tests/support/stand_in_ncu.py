"""A program that takes ncu's place. It runs the user's program, and needs no GPU.

Its filters and its log behave as those of ncu 2025.3 did on an H200. A JSON file scripts it:

    flags     what its --help lists, and all that it accepts
    launches  [symbol, blocks, nanoseconds] of each launch that the program is taken to make
    later     the launches of every run but the first, if they differ
    reports   real reports, which the runs that capture write in turn
    failure   a log to replay, with `code`; with `only_locked`, only when clocks are to be locked
"""

import json
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pycxxfilt
from builder import Builder, field

SWITCHES = ("--nvtx", "--help")


def parse(words, known):
    options = {}
    while words and words[0].startswith("-"):
        flag = words.pop(0)
        if flag not in known or flag in options:
            sys.exit(f"==ERROR== unrecognised or repeated option '{flag}'.")
        options[flag] = "" if flag in SWITCHES else words.pop(0)
    if "--kill" in options and "--launch-count" not in options:
        sys.exit("==ERROR== --kill cannot be used when launch count is zero.")
    if "--kernel-id" in options and "--launch-skip" in options:
        sys.exit("==ERROR== The option --launch-skip is not compatible with --kernel-id")
    return options, words


def filtered(launches, options):
    names, numbers = options.get("--kernel-name", "regex:").removeprefix("regex:"), r"\d+"
    if "--kernel-id" in options:
        _, _, _, names, numbers = options["--kernel-id"].split(":")
    counts, matches = Counter(), []
    for launch in launches[int(options.get("--launch-skip-before-match", 0)) :]:
        name, base = launch[0], options.get("--kernel-name-base", "function")
        if base != "mangled" and name.startswith("_Z"):
            name = re.sub(r"<(\d)", r"<(int)\1", pycxxfilt.demangle(name))
            name = re.search(r"(\w+)[<(]", name)[1] if base == "function" else name
        counts[name] += 1
        if re.search(names, name) and re.fullmatch(numbers, str(counts[name])):
            matches.append(launch)
    matches = matches[int(options.get("--launch-skip", 0)) :]
    return matches[: int(options.get("--launch-count", len(matches)))]


def write_report(path, launches):
    report = Builder().block(field(3, field(11, " ".join(sys.argv))), [])
    for symbol, blocks, nanoseconds in launches:
        metrics = {"device__attribute_multiprocessor_count": 132}
        grid = field(10, field(1, blocks))
        report.kernel(symbol, metrics, duration=float(nanoseconds), fields=grid)
    report.save(path)


def main(folder):
    script, calls = json.loads((folder / "script.json").read_text()), folder / "calls.json"
    options, program = parse(sys.argv[1:], script["flags"])
    if "--help" in options:
        for flag, values in script["flags"].items():
            print(f"  {flag} arg", *values, sep="\n" + " " * 40)
        return 0
    earlier = json.loads(calls.read_text())
    calls.write_text(json.dumps([*earlier, options]))
    report, log = Path(options["--export"]), Path(options.get("--log-file", "/dev/stderr"))
    if report.exists():
        sys.exit(f"==ERROR== File {report} already exists.")
    launches = filtered(script.get("later" if earlier else "", script["launches"]), options)
    is_spared = script.get("only_locked") and options["--clock-control"] == "none"
    if "failure" in script and not is_spared:
        log.write_text(Path(script["failure"]).read_text())
        if "==PROF== Report:" in log.read_text():
            write_report(report, launches)
        subprocess.call(program)
        return script.get("code", 0)

    passes = "1 pass" if "--metrics" in options else "38 passes"
    lines = ["==PROF== Connected to process 1 (app)"]
    lines += [f'==PROF== Profiling "{each[0]}": 0%....50%....100% - {passes}' for each in launches]
    if "reports" in script and "--metrics" not in options:
        turn = sum("--metrics" not in call for call in earlier)
        shutil.copy(script["reports"][turn % len(script["reports"])], report)
    elif launches:
        write_report(report, launches)
    log.write_text("\n".join([*lines, ""]))
    if code := subprocess.call(program):
        log.write_text(
            "\n".join([*lines, f"==ERROR== The application returned an error code ({code}).\n"])
        )
    return code
