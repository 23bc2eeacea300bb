"""What `auto` chooses and a fixed method refuses; extreme rates, endings and memory."""

import re

import h5py
import numpy as np
import pytest
from agreement import assert_agreement, deviation
from known_answers import ising
from model_text import model_text, preset, process
from program import CONFIGS
from small_models import EXCHANGE, model
from test_tiled_answers import against

EDGE = 256  # large enough for `auto` to consider tiles
SITES = EDGE**2
DIMERS = [process("land", "* + * -> A + A", 1.0)]
DIMER_JAMMING = 0.906823


def large(processes, species="* A", edge=EDGE, more=None, **run):
    settings = model(preset("square", edge, edge), species, processes, run={"seed": 2, **run})
    return model_text(settings | (more or {}))


def binomial(columns, name, expected, sites=SITES):
    expected = np.asarray(expected)
    return deviation(columns, name, expected, np.sqrt(expected * (1 - expected) / sites))


@pytest.fixture(params=["auto", "thinning", "relaxation"])
def any_method(request):
    return ("--method", request.param)


RAMP = large([process("on", "* -> A", "time")], time=1)
GRADIENT = large([process("on", "* -> A", "position.x / 256")], time=1)
STIFF = large([process("on", "* -> A", 1), process("off", "A -> *", 1e20)], time=1)
FAR = [process("three", "* + * + * -> A + A + A", 1, at=["(0)", "(99)", "(-99)"], symmetry=False)]
FAR_REACHING = model_text(model(preset("chain", 20011), "* A", FAR, run={"time": 1, "seed": 1}))


@pytest.mark.quick
@pytest.mark.parametrize(
    ("text", "method", "reason"),
    [
        (RAMP, "relaxation", "rates that do not depend on time or position"),
        (GRADIENT, "relaxation", "rates that do not depend on time or position"),
        (STIFF, "thinning", r"length of the run is 1e\+20"),
        (STIFF, "relaxation", r"length of the run is 1e\+20"),
        (FAR_REACHING, "thinning", "reach of the patterns"),
        (FAR_REACHING, "relaxation", "reach of the patterns"),
    ],
    ids=["ramp", "gradient", "stiff", "stiff", "reach", "reach"],
)
def test_a_refusal_gives_its_reason_and_auto_takes_another_method(kmc, text, method, reason):
    path = kmc.model_path(text)
    for command in ("check", "run"):
        message = kmc(command, path, "--method", method, status=2).stderr
        assert re.search(f'"{method}" cannot run .*{reason}.* --method auto', message), message
    assert list(kmc.folder.iterdir()) == [path]
    run = kmc.run(path)
    assert method not in run.methods
    assert run.table["events"][-1] > 0.1


def test_a_rate_that_outgrows_the_clocks(kmc):
    text = large([process("on", "* -> A", "time < 1.1 ? 1 : 1e20")], edge=128, time=2)
    assert "--method direct" in kmc.run(text, "--method", "thinning", status=2).stderr
    table = kmc.run(text, settings={"output.times": "[1.1]"}).table
    assert_agreement([binomial(table, "coverage.A", [0, 1 - np.exp(-1.1), 1], 128**2)])


def test_auto_takes_thinning_for_a_busy_lattice_unless_it_is_small(kmc):
    for edge, expected in ((16, "direct"), (EDGE, "thinning")):
        path = kmc.model_path(large(EXCHANGE, edge=edge, time=1))
        assert f"method: {expected}" in kmc("check", path).stdout
        assert kmc.run(path).methods == [expected]


def test_instant_reactions_compete_fairly(kmc):
    steps = [
        process("land", "* -> A", 1),
        process("slower", "A -> B", 1e20),
        process("faster", "A -> C", 3e20),
    ]
    table = kmc.run(large(steps, "* A B C", more={"output": {"interval": 0.5}}, time=2)).table
    filled = 1 - np.exp(-table["time"])
    assert not table["coverage.A"].any()
    assert_agreement(
        [binomial(table, "coverage.B", filled / 4), binomial(table, "coverage.C", 3 * filled / 4)]
    )


def test_zgb_on_a_large_lattice(kmc):
    path, settings = CONFIGS / "zgb.cfg", {"run.time": 2, "run.replicas": 16, "y": 0.45}
    run = kmc.run(path, settings=settings | {"lattice.size": "[128,128]"})
    assert_agreement(against(kmc.run(path, "--method", "direct", settings=settings), run))
    with h5py.File(run.folder / "results.h5") as results:
        species = results["lattice"][0, ..., 0].astype(int)
    assert not any((species * np.roll(species, 1, axis) == 2).any() for axis in (1, 2))


