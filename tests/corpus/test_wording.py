"""The wording of the charts and the panes, over the reports below $NCUTUI_CORPUS."""

import pytest

from tests.support import sentences
from tests.support.reports import CORPUS, spread
from tests.support.wording import assert_well_worded

pytestmark = pytest.mark.corpus


@pytest.mark.parametrize("path", CORPUS, ids=lambda path: path.stem)
def test_the_charts_and_panes_speak_in_sound_sentences(path, reports):
    results = reports.results(path)
    texts = {text for result in spread(results) for text in sentences.on_screen(result, results[0])}
    assert len(texts) > 3
    assert_well_worded(texts)
