"""Hints about `ncu`'s flags, in the words of the version of `ncu` that wrote a report."""

from typing import NamedTuple

# The year and the release, such as (2025, 3). None stands for the newest.
NcuVersion = tuple[int, int] | None


class Feature(NamedTuple):
    """Something that older versions lack. It has no `name` if they behave as it asks anyway."""

    since: tuple[int, int]
    name: str = ""


ROOFLINE = Feature((2020, 1), "The roofline")
APPLICATION_REPLAY = Feature((2020, 2), "Application replay")
KERNEL_REPLAY = Feature((2020, 2))
IMPORT_SOURCE = Feature((2020, 3), "Importing source")
ROOFLINE_SET = Feature((2021, 3), "The roofline of the caches")
PM_SAMPLING = Feature((2023, 3), "PM sampling")
IMPORT_SASS = Feature((2025, 3))

# For each field of a hint: the version that renamed it, and its spellings before and since.
_SPELLINGS = {
    "ncu": ((2020, 1), "nv-nsight-cu-cli", "ncu"),
    "sampling": ((2024, 1), "--sampling", "--warp-sampling"),
}


class Hint(NamedTuple):
    """A sentence that names flags. It has `{ncu}` and `{sampling}` for what was renamed."""

    template: str
    needs: Feature | None = None

    def words(self, version: NcuVersion) -> str:
        if version and self.needs and version < self.needs.since:
            (year, release), name = self.needs
            newer = f"ncu {year}.{release} or later"
            return name and f"{name} needs {newer}, and an older one wrote this report."
        spelt = {
            field: before if version and version < since else now
            for field, (since, before, now) in _SPELLINGS.items()
        }
        return self.template.format(**spelt)


# A section that is passed to `record` replaces all of its own, so the full set is the cure.
RECORD_ALL = "Add `--ncu-arg=--set=full` to `ncutui record`."

Sentences = str | tuple[str | Hint, ...]


def worded(sentences: Sentences, version: NcuVersion) -> str:
    """Join sentences into a text, with each hint as it holds for this version."""
    if isinstance(sentences, str):
        return sentences
    texts = (each.words(version) if isinstance(each, Hint) else each for each in sentences)
    return " ".join(filter(None, texts))
