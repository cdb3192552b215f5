from dataclasses import replace

import polars as pl
import pytest

from ncutui.analysis.findings.gaps import STRAY_SAMPLES, gaps
from ncutui.model.origins import UNATTRIBUTED
from tests.support.evidence import constructed, launch


@pytest.mark.parametrize(("stray", "told"), [(40, False), (50, True)])
def test_stray_samples_are_told_from_a_twentieth_on(stray, told, monkeypatch):
    listing = f"FADD R1, R1, R1 | wait=980\nFADD R2, R2, R2 | wait={stray}"
    profile = constructed(listing, launch({}))[2]
    frame = profile.frame.with_columns(origin=pl.Series(["user", UNATTRIBUTED]))
    monkeypatch.setattr("ncutui.analysis.findings.gaps.Gap.for_ncu_of", lambda gap, _: gap)
    assert (STRAY_SAMPLES in gaps(replace(profile, frame=frame))) is told
