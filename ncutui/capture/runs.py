"""Numbering the runs of one name, so that none overwrites another."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from ncutui.model.errors import WriteError
from ncutui.model.runs import Run


def latest_run(name: Path) -> Run:
    """The run of this name with the highest number. That number is 0 if there is no run yet."""
    runs = []
    with suppress(OSError):
        runs = [run for run in map(Run.of, name.parent.iterdir()) if run and run.name == name]
    return Run(name, max((run.number for run in runs), default=0))


@contextmanager
def new_run(name: Path) -> Iterator[Run]:
    """Starts the next run. Creating its log claims the number, even against a concurrent ncutui."""
    try:
        name.parent.mkdir(parents=True, exist_ok=True)
        for number in count(latest_run(name).number + 1):
            run = Run(name, number)
            with suppress(FileExistsError):
                run.log.touch(exist_ok=False)
                break
    except OSError as error:
        raise WriteError(
            f"cannot write into {name.parent.absolute()}: {error.strerror}. "
            "Name another place with `-o FOLDER/NAME`."
        ) from None
    try:
        yield run
    finally:
        run.log.unlink(missing_ok=True)
