"""Acceleration slows fast, balanced steps, keeps the answer, and says that it is approximate."""

import re

import h5py
import numpy as np
import pytest
from model_text import model_text, preset, process
from PIL import Image
from program import parse_csv
from test_restart import ONE_SLICE
from viewers import read_atoms

FAST = 1e6
SURFACE = {"lattice": preset("square", 12, 12), "species": ["*", "A", "B"], "acceleration": True}
SLOW = [process("react", "A -> B", 1), process("release", "B -> *", 1, gas={"P": 1})]
EXCHANGE = process("on", "* <-> A", FAST, reverse_rate=FAST, gas={"A": -1})
CYCLE = SURFACE | {"processes": [EXCHANGE, *SLOW]}  # each species covers a third, and tof is 1/3
ON_AND_OFF = [process("on", "* -> A", FAST), process("off", "A -> *", FAST)]
# A hop mixes the surface, so that the mean field is exact: 1 - a = 4 a^2 on many sites.
HOPPING = SURFACE | {
    "processes": [
        process("on", "* -> A", 1),
        process("hop", "A + * -> * + A", FAST),
        process("pair", "A + A -> * + *", 1, gas={"P": 1}),
    ]
}
MANY_STEPS = SURFACE | {
    "processes": [*HOPPING["processes"], process("flip", "A <-> B", 1e9, reverse_rate=3e9)]
}
# The reaction rises until it outruns the exchange.
RAMP = SURFACE | {
    "processes": [
        EXCHANGE | {"rate": 2e3, "reverse_rate": 2e3},
        process("react", "A -> *", "0.01 + 100 * exp(-(time - 8)^2 / 0.25)", gas={"P": 1}),
    ]
}


def text(model, time, replicas=8, **more):
    return model_text(model | {"run": {"time": time, "replicas": replicas, "seed": 3}} | more)


def speed_of(run):
    events, seconds = re.search(r"speed: (\d+) events in ([\d.]+) s", run.stderr).groups()
    return int(events), float(seconds)


def assert_near(summary, name, truth, share=0.02):
    assert summary[f"{name}.error"] < share / 2 * truth
    assert summary[name] == pytest.approx(truth, rel=share)


def slowed_steps(kmc, model):
    listing = kmc("check", kmc.model_path(text(model, 1))).stdout.split("may be slowed:\n")[1]
    return re.findall(r"(?m)^  (.*)", listing.split("\n\n")[0])


def test_a_step_a_million_times_faster_costs_a_hundredth_and_keeps_the_turnover(kmc):
    time, exact_time = 60, 0.005
    fast = kmc.run(text(CYCLE, time), "--threads", 1)
    exact = kmc.run(text(CYCLE, exact_time, acceleration=False), "--threads", 1)
    assert_near(fast.summary, "tof.P", 1 / 3)
    assert fast.summary["status"] == "converged"
    # A third of the sites come to hold B, so the exact run would slow down by that much.
    work = np.divide(speed_of(exact), speed_of(fast)) * time / exact_time * 2 / 3
    print(f"{work[0]:.0f} times fewer events, {work[1]:.0f} times faster")
    assert work[0] > 1000
    assert work[1] > 100
    assert "acceleration = true" in exact.stdout


def test_a_stiff_run_says_so_once_before_it_ends(kmc):
    options = ("--max-walltime", 0.3, "--checkpoint-every", 0)
    run = kmc.run(text(CYCLE, 100, 1, acceleration=False), *options, status=75)
    assert run.stderr.count("The run is stiff") == 1


def test_a_pair_that_is_written_separately_is_slowed_but_not_the_reaction_beside_it(kmc):
    model = SURFACE | {"processes": [*ON_AND_OFF, process("react", "A -> *", 1)]}
    assert slowed_steps(kmc, model) == ["on with off"]
    summary = kmc.run(text(model, 40)).summary
    assert_near(summary, "rate.react", 0.5)
    assert summary["slowdown.on"] > 1000


