import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import damage, screen, views
from tests.benchmarks.grow import grow
from tests.benchmarks.measure import costs_of
from tests.support.commands import INSTALLED
from tests.support.reports import Reports, sample, unpacked

PARTS = ("export", "sass", "views", "screen", "grow", "visit")
_NCU_PAGES = {"line": ["source", "--print-source", "cuda,sass"], "kernel": ["raw"]}
_WITH_SASS = ("--by line --blame", "--by instruction", "--by function --merge")
_GROWTH, _VERSIONS = 10, 3


def export(path, views, runs, peers=True):
    for view in views:
        commands = {"ncutui": [INSTALLED, "export", path, "--by", view]}
        if peers:
            commands["script"] = [sys.executable, Path(__file__).with_name("peer.py"), view, path]
        if peers and shutil.which("ncu"):
            commands["ncu"] = ["ncu", "--import", path, "--csv", "--page", *_NCU_PAGES[view]]
        costs = costs_of(commands, runs)
        ours = costs.pop("ncutui")
        print(f"  export --by {view}: {ours or 'failed'}")
        for name, theirs in costs.items():
            ratios = ""
            if ours and theirs:
                time_ratio, memory_ratio = (a / b for a, b in zip(theirs, ours, strict=True))
                ratios = f" ({time_ratio:.1f}x the time, {memory_ratio:.1f}x the memory)"
            print(f"    {name}: {theirs or 'failed'}{ratios}")


def opening(label, path, results, runs):
    stages, megabytes = screen.opening(path, results, runs)
    times = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in stages.items())
    print(f"  explorer, {label}: {times}; {megabytes:,.0f} MB")


def with_sass(path, runs):
    commands = {flags: [INSTALLED, "export", path, *flags.split()] for flags in _WITH_SASS}
    commands["summary"] = [INSTALLED, "summary", path]
    if shutil.which("ncu"):
        page = ["--csv", "--page", *_NCU_PAGES["line"]]
        commands["ncu's source page"] = ["ncu", "--import", path, *page]
    for name, cost in costs_of(commands, runs).items():
        print(f"  {name}: {cost or 'failed'}")


def metrics_to_a_file(plain, grown):
    target = plain.with_suffix(".csv")
    commands = {
        path.stem: [INSTALLED, "export", path, "--by", "metric", "-o", target]
        for path in (plain, grown)
    }
    for name, cost in costs_of(commands, runs=1).items():
        print(f"  export --by metric, {name}: {cost or 'failed'}")


def summaries_and_versions(plain, grown):
    commands = {f"summary, {path.stem}": [INSTALLED, "summary", path] for path in (plain, grown)}
    for count in (_VERSIONS, _VERSIONS * _GROWTH):
        (runs := plain.parent / f"{count} versions").mkdir()
        for number in range(count):
            (runs / f"run-{number:02}.ncu-rep").hardlink_to(plain)
        commands[f"diff of {count} versions"] = [INSTALLED, "diff", runs]
    for name, cost in costs_of(commands, runs=1).items():
        print(f"  {name}: {cost or 'failed'}")


def measure(original, folder, options):
    plain = folder / "plain.ncu-rep"
    plain.write_bytes(unpacked(original))
    with Reports() as reports:
        results = reports.results(plain)
        count = len(results)
        print(f"{original.name}: {plain.stat().st_size / 1e6:,.0f} MB unpacked, {count} results")
        if "views" in options.only:
            views.measure(results, options.runs)
    if "export" in options.only:
        export(plain, options.by, options.runs)
    if "sass" in options.only:
        with_sass(plain, options.runs)
    if "screen" in options.only:
        opening("unpacked", plain, count, options.runs)
        if original.stat().st_size != plain.stat().st_size:
            opening("compressed", original, count, options.runs)
        for kind, (median, worst) in screen.keys(plain).items():
            print(f"  {kind}: median {median:.0f} ms, worst {worst:.0f} ms")
    if "grow" in options.only:
        grown = grow(plain, folder / "grown.ncu-rep", _GROWTH)
        opening(f"grown to {count * _GROWTH:,} results", grown, count * _GROWTH, options.runs)
        export(grown, ["kernel"], options.runs, peers=False)
        metrics_to_a_file(plain, grown)
        summaries_and_versions(plain, grown)
    if "visit" in options.only:
        print(f"  visiting every result: {screen.visiting(plain, count):,.0f} MB")


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.benchmarks", description="Measure ncutui beside ncu and ncu_report."
    )
    parser.add_argument("reports", nargs="*", type=Path, help="default: the OptiX sample")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--by", nargs="+", choices=list(_NCU_PAGES), default=list(_NCU_PAGES))
    parser.add_argument(
        "--runs", type=int, default=5, help="timed runs, of which the median counts"
    )
    parser.add_argument("--damage", type=int, metavar="N", help="only open N damaged reports")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    with tempfile.TemporaryDirectory() as folder:
        if options.damage:
            damage.run(Path(folder), options.damage)
            return
    for report in options.reports or [sample("optix_pathtracer")]:
        with tempfile.TemporaryDirectory() as folder:
            measure(report, Path(folder), options)


main()
