"""Score the findings against fixes that were timed, and list the misses."""

import argparse
from pathlib import Path

from tests.accuracy import advice, calls, fusing, ladders, optix, planted, remedies

SCORERS = {
    scorer.__name__.rpartition(".")[2]: scorer
    for scorer in (remedies, planted, ladders, advice, optix, fusing, calls)
}


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.accuracy",
        description=__doc__,
        epilog="\n".join(f"{name}: {scorer.__doc__}" for name, scorer in SCORERS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("scorer", nargs="?", choices=SCORERS, help="only this one")
    parser.add_argument("paths", nargs="*", type=Path, help="its input, in place of the samples")
    parser.add_argument("--all", action="store_true", help="also list the cases that are right")
    arguments = parser.parse_args()
    for name in [arguments.scorer] if arguments.scorer else SCORERS:
        for score in SCORERS[name].scores(arguments.paths):
            figures = ", ".join(f"{label} {value}" for label, value in score.figures.items())
            print(f"{name}, {score.name}: {figures}")
            for is_right, line in score.cases:
                if arguments.all or not is_right:
                    print(f"  {' ' if is_right else '!'} {line}")


if __name__ == "__main__":
    main()
