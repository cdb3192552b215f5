"""A program that takes ncu's place. It runs the user's program, and needs no GPU.

Its filters and its log behave as those of ncu 2025.3 did on an H200. A JSON file scripts it:

    flags     what its --help lists, and all that it accepts
    launches  [symbol, blocks, nanoseconds] of each launch that the program is taken to make
    later     the launches of every run but the first, if they differ
    reports   real reports, which the runs that capture write in turn
    failure   a log to replay, with `code`; with `only_locked`, only when clocks are to be locked
    crashes   the runs, counted from 0, in which it crashes once the program has made a file `up`
    processes how many processes use CUDA
    cut       the runs whose report ends too early
"""

import json
import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import pycxxfilt
from builder import Builder, field

SWITCHES = ("--nvtx", "--help")


REPEATABLE = ("--call-stack-type", "--section", "--nvtx-include")
# With the flag and value on the left, ncu refuses those on the right.
CONFLICTS = {
    "--replay-mode range": "--kernel-name --kernel-id --import-source",
    "--replay-mode app-range": "--kernel-name --kernel-id --import-source",
    "--communicator shmem": """--kernel-id --graph-profiling --launch-skip-before-match
        --filter-mode""",
    "--import-sass off": "--import-source",
}
NEEDS = {
    "--python-include": "--call-stack-type python",
    "--native-include": "--call-stack-type native",
    "--source-folders": "--import-source on",
}


def parse(words, known):
    options, given = {}, set()
    while words and words[0].startswith("-"):
        flag = words.pop(0)
        if flag not in known or (flag in options and flag not in REPEATABLE):
            sys.exit(f"==ERROR== unrecognised or repeated option '{flag}'.")
        value = "" if flag in SWITCHES else words.pop(0)
        options[flag] = f"{options[flag]} {value}" if flag in options else value
        given.add(f"{flag} {value}")
    for setting in given & CONFLICTS.keys():
        for flag in options.keys() & CONFLICTS[setting].split():
            sys.exit(f"==ERROR== Option {flag} cannot be used with {setting}.")
    for flag in options.keys() & NEEDS.keys():
        if NEEDS[flag] not in given:
            sys.exit(f"==ERROR== {flag} requires {NEEDS[flag]}")
    if options.get("--launch-count", "0" if "--kill" in options else "") == "0":
        sys.exit("==ERROR== Please specify non-zero launch count.")
    if "--kernel-id" in options and "--launch-skip" in options:
        sys.exit("==ERROR== The option --launch-skip is not compatible with --kernel-id")
    if options.get("--config-file") != "off" and Path("config.ncu-cfg").exists():
        for flag, value in re.findall(r"(--\S+) = (\S+)", Path("config.ncu-cfg").read_text()):
            options.setdefault(flag, value)
    return options, words


def name_of(symbol, base):
    """Spells a symbol as ncu does. A name that is not mangled may be given in full."""
    if base == "mangled":
        return symbol
    if symbol.startswith("_Z"):
        symbol = re.sub(r"<(\d)", r"<(int)\1", pycxxfilt.demangle(symbol))
    name = symbol.replace("(anonymous namespace)", "<unnamed>")
    return re.search(r"(\w+)([<(]|$)", name)[1] if base == "function" else name


def filtered(launches, options):
    names, numbers = options.get("--kernel-name", "regex:").removeprefix("regex:"), r"\d+"
    if "--kernel-id" in options:
        _, _, _, names, numbers = options["--kernel-id"].split(":")
    by_shape = options.get("--filter-mode") == "per-launch-config"
    counts, matches = Counter(), []
    for launch in launches[int(options.get("--launch-skip-before-match", 0)) :]:
        name = name_of(launch[0], options.get("--kernel-name-base", "function"))
        counts[key := (name, launch[1]) if by_shape else name] += 1
        if re.search(names, name) and re.fullmatch(numbers, str(counts[key])):
            matches.append((launch, counts[key]))
    matches = matches[int(options.get("--launch-skip", 0)) :]
    count = int(options.get("--launch-count", len(matches)))
    return [each for each in matches if each[1] <= count] if by_shape else matches[:count]


def is_survey(options):
    return options.get("--metrics") == "gpu__time_duration.sum"


def write_report(path, launches):
    report = Builder().block(field(3, field(11, " ".join(sys.argv))), [])
    for symbol, blocks, nanoseconds in launches:
        metrics = {"device__attribute_multiprocessor_count": 132}
        grid = field(10, field(1, blocks) + field(2, 1) + field(3, 1))
        grid += field(11, field(1, 32) + field(2, 1) + field(3, 1))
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
    launched = script.get("later" if earlier else "", script["launches"])
    numbered = filtered(launched, options)
    launches = [launch for launch, _ in numbered]
    is_spared = script.get("only_locked") and options["--clock-control"] == "none"
    if "failure" in script and not is_spared:
        log.write_text(Path(script["failure"]).read_text())
        if "==PROF== Report:" in log.read_text():
            write_report(report, launches)
        subprocess.call(program)
        return script.get("code", 0)

    passes = "1 pass" if is_survey(options) else "38 passes"
    lines = ["==PROF== Connected to process 1 (app)"] * script.get("processes", 1)
    for (symbol, *_), number in numbered:
        name = f"1:7:{symbol}:{number}" if "--kernel-id" in options else symbol
        lines.append(f'==PROF== Profiling "{name}": 0%....50%....100% - {passes}')
    if "reports" in script and not is_survey(options):
        turn = sum(not is_survey(call) for call in earlier)
        shutil.copy(script["reports"][turn % len(script["reports"])], report)
    elif launches:
        write_report(report, launches)
    if len(earlier) in script.get("cut", ()):
        report.write_bytes(report.read_bytes()[:-9])
    log.write_text("\n".join([*lines, ""]))
    if crashes := len(earlier) in script.get("crashes", ()):
        Path("NVIDIA-treetracker-a1").mkdir()
        os.mkfifo("NVIDIA-treetracker-a1/pipe-0")
        os.set_inheritable(os.open("NVIDIA-treetracker-a1/pipe-0", os.O_RDWR), True)
    process = subprocess.Popen(program, close_fds=False)
    if crashes:
        while not Path("up").exists():
            time.sleep(0.01)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.kill(os.getpid(), signal.SIGSEGV)
    if (code := abs(process.wait())) and options.get("--check-exit-code") != "no":
        lines.append(f"==ERROR== The application returned an error code ({code}).")
    if report.exists():
        lines.append(f"==PROF== Report: {report}")
    elif launched:
        names = {name_of(each[0], options["--kernel-name-base"]) for each in launched}
        lines += ["==WARNING== No kernels were profiled.", "Available Kernels:"]
        lines += [f"{number}. {name}" for number, name in enumerate(sorted(names), 1)]
    log.write_text("\n".join([*lines, ""]))
    return code
