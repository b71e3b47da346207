from fundoscope.evaluation.mistakes import worst_mistakes
from tests.evaluation.tables import as_text, trial_of


def test_the_surest_misses_then_the_surest_false_alarms(tmp_path):
    text = as_text(truth=[1, 1, 1, 1, 1, 0, 0], score=[0.4, 0.1, 0.3, 0.2, 0.9, 0.6, 0.8])
    (task,) = trial_of(tmp_path, text).tasks
    assert [mistake.row for mistake in worst_mistakes(task, "score")] == [1, 3, 2, 6, 5]
