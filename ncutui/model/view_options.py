"""The choices that apply to every view at once."""

from collections.abc import Collection
from dataclasses import dataclass

from ncutui.model.stalls import NOT_ISSUED, PREFIX

SAMPLES = "samples"
CHANGE = "change_size"
GROUPINGS = ("name", "family", "nvtx", "call-site")


@dataclass(frozen=True)
class ViewOptions:
    user_only: bool = False
    not_issued: bool = False
    fold_library: bool = False
    rank: str = SAMPLES

    @property
    def weight(self) -> str:
        """The column of samples that shares, `inclusive` and `blamed` are made of."""
        return "not_issued" if self.not_issued else SAMPLES

    def rank_column(self, columns: Collection[str]) -> str:
        """The column to rank by, among those that a view has."""
        suffix = NOT_ISSUED if self.not_issued and self.rank.startswith(PREFIX) else ""
        wanted = self.rank + suffix
        return wanted if wanted != SAMPLES and wanted in columns else self.weight
