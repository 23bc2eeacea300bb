"""Small lattices against the exact solution of their master equation."""

import random

import numpy as np
import pytest
from agreement import WRONG_RATE, assert_agreement, assert_disagreement, deviation
from exact_geometry import BoxTooSmall
from master_equation import MasterEquation
from model_text import model_text, with_rates_scaled
from small_models import SMALL_MODELS, random_model

REPLICAS = 20000
TIMES = [0.0, 0.25, 1.0, 3.0]
AVERAGE_FROM = 0.6  # between two rows
# Where only a few replicas see something, their scatter says little: allow for this many more.
FEW = 2


def simulate(kmc, model, site_count, replicas):
    """The mean of `has_N` is the share of the replicas that hold N of species A."""
    histogram = {
        f"has_{n}": f"abs({site_count} * coverage.A - {n}) < 0.5" for n in range(site_count + 1)
    }
    job = {
        "run": {"time": TIMES[-1], "replicas": replicas, "seed": 1},
        "output": {"times": TIMES[1:-1], "average_from": AVERAGE_FROM},
        "observe": histogram,
    }
    run = kmc.run(model_text(model | job))
    assert list(run.table["time"]) == TIMES
    return run


def against_printed_error(columns, expected, replicas):
    return [
        deviation(columns, name, value, columns[f"{name}.error"] + FEW / replicas)
        for name, value in expected.items()
    ]


def time_series(run, exact, replicas):
    probabilities, integrals = exact.evolve(TIMES)
    cells = len(exact.geometry.cells)
    events = {
        f"events.{name}": integrals @ rate / cells for name, rate in exact.event_rates.items()
    }
    states = {name: probabilities @ values for name, values in exact.state_quantities().items()}
    expected = states | events | {"events": sum(events.values())}
    return against_printed_error(run.table, expected, replicas)


def distribution(run, exact, replicas):
    """The histogram over the replicas, and the error bar that follows from it."""
    probabilities, _ = exact.evolve(TIMES)
    coverage = exact.state_quantities()["coverage.A"]
    deviations = []
    for count in range(exact.site_count + 1):
        share = (probabilities @ np.isclose(coverage * exact.site_count, count)).clip(0, 1)
        error = np.sqrt(share * (1 - share) / replicas) + FEW / replicas
        deviations.append(deviation(run.table, f"has_{count}", share, error))
    spread = coverage - (probabilities @ coverage)[:, None]
    variance, fourth = ((probabilities * spread**power).sum(axis=1) for power in (2, 4))
    printed = {"variance": run.table["coverage.A.error"] ** 2 * replicas}
    error = np.sqrt(np.abs(fourth - variance**2) / replicas) + FEW * variance / replicas
    return [*deviations, deviation(printed, "variance", variance, error)]


def averages(run, exact, replicas):
    _, integrals = exact.evolve([AVERAGE_FROM, TIMES[-1]])
    weights = (integrals[1] - integrals[0]) / (TIMES[-1] - AVERAGE_FROM)
    expected = {name: weights @ values for name, values in exact.state_quantities().items()}
    for entry in exact.model["processes"]:
        rate = weights @ exact.event_rates[entry["name"]] / len(exact.geometry.cells)
        expected[f"rate.{entry['name']}"] = rate
        for gas, made in entry.get("gas", {}).items():
            expected[f"tof.{gas}"] = expected.get(f"tof.{gas}", 0) + made * rate
    return against_printed_error(run.summary, expected, replicas)


def assert_exact(kmc, exact, replicas=REPLICAS):
    run = simulate(kmc, exact.model, exact.site_count, replicas)
    assert_agreement(time_series(run, exact, replicas))
    assert_agreement(distribution(run, exact, replicas))
    assert_agreement(averages(run, exact, replicas))


QUICK = ["box_1x2", "site_types", "either_species", "neighbour_counts", "cells", "triplets"]


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.quick] * (n in QUICK)) for n in SMALL_MODELS]
)
def test_small_model(kmc, name):
    assert_exact(kmc, MasterEquation(SMALL_MODELS[name]))


def random_equation(seed):
    """The first model from this seed that fits its box, and whose processes can all happen."""
    draw = random.Random(seed)
    while True:
        try:
            exact = MasterEquation(random_model(draw))
        except BoxTooSmall:
            continue
        if all(rate.any() for rate in exact.event_rates.values()):
            return exact


@pytest.mark.parametrize("seed", range(20))
def test_random_model(kmc, seed):
    assert_exact(kmc, random_equation(seed))


@pytest.mark.parametrize("name", ["periodic", "instant_reactions", "neighbour_counts", "swaps"])
def test_one_wrong_rate_is_caught(kmc, name):
    exact = MasterEquation(SMALL_MODELS[name])
    wrong = with_rates_scaled(exact.model, WRONG_RATE, count=1)
    run = simulate(kmc, wrong, exact.site_count, REPLICAS)
    assert_disagreement(time_series(run, exact, REPLICAS))
