"""Models whose answer is known in closed form, on lattices too large to solve state by state."""

import numpy as np
import pytest
from agreement import WRONG_RATE, assert_agreement, assert_disagreement, deviation
from known_answers import KNOWN_ANSWERS
from model_text import model_text, with_rates_scaled


def compare(kmc, case, model):
    job = {
        "run": {"time": case.times[-1], "replicas": case.replicas, "seed": 1},
        "output": {"times": case.times, "average_from": case.average_from},
    }
    run = kmc.run(model_text(model | job))
    times = np.array([0, *case.times])
    return [
        *(deviation(run.table, name, formula(times)) for name, formula in case.series.items()),
        *(deviation(run.summary, name, value) for name, value in case.averages.items()),
    ]


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_known_answer(kmc, name):
    case = KNOWN_ANSWERS[name]
    assert_agreement(compare(kmc, case, case.model))


@pytest.mark.parametrize("name", [n for n, case in KNOWN_ANSWERS.items() if case.depends_on_rate])
def test_one_wrong_rate_is_caught(kmc, name):
    case = KNOWN_ANSWERS[name]
    assert_disagreement(compare(kmc, case, with_rates_scaled(case.model, WRONG_RATE, count=1)))
