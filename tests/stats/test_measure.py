import pytest

from benchmarks.coverage import Scenario, coverage


@pytest.mark.parametrize("scenario", [Scenario(100, 0.3, 0.95), Scenario(200, 0.1, 0.90)])
def test_intervals_cover_the_truth_when_eyes_are_correlated(scenario):
    for name, held in coverage(scenario, cohorts=1500, resamples=200).items():
        assert 0.93 <= held <= 0.97, name
