"""The closed-form answers, each checked by another route. These tests do not run the program."""

import numpy as np
import pytest
from agreement import STANDARD_ERRORS
from known_answers import (
    KNOWN_ANSWERS,
    SQUARE_EXCLUSION_JAMMING,
    dissociative_langmuir,
    onsager,
    open_tasep,
    open_tasep_rates,
)
from master_equation import MasterEquation
from model_text import preset


@pytest.mark.parametrize(
    "name",
    [
        "langmuir",
        "dimer_adsorption",
        "exclusion_on_a_chain",
        "glauber_chain",
        "annihilation",
        "coalescence",
    ],
)
def test_time_series_on_a_ring(name):
    """Up to t = 1, nothing has had time to go round a ring of 12 sites."""
    case = KNOWN_ANSWERS[name]
    exact = MasterEquation(case.model | {"lattice": preset("chain", 12)})
    times = np.array([0.2, 0.5, 1.0])
    probabilities, _ = exact.evolve(times)
    ((column, formula),) = case.series.items()
    quantities = exact.state_quantities()
    values = 2 * quantities["coverage.up"] - 1 if column == "m" else quantities[column]
    assert probabilities @ values == pytest.approx(formula(times), abs=1e-6)


def test_dissociative_isotherm():
    small = dissociative_langmuir(edge=2, adsorb=2.0, desorb=0.5)
    exact = MasterEquation(small.model)
    (steady,), _ = exact.evolve([50])
    coverage = steady @ exact.state_quantities()["coverage.A"]
    rate = steady @ exact.event_rates["adsorb"] / 4
    assert {"coverage.A": coverage, "rate.adsorb": rate} == pytest.approx(small.averages)
    large = dissociative_langmuir(edge=20, adsorb=2.0, desorb=0.5)
    assert large.averages["coverage.A"] == pytest.approx(2 / 3, abs=1 / 20**2)


@pytest.mark.parametrize("length", [2, 4, 8])
def test_open_tasep_current(length):
    exact = MasterEquation(open_tasep(length))
    (steady,), _ = exact.evolve([200])
    rates = {f"rate.{name}": steady @ rate / length for name, rate in exact.event_rates.items()}
    assert rates == pytest.approx(open_tasep_rates(length), rel=1e-6)


@pytest.mark.parametrize("temperature", [1.5, 2.0, 3.0])
def test_onsager_against_a_transfer_matrix(temperature):
    """The rows of an endless cylinder, 16 spins around. Its finite width sets the tolerance."""
    width = 16
    spins = 2 * np.indices((2,) * width, dtype=np.int8) - 1
    bonds = (spins * np.roll(spins, 1, axis=0)).sum(axis=0)
    within_row = np.exp(bonds / (2 * temperature))
    between_rows = np.exp(np.array([[1, -1], [-1, 1]]) / temperature)
    vector = np.ones_like(within_row)
    for _ in range(60):
        vector = vector * within_row
        for _ in range(width):
            vector = np.tensordot(vector, between_rows, (0, 0))
        vector = vector * within_row / np.linalg.norm(vector * within_row)
    expected = onsager(temperature)
    assert -2 * (vector**2 * bonds).sum() / width == pytest.approx(expected["energy"], abs=5e-3)
    if expected["m"]:
        far_apart = (vector**2 * spins[0] * spins[width // 2]).sum()
        assert np.sqrt(far_apart) == pytest.approx(expected["m"], abs=5e-3)


def test_jamming_on_the_square_lattice():
    """Give each site an arrival time. One that comes before its free neighbours is taken."""

    def around(values):
        return [np.roll(values, step, axis) for step in (-1, 1) for axis in (1, 2)]

    arrivals = np.random.default_rng(1).random((32, 256, 256))
    counts = np.zeros(len(arrivals))
    while np.isfinite(arrivals).any():
        taken = arrivals < np.min(around(arrivals), axis=0)
        counts += taken.sum(axis=(1, 2))
        arrivals[taken | np.any(around(taken), axis=0)] = np.inf
    coverages = counts / arrivals[0].size
    error = coverages.std(ddof=1) / np.sqrt(len(coverages))
    assert coverages.mean() == pytest.approx(SQUARE_EXCLUSION_JAMMING, abs=STANDARD_ERRORS * error)
