"""Steps written with <-> reach the Boltzmann distribution, and `kmc check` judges cycles."""

import random
import re

import numpy as np
import pytest
from agreement import assert_agreement, assert_disagreement, deviation
from explanation import balance, check, explain
from master_equation import MasterEquation
from model_text import cluster, model_text, preset, process, thermal
from program import CONFIGS

LAWS = ["constant", "metropolis", "glauber", "bep", "kra", "bond_counting"]
OPEN = [False, False]
LATTICES = [
    preset("chain", 7),
    preset("square", 3, 3),
    preset("triangular", 2, 3, periodic=OPEN),
    preset("honeycomb", 2, 2, periodic=OPEN),
]
TEMPERATURE = 0.9


def random_step(draw, law, name, reaction, **more):
    step = process(name, reaction, draw.uniform(0.5, 2), law=law, **more)
    if "neighbours" in step:
        step["rate"] = f"{step['rate']} * (1 + n / 3)"
    if law in LAWS[3:]:
        step["barrier"] = f"{draw.uniform(-0.1, 0.5)}" + " + 0.2 * n" * ("neighbours" in step)
    if law == "bep" and name != "hop":
        step["proximity"] = draw.random()
    return step


def random_reversible_model(law, seed):
    """A and B come from the gases of their own names, and also split off AB and BB."""
    draw = random.Random(f"{law} {seed}")
    potentials = {name: draw.uniform(-0.6, 0.2) for name in "AB"}
    count = {"neighbours": {"n": {"species": "A|B"}}}
    steps = [
        ("land", "* <-> A", {"gas": {"A": -1}}),
        ("leave", "B + B <-> * + *", {"gas": {"BB": 1}}),
        ("split", "* + * <-> A + B", {"gas": {"AB": -1}, **count}),
        ("trade", "A <-> B", {"gas": {"A": 1, "B": -1}, **count}),
        ("push", "A + A|B <-> * + A|B", {"gas": {"A": 1}}),
    ]
    processes = [random_step(draw, law, name, text, **more) for name, text, more in steps]
    hop_law = "kra" if law == "constant" else law
    processes.append(random_step(draw, hop_law, "hop", "B + * <-> * + B"))
    return thermal(TEMPERATURE, law) | {
        "lattice": LATTICES[(LAWS.index(law) + seed) % len(LATTICES)],
        "species": ["*", "A", "B"],
        "gases": [
            {"name": name, "energy": sum(potentials[atom] for atom in name)}
            for name in ("A", "B", "AB", "BB")
        ],
        "interactions": [
            cluster(names, draw.uniform(-0.4, 0.5)) for names in ("A", "B", "A A", "A B", "B B")
        ],
        "processes": processes,
    }


def against_boltzmann(kmc, model, temperature):
    exact = MasterEquation(model | {"processes": []})
    numbers = {name: (exact.digits == i).sum(axis=0) for i, name in enumerate(model["species"])}
    gained = sum(gas["energy"] * numbers[gas["name"]] for gas in model["gases"][:2])
    weights = np.exp(-(exact.energy - gained) / temperature)
    weights /= weights.sum()
    expected = {f"coverage.{name}": weights @ numbers[name] for name in "AB"}
    expected["energy"] = weights @ exact.energy
    flows = {
        f"net_{name}": f"rate.{name} - rate.{name}_reverse"
        for name in (step["name"] for step in model["processes"][:-1])
    }
    job = {
        "run": {"time": 110, "replicas": 48, "seed": 1},
        "output": {"average_from": 10},
        "observe": flows,
    }
    summary = kmc.run(model_text(model | job)).summary
    return [
        *(deviation(summary, name, value / exact.site_count) for name, value in expected.items()),
        *(deviation(summary, name, 0) for name in flows),
    ]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("law", LAWS)
def test_random_model_reaches_the_boltzmann_distribution(kmc, law, seed):
    model = random_reversible_model(law, seed)
    assert_agreement(against_boltzmann(kmc, model, TEMPERATURE))
    assert balance(kmc, model).startswith("kept")


def test_another_temperature_is_noticed(kmc):
    model = random_reversible_model("bep", 0)
    assert_disagreement(against_boltzmann(kmc, model, 1.3 * TEMPERATURE))


def surface(*processes, **more):
    base = {"lattice": preset("square", 8, 8), "species": ["*", "A", "B"]}
    return base | {"processes": list(processes)} | more


