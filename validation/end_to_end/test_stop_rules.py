"""Runs that end on events or coverage, rows on a log scale, and restarts of all that changes."""

import h5py
import numpy as np
import pytest
from agreement import assert_agreement, deviation
from model_text import model_text, preset
from test_restart import ONE_SLICE, measured
from test_time import STAGED, langmuir


def filling(sites=50, output=None, **run):
    run = {"replicas": 400, "seed": 6} | run
    return model_text(langmuir(1, 0, sites, run=run, output=output or {}))


def mean_time_to_fill(count, sites=50):
    return np.sum(1 / (sites - np.arange(count)))


@pytest.mark.quick
@pytest.mark.parametrize(
    "rule",
    [
        {"events": 35},
        {"until": "coverage.A >= 0.7"},
        {"until": "coverage.A >= 0.69", "time": 1000},
        {"until": " coverage.*<=1 - 0.69", "events": 36},
    ],
)
def test_each_replica_ends_on_the_rule(kmc, rule):
    run = kmc.run(filling(output={"times": [0.1, 0.2, 50]}, **rule))
    assert list(run.table["time"][:-1]) == [0, 0.1, 0.2]
    assert run.table["time"][-1] == run.summary["end_time"][0]
    assert run.table["coverage.A"][-1] == run.table["events"][-1] == 0.7
    assert run.table["coverage.A.error"][-1] == 0
    assert run.summary["status"][0] == "drifting"
    assert_agreement([deviation(run.summary, "end_time", mean_time_to_fill(35))])
    with h5py.File(run.folder / "results.h5") as results:
        assert (results["series.coverage.A"][0, :, -1] == 0.7).all()
        assert results["average.end_time"][0].mean() == pytest.approx(results["time"][-1])


def test_time_ends_the_replicas_that_the_rule_has_not(kmc):
    run = kmc.run(filling(events=35, time=1.2))
    with h5py.File(run.folder / "results.h5") as results:
        ends, coverages = results["average.end_time"][0], results["series.coverage.A"][0, :, -1]
    assert 50 < np.sum(ends == 1.2) < 350
    assert list(ends < 1.2) == list(coverages == 0.7)


@pytest.mark.quick
def test_a_rule_that_holds_at_the_start(kmc):
    run = kmc.run(filling(until="coverage.A <= 0.5", replicas=2))
    assert list(run.table["time"]) == list(run.summary["end_time"]) == [0]
    assert np.isnan(run.summary["rate.on"][0])


@pytest.mark.quick
def test_a_rule_that_is_never_met_ends_with_the_last_event(kmc):
    run = kmc.run(filling(events=1000))
    assert run.summary["status"][0] == "absorbed"
    assert run.table["coverage.A"][-1] == 1
    assert_agreement([deviation(run.summary, "end_time", mean_time_to_fill(50))])


def test_threshold_by_site_type_and_sweep(kmc):
    model = langmuir(1, 0, lattice=preset("honeycomb", 5, 4, types=["p", "q"]), output={})
    model |= {"sweep": {"goal": [0.25, 0.5]}, "run": {"until": "coverage.A.q >= goal", "seed": 1}}
    table = kmc.run(model_text(model)).table
    assert list(table["coverage.A.q"]) == [0, 0.25, 0, 0.5]


