"""Running the command line."""

import csv
import io
import sys
from pathlib import Path
from typing import NamedTuple

# The command as pip installed it, beside the interpreter that runs the tests.
INSTALLED = str(Path(sys.executable).with_name("ncutui"))


def csv_rows(text):
    return list(csv.DictReader(io.StringIO(text)))


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def rows(self):
        assert self.code == 0, self.err
        return csv_rows(self.out)