@pytest.mark.quick
@pytest.mark.parametrize(
    ("reaction", "more", "events"),
    [
        ("* + * <-> A + A", {}, [2, 2]),
        ("* + * <-> A + B", {}, [4, 4]),
        ("A + A <-> B + *", {}, [4, 4]),
        ("A + * <-> * + B", {}, [4, 4]),
        ("A + * <-> * + A", {}, [4]),
        ("A + B <-> B + A", {"shell": [1, 2]}, [8]),
        ("A + * <-> * + A", {"at": ["(0,0)", "(1,0)"], "symmetry": False}, [1, 1]),
        ("A + * <-> * + A", {"gas": {"X": 1}}, [4, 4]),
    ],
)
def test_each_direction_counts_its_distinct_events(kmc, reaction, more, events):
    text = check(kmc, surface(process("step", reaction, 1.0, **more)))
    found = re.findall(r"^(step|step_reverse) +(\d+) ", text, re.MULTILINE)
    assert [(name, int(number)) for name, number in found] == list(
        zip(["step", "step_reverse"], events, strict=False)
    )


def test_reverse_rate_sets_the_isotherm(kmc):
    """Sites are independent, and full for 3 e^0.5 / 2 of the time that they are empty."""
    step = process("land", "* <-> A", 3.0, reverse_rate=2.0, gas={"A": -1})
    job = {"run": {"time": 30, "replicas": 32, "seed": 1}, "output": {"average_from": 5}}
    model = surface(step, interactions=[cluster("A", -0.5)], **thermal(1.0, "constant"), **job)
    summary = kmc.run(model_text(model)).summary
    full = 1 / (1 + 2 / 3 * np.exp(-0.5))
    expected = {"coverage.A": full, "rate.land_reverse": 3 * (1 - full), "tof.A": 0}
    assert_agreement([deviation(summary, name, value) for name, value in expected.items()])


@pytest.mark.parametrize("law", LAWS)
def test_ions_in_a_field_settle_by_the_barometric_formula(kmc, law):
    """One ion between two walls, on sites of two types so that the hops have distinct reverses."""
    ends = {"on": ["a", "b"]}
    barrier = {"barrier": 0.3} if law in LAWS[3:] else {}
    model = thermal(1.0, law) | {
        "lattice": {
            "cell": [[1.0]],
            "sites": [{"name": "a", "position": [0.0]}, {"name": "b", "position": [0.5]}],
            "size": [2],
            "periodic": False,
        },
        "species": ["*", {"name": "A", "charge": -2}],
        "initial": [{"species": "A", "count": 1}],
        "field": [0.6],
        "processes": [process("hop", "A + * <-> * + A", 1.0, **ends, **barrier)],
        "run": {"time": 400, "replicas": 64, "seed": 1},
        "output": {"average_from": 20},
    }
    weights = np.exp(-2 * 0.6 * np.arange(4) / 2)
    summary = kmc.run(model_text(model)).summary
    assert_agreement([deviation(summary, "coverage.A.a", weights[::2].sum() / weights.sum() / 2)])


DIMER = {"name": "D", "sites": 2, "atoms": "X2"}


@pytest.mark.parametrize("law", LAWS)
def test_molecules_keep_detailed_balance(kmc, law):
    barrier = {"barrier": 0.4} if law in LAWS[3:] else {}
    model = surface(
        process("land", "* + * <-> D", 1.0, gas={"X2": -1}, **barrier),
        process("split", "D <-> A + A", 2.0, **barrier),
        process("crawl", "D + * <-> * + D", 1.0, law="bep", barrier=0.5),
        process("leave", "A <-> *", 1.0, gas={"X2": 0.5}, **barrier),
        species=["*", {"name": "A", "atoms": "X"}, DIMER],
        gases=[{"name": "X2", "atoms": "X2", "energy": -0.3}],
        interactions=[cluster("A", -0.2), cluster("A A", 0.3), cluster("A D", -0.1, bonds="1-2")],
        **thermal(1.0, law),
    )
    assert balance(kmc, model).startswith("kept")
    assert "crawl_reverse" not in check(kmc, model)
    if law == "bep":
        assert [event.barrier for event in explain(kmc, model, "split").bare] == [0.4]