@pytest.mark.parametrize("replicas", [1, 20])
@pytest.mark.parametrize("output", [{}, {"average_from": 20}])
def test_steady_averages_over_each_replicas_own_window(kmc, replicas, output):
    run = {"events": 100000 // replicas, "replicas": replicas, "seed": 2}
    summary = kmc.run(model_text(langmuir(3, 1, 20, run=run, output=output))).summary
    assert summary["status"][0] == "converged"
    assert np.isnan(summary["end_time.error"][0]) == (replicas == 1)
    assert_agreement([deviation(summary, "coverage.A", 0.75), deviation(summary, "rate.on", 0.75)])


def test_every_site_of_a_molecule_counts_towards_the_threshold(kmc):
    model = langmuir(sites=20, run={"until": "coverage.D >= 0.4", "seed": 1}, output={})
    model["species"] = ["*", {"name": "D", "sites": 2}]
    model["processes"] = [{"name": "on", "reaction": "* + * -> D", "rate": 1}]
    assert list(kmc.run(model_text(model)).table["coverage.D"]) == [0, 0.4]


def test_rows_on_a_log_scale(kmc):
    grid = {"from": 0.001, "per_decade": 2}
    times = kmc.run(filling(output={"times": grid}, time=2, replicas=1)).table["time"]
    assert list(times[1::2]) == [0.001, 0.01, 0.1, 1]
    assert times[2:] == pytest.approx([*10 ** np.arange(-2.5, 0.1, 0.5), 2])
    short = kmc.run(filling(output={"times": grid | {"to": 0.01}}, events=40, replicas=1))
    assert list(short.table["time"][:-1]) == list(times[:4])


def changing(**run):
    return langmuir(
        "k * (1 + sin(time + position.x))",
        sites=40,
        parameters={"k": 1},
        stages=[
            {"name": "a", "time": 3},
            {"name": "b", "time": 5, "set": {"k": "1 + stage_time"}, "reset": True},
            {"name": "c"},
        ],
        run={"replicas": 3, "seed": 8, **run},
        output={"times": {"from": 0.01, "per_decade": 5, "to": 1000}},
    )


LONGER = {
    "within_a_stage": (changing(time=5), "run.time", 40),
    "from_a_boundary": (changing(time=8), "run.time", 9),
    "past_the_last_stage": (STAGED | {"lattice": preset("chain", 99)}, "run.time", 3),
    "events": (changing(events=100), "run.events", 3000),
    "events_beside_coverage": (changing(events=130, until="coverage.A >= 0.8"), "run.events", 900),
    "time_beside_events": (changing(events=250, time=6), "run.time", 30),
}


@pytest.mark.parametrize("name", LONGER)
def test_an_extended_run_equals_the_unbroken_one(kmc, name):
    model, path, value = LONGER[name]
    folder = kmc.run(model_text(model)).folder
    kmc("restart", folder, "--set", f"{path}={value}")
    unbroken = kmc.run(model_text(model), settings={path: value}).folder
    assert measured(kmc, folder) == measured(kmc, unbroken)


@pytest.mark.parametrize("run", [{"time": 60}, {"events": 3000}])
def test_an_interrupted_run_equals_the_unbroken_one(kmc, run):
    text = model_text(changing(**run))
    cut = kmc.run(text, *ONE_SLICE, status=75)
    assert list(cut.summary["status"]) == ["unfinished"]
    for _ in range(5):
        kmc("restart", cut.folder, *ONE_SLICE, status=None)
    kmc("restart", cut.folder)
    assert measured(kmc, cut.folder) == measured(kmc, kmc.run(text).folder)


@pytest.mark.parametrize("change", ["run.events=10", "run.time=5", "run.until=coverage.A >= 1"])
def test_a_restart_cannot_end_a_run_sooner(kmc, change):
    folder = kmc.run(filling(events=20, replicas=1)).folder
    assert change.split("=")[0] in kmc("restart", folder, "--set", change, status=2).stderr


@pytest.mark.quick
@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, r"run: `time` is missing"),
        ({"until": "coverage.A > 0.5"}, r"until: must compare one coverage"),
        ({"until": "coverage.A + coverage.* >= 0.5"}, r"until: must compare one coverage"),
        ({"until": "coverage.B >= 0.5"}, r'until: unknown species "B"'),
        ({"until": "coverage.A >= 90"}, r"until: .* from 0 to 1"),
        ({"events": 0}, r"events: must be a whole number"),
        ({"events": 9, "output": {"interval": 1}}, r"interval: .*add run.time"),
        ({"events": 9, "output": {"times": {"from": 1, "per_decade": 2}}}, r"needs a last row"),
    ],
)
def test_mistakes_are_named(kmc, settings, message):
    kmc.refuses(filling(**settings), message)
