from tests.accuracy.fusing import TOLERANCE_POINTS, models
from tests.support.reports import sample


def test_the_estimate_for_fusing_is_near_what_was_saved_on_real_models(reports):
    scored = list(models(reports.results(sample("models"))))
    assert len(scored) == 20
    assert [model for model in scored if model.error > TOLERANCE_POINTS] == []
    assert [model.estimate_pct for model in scored if "large_products" in model.name] == [0, 0]