def test_a_tracer_keeps_its_identity_through_a_reverse_step(kmc):
    """Each of four directions, forwards or in reverse, adds 1 to the square in a unit of time."""
    right = {"at": ["(0,0)", "(1,0)"], "symmetry": False}
    model = surface(
        process("sideways", "A + * <-> * + A", 1.0, **right),
        process("upwards", "A + * <-> * + A", 1.0, **right | {"at": ["(0,0)", "(0,1)"]}),
        species=["*", {"name": "A", "tracer": True}],
        initial=[{"species": "A", "count": 1}],
        run={"time": 10, "replicas": 1000, "seed": 1},
    )
    table = kmc.run(model_text(model)).table
    assert_agreement([deviation(table, "msd.A", 4 * table["time"])])


def test_reverse_of_a_height_step_sees_the_same_neighbours(kmc):
    level = {"n": {"relative_height": [1, 1000]}}
    step = process("grow", "A <-> A", "1 + n", height_change=[1], neighbours=level)
    model = surface(step, species=["A"], heights=0)
    assert balance(kmc, model).startswith("kept")
    # Taking a site from a flat surface undoes the filling of a pit.
    assert [event.rate for event in explain(kmc, model, "grow_reverse").initial] == [5]


def ring(*rates):
    names = ["*", "A", "B", "*"]
    return [
        process(f"step{i}", f"{names[i]} <-> {names[i + 1]}", rate, reverse_rate=1.0)
        for i, rate in enumerate(rates)
    ]


@pytest.mark.quick
def test_check_flags_a_cycle_and_its_factor(kmc):
    assert balance(kmc, surface(*ring(2.0, 3.0, "1 / 6"))).startswith("kept")
    verdict = balance(kmc, surface(*ring(2.0, 3.0, 0.5)))
    assert verdict.startswith("BROKEN")
    assert sorted(re.findall(r"step\w+", verdict)) == ["step0", "step1", "step2"]
    assert f"exp({np.log(3):.6g})" in verdict


def test_check_flags_a_cycle_of_one_way_steps(kmc):
    steps = [
        process(f"step{i}", text, 1.0) for i, text in enumerate(["* -> A", "A -> B", "B -> *"])
    ]
    assert balance(kmc, surface(*steps)).startswith("BROKEN")
    assert balance(kmc, surface(*steps[:2])).startswith("kept")


def test_check_tells_a_driven_cycle_from_a_broken_one(kmc):
    land, turn, leave = ring(2.0, 3.0, 0.5)
    driven = [land | {"gas": {"X": -1}}, turn, leave | {"gas": {"Y": 1}}]
    assert balance(kmc, surface(*driven)).startswith("driven by a net gas reaction (X -1, Y +1)")
    slip = process("slip", "A + * <-> * + B", 1.0)
    assert balance(kmc, surface(*driven, slip)).startswith("BROKEN")


def test_check_tells_a_cycle_that_the_field_drives(kmc):
    model = surface(
        process("land", "* <-> A", 1.0),
        process("hop", "A + * <-> * + A", 1.0),
        species=["*", {"name": "A", "charge": 1}],
        field=[0.3, 0],
        **thermal(1.0, "glauber"),
    )
    assert balance(kmc, model).startswith("driven by the field")


@pytest.mark.parametrize(
    ("rate", "verdict"), [("exp(-0.3 * n)", "kept"), ("1 / (1 + n)", "BROKEN")]
)
def test_check_judges_hand_written_rates(kmc, rate, verdict):
    """Only a rate that is exponential in the bonds comes from a pair energy."""
    hop = process("hop", "A + * -> * + A", rate, neighbours={"n": {"species": "A"}})
    model = surface(hop, initial=[{"species": "A", "fraction": 0.5}])
    assert balance(kmc, model).startswith(verdict)


@pytest.mark.parametrize("temperature", [0, 1e-3])
def test_rates_that_underflow_are_not_flagged(kmc, temperature):
    model = random_reversible_model("metropolis", 0) | thermal(temperature, "metropolis")
    model["initial"] = [{"species": "A", "count": 3}, {"species": "B", "count": 3}]
    assert balance(kmc, model).startswith("kept")


@pytest.mark.parametrize(
    ("name", "verdict"),
    [
        ("ising", "kept"),
        ("lattice_gas", "kept"),
        ("alloy_ageing", "kept"),
        ("ion_conductor", "kept"),
        ("ruo2", "driven by a net gas reaction"),
        ("co_cluster_expansion", "driven by a net gas reaction"),
    ],
)
def test_check_judges_the_examples(kmc, name, verdict):
    assert f"detailed balance: {verdict}" in kmc("check", CONFIGS / f"{name}.cfg").stdout