@pytest.mark.parametrize("choice", ["auto", "relaxation"])
def test_a_long_wait_and_then_a_burst(kmc, choice):
    """One nucleus fills the box at once, with A and B in the ratio of their rates."""
    sites, replicas = 128**2, 24
    steps = [
        process("nucleation", "* -> A", 1e-6 / sites),
        process("grow_A", "A|B + * -> A|B + A", 1e4),
        process("grow_B", "A|B + * -> A|B + B", 3e4),
    ]
    text = large(steps, "* A B", 128, time=1e6, replicas=replicas)
    with h5py.File(
        kmc.run(text, "--method", choice, "--threads", 1).folder / "results.h5"
    ) as results:
        species = results["lattice"][0].reshape(replicas, -1)
    full = species[species.any(axis=1)]
    assert full.all()
    shares = {"full": len(full) / replicas, "B": np.mean(full == 2)}
    assert_agreement(
        [
            binomial(shares, "full", 1 - np.exp(-1), replicas),
            binomial(shares, "B", 0.75, full.size),
        ]
    )


@pytest.mark.parametrize("wait", [1e5, 1e12])
def test_a_long_stage_and_then_a_short_one(kmc, wait):
    stages = [{"name": "slow", "time": wait}, {"name": "fast", "time": 2**-7, "set": {"k": 128}}]
    more = {"parameters": {"k": 0.1 / wait}, "stages": stages}
    table = kmc.run(large([process("on", "* -> A", "k")], more=more)).table
    expected = 1 - np.exp(-np.array([0, 0.1, 1.1]))
    last = {"coverage.A": table["coverage.A"][[0, -1]]}
    assert_agreement([binomial(last, "coverage.A", expected[[0, -1]])])


@pytest.mark.quick
@pytest.mark.parametrize("rate", [0, 1e-300, 1e-20, 1e-14])
def test_averages_of_a_run_that_ends_before_its_first_event(kmc, any_method, rate):
    more = {"initial": [{"species": "A", "fraction": 0.25}]}
    run = kmc.run(large([process("off", "A -> *", rate)], more=more, time=0.7), *any_method)
    assert run.summary["coverage.A"][0] == pytest.approx(0.25, rel=1e-12)
    assert (run.summary["status"][0] == "absorbed") == (rate == 0)


@pytest.mark.parametrize("rate", [1e-200, 1e200])
def test_the_unit_of_time_does_not_matter(kmc, any_method, rate):
    run = kmc.run(large([process("on", "* -> A", rate)], time=1 / rate), *any_method)
    assert_agreement([binomial(run.table, "coverage.A", [0, 1 - np.exp(-1)])])


@pytest.mark.parametrize(
    ("choice", "time"), [("auto", 1e300), ("thinning", 1e12), ("relaxation", 1e12)]
)
def test_an_absorbed_lattice_ends_at_once(kmc, choice, time):
    run = kmc.run(large(DIMERS, time=time), "--method", choice, "--max-walltime", 60)
    assert run.table["time"][-1] == time
    assert run.summary["status"][0] == "absorbed"
    assert_agreement([binomial(run.summary, "coverage.A", DIMER_JAMMING)])


def test_a_rule_that_is_never_met_ends_with_absorption(kmc, any_method):
    run = kmc.run(large(DIMERS, edge=128, until="coverage.A >= 0.99"), *any_method)
    assert run.summary["status"][0] == "absorbed"
    assert_agreement([binomial(run.table, "coverage.A", [0, DIMER_JAMMING], 128**2)])


@pytest.mark.parametrize("rule", [{"events": SITES // 2}, {"until": "coverage.A >= 0.5"}])
def test_stop_rules(kmc, any_method, rule):
    """Only `auto` can hand over to the direct method, which stops at the very event."""
    run = kmc.run(large([process("on", "* -> A", 1)], **rule), *any_method)
    beyond = run.table["coverage.A"][-1] - 0.5
    if "auto" in any_method:
        assert beyond == 0
        assert len(run.methods) > 1
    assert 0 <= beyond < 0.002
    assert_agreement([deviation(run.summary, "end_time", -np.log(0.5 - beyond), 1 / EDGE)])


def test_peak_memory(tiled, method):
    edge, most_bytes = {"thinning": (4000, 2), "relaxation": (1500, 32)}[method]

    def peak_bytes(size):
        spins = ising(preset("square", size, size), 2.269, "metropolis")
        run = tiled.run(model_text(spins | {"run": {"time": 0.01, "seed": 1}}), "--threads", 2)
        return 1e6 * float(re.search(r"peak memory (\S+) MB", run.stderr)[1])

    assert peak_bytes(edge) - peak_bytes(EDGE) <= most_bytes * (edge**2 - SITES)