def test_a_hop_is_slowed(kmc):
    summary = kmc.run(text(HOPPING, 20)).summary
    assert_near(summary, "tof.P", (1 - (17**0.5 - 1) / 8) / 2, 0.03)
    assert summary["slowdown.hop"] > 1000


def test_a_slowed_step_comes_back_up_when_the_reaction_catches_up(kmc):
    rows = {"output": {"times": [4, 6, 7.9, 8.1]}}
    fast = kmc.run(text(RAMP, 10, 2, **rows)).table
    exact = kmc.run(text(RAMP, 10, 2, acceleration=False, **rows)).table
    shares = np.diff(fast["events.on"]) / np.diff(exact["events.on"])
    assert shares[1] < 0.05
    assert shares[3] > 0.9
    assert fast["events.react"][-1] == pytest.approx(exact["events.react"][-1], rel=0.04)


def test_a_slowed_step_comes_back_up_when_the_surface_ignites(kmc):
    """Each B catalyses more of itself, far faster than the first one appears."""
    processes = [
        EXCHANGE | {"rate": 1e5, "reverse_rate": 1e5},
        process("seed", "A -> B", 1e-3),
        process("spread", "A + B -> B + B", 300),
    ]
    model = SURFACE | {"processes": processes, "lattice": preset("square", 32, 32)}
    output = {"times": [0.5]}
    run = {"until": "coverage.B >= 0.9", "replicas": 4, "seed": 3}
    summary = kmc.run(model_text(model | {"run": run, "output": output})).summary
    assert summary["slowdown.on"] <= 4
    assert summary["rate.on"] < 5e3  # so it was slowed far more until then


def test_the_slowest_of_balanced_steps_keeps_its_rate(kmc):
    processes = [process("on", "* <-> A", 1, reverse_rate=1), HOPPING["processes"][1]]
    summary = kmc.run(text(SURFACE | {"processes": processes}, 10)).summary
    assert_near(summary, "rate.on", 0.5, 0.05)
    assert summary["slowdown.hop"] > 1000


def test_a_limiting_step_near_equilibrium_keeps_its_rate(kmc):
    processes = [
        EXCHANGE,
        process("react", "A <-> B", 1, reverse_rate=0.85),
        process("release", "B <-> *", FAST, reverse_rate=FAST, gas={"P": 1}),
        process("poison", "B -> A", 1e-9),
    ]
    model = SURFACE | {"processes": processes, "acceleration": {"separation": 40}}
    summary = kmc.run(text(model, 200, 4)).summary
    assert summary["tof.P"] == pytest.approx(0.15 / 3, rel=0.2)


def test_two_separations_give_the_error(kmc):
    settings = {"separation": 10, "estimate_error": True}
    run = kmc.run(text(CYCLE, 300, 16, acceleration=settings))
    summary = run.summary
    made, estimate = summary["coverage.A"] - 1 / 3, summary["acceleration_error.coverage.A"]
    assert made < -8 * summary["coverage.A.error"]
    assert estimate == pytest.approx(made, rel=0.5)
    assert "acceleration_error.tof.P" in run.stdout


@pytest.mark.parametrize("is_accelerated", [True, False])
def test_every_output_says_whether_it_is_approximate(kmc, is_accelerated):
    run = kmc.run(text(CYCLE, 1e-4, 1, acceleration=is_accelerated))
    kmc("report", run.folder, "-o", "page.html")
    for ending in ("png", "xyz", "vtkhdf"):
        kmc("export", run.folder, "-o", f"lattice.{ending}")
    with (
        h5py.File(run.folder / "results.h5") as results,
        h5py.File(kmc.folder / "lattice.vtkhdf") as grid,
        Image.open(kmc.folder / "lattice.png") as picture,
    ):
        picture.load()
        marks = [
            "The run is approximate" in run.stdout,
            "approximate" in run.table,
            "approximate" in run.summary,
            "approximate" in results.attrs,
            "approximate: acceleration" in (kmc.folder / "page.html").read_text(),
            "approximate" in picture.info,
            "approximate" in read_atoms(kmc.folder / "lattice.xyz").info,
            "approximate" in grid["VTKHDF/FieldData"],
        ]
    assert marks == [is_accelerated] * len(marks)


@pytest.mark.parametrize("model", [MANY_STEPS, RAMP])
def test_threads_rows_and_restarts_change_no_bit(kmc, model):
    stages = [{"name": "first", "time": 1}, {"name": "second"}]
    whole = kmc.run(text(model, 2, 2, stages=stages), "--threads", 2).summary_text
    sampled = text(model, 1, 2, stages=stages, output={"interval": 0.01})
    run = kmc.run(sampled, "--threads", 1, *ONE_SLICE, status=75)
    for _ in range(3):
        kmc("restart", run.folder, *ONE_SLICE, status=None)
    kmc("restart", run.folder)
    kmc("restart", run.folder, "--set", "run.time=2")
    assert run.summary_text == whole


def test_an_event_limit_is_met_exactly_and_can_be_raised(kmc):
    def limited(events):
        return model_text(CYCLE | {"run": {"events": events, "seed": 3}})

    run = kmc.run(limited(256 * 400))
    kmc("restart", run.folder, "--set", "run.events=200001")
    assert run.table_text == kmc.run(limited(200001)).table_text
    assert parse_csv(run.table_text)["events"][-1] * 144 == pytest.approx(200001, abs=1e-6)


@pytest.mark.quick
def test_which_steps_may_be_slowed(kmc):
    def steps(processes, acceleration=True, **more):
        return slowed_steps(
            kmc, SURFACE | {"processes": processes, "acceleration": acceleration} | more
        )

    hop = HOPPING["processes"][1]
    one_gas = [ON_AND_OFF[0] | {"gas": {"A": -1}}, ON_AND_OFF[1], hop]
    assert steps(one_gas) == ["hop"]
    assert steps(one_gas, {"steps": [["on", "off"]]}) == ["on with off"]
    no_gas = {"gas": {"P": 0}}
    assert steps([ON_AND_OFF[0] | no_gas, ON_AND_OFF[1], hop | no_gas]) == ["on with off", "hop"]
    assert steps([*ON_AND_OFF, hop], {"except": ["off"]}) == ["hop"]
    assert steps([*ON_AND_OFF, hop], {"steps": ["off"]}) == ["on with off"]
    for source, sink in [
        ({"cells": {"x": [0, 0]}}, {"cells": {"x": [5, 5]}}),
        ({"where": "x < 1"}, {"where": "x > 5"}),
    ]:
        assert steps([ON_AND_OFF[0] | source, ON_AND_OFF[1] | sink, hop]) == ["hop"]
    forward = hop | {"at": ["(0,0)", "(1,0)"], "symmetry": False}
    assert steps([*ON_AND_OFF, forward]) == ["on with off"]
    traced = ["*", {"name": "A", "tracer": True}, "B"]
    assert steps([*ON_AND_OFF, hop], species=traced) == ["on with off"]


@pytest.mark.quick
def test_misuse_is_refused(kmc):
    for settings, message in [
        (3, r"acceleration: is true, false or a group"),
        ({"separation": 2}, r"acceleration\.separation"),
        ({"steps": ["react"]}, r'no process undoes each event of "react"'),
        ({"steps": ["onn"]}, r'unknown process "onn"'),
        ({"except": ["on"]}, r"there is no step to slow"),
    ]:
        kmc.refuses(text(CYCLE, 1, acceleration=settings), message)
    refusal = kmc("run", kmc.model_path(text(CYCLE, 1)), "--method", "thinning", status=2)
    assert "`acceleration`" in refusal.stderr
