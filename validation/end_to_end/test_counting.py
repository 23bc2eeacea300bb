"""How many events, neighbours and bonds there are: counted from what a run does."""

import re

import pytest
from agreement import assert_agreement, deviation
from model_text import cluster, model_text, preset, process
from small_models import model

pytestmark = pytest.mark.quick

BONDS_PER_CELL = {"chain": 1, "square": 2, "triangular": 3, "honeycomb": 3, "cubic": 3}
DIMENSIONS = {"chain": 1, "square": 2, "triangular": 2, "honeycomb": 2, "cubic": 3}


def steady_events(kmc, settings):
    job = {
        "run": {"time": 10, "replicas": 64, "seed": 1},
        "output": {"interval": 10, "average_from": 0},
    }
    return kmc.run(model_text(settings | job)).summary


@pytest.mark.parametrize("kind", BONDS_PER_CELL)
@pytest.mark.parametrize(
    ("reaction", "events_per_bond"),
    [("* + * -> O + O", 1), ("A + A -> * + *", 1), ("A + A -> A + *", 2), ("* + * -> A + *", 2)],
)
def test_events_for_each_bond(kmc, kind, reaction, events_per_bond):
    """Every event is undone at once, so that all bonds are always ready."""
    start = reaction.split()[0]
    (other,) = set(reaction.split()) - {start, "+", "->"}
    processes = [process("counted", reaction, 1), process("undo", f"{other} -> {start}", 1e20)]
    lattice = preset(kind, *[3] * DIMENSIONS[kind])
    summary = steady_events(kmc, model(lattice, f"{start} {other}", processes))
    assert_agreement([deviation(summary, "rate.counted", events_per_bond * BONDS_PER_CELL[kind])])


def test_one_hop_for_each_empty_neighbour(kmc):
    hop = process("hop", "A + * -> * + A", 1)
    lone = model(preset("triangular", 4, 5), "* A", [hop], initial=[{"species": "A", "count": 1}])
    assert_agreement([deviation(steady_events(kmc, lone), "rate.hop", 6 / 20)])


def one_site_cell(*vectors):
    sites = [{"name": "a", "position": [0.0] * len(vectors)}]
    return {"cell": list(vectors), "sites": sites, "size": [5] * len(vectors)}


HEIGHT = 0.75**0.5
SHELLS = {
    "chain": (preset("chain", 9), [2, 2, 2, 2]),
    "square": (preset("square", 5, 5), [4, 4, 4, 8]),
    "triangular": (preset("triangular", 7, 7), [6, 6, 6, 12]),
    "triangular_at_120_degrees": (one_site_cell([1.0, 0.0], [-0.5, 0.866]), [6, 6, 6, 12]),
    "triangular_skewed": (
        one_site_cell([1.0, 0.0], [5.5, HEIGHT]) | {"size": [31, 7]},
        [6, 6, 6, 12],
    ),
    "honeycomb": (preset("honeycomb", 5, 5), [3, 6, 3, 6]),
    "cubic": (preset("cubic", 5, 5, 5), [6, 12, 8, 6]),
    "bcc": (preset("bcc", 4, 4, 4), [8, 6, 12, 24]),
    "fcc": (preset("fcc", 3, 3, 3, constant=4.05), [12, 6, 24, 12]),
    "fcc_primitive": (
        one_site_cell([0.0, 0.5, 0.5], [0.5, 0.0, 0.5], [0.5, 0.5, 0.0]),
        [12, 6, 24, 12],
    ),
    "diamond": (preset("diamond", 3, 3, 3), [4, 12, 12, 6]),
    "hcp": (preset("hcp", 5, 5, 3), [12, 6, 2, 18]),
}


def energy_when_full(kmc, lattice, interactions):
    full = model(lattice, "A *", [process("leave", "A -> *", 1)], interactions=interactions)
    job = {"law": "constant", "run": {"time": 0.01, "seed": 1}, "output": {"interval": 0.01}}
    return kmc.run(model_text(full | job)).table["energy"][0]


@pytest.mark.parametrize("name", SHELLS)
def test_neighbours_in_each_shell(kmc, name):
    """Each shell writes its size into two decimal places of the energy per site."""
    lattice, sizes = SHELLS[name]
    pairs = [cluster("A A", 2.0 * 100**index, shell=index + 1) for index in range(len(sizes))]
    expected = sum(size * 100**index for index, size in enumerate(sizes))
    assert energy_when_full(kmc, lattice, pairs) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("periodic", "bonds"),
    [([True, True], 30), ([False, True], 27), ([True, False], 25), ([False, False], 22)],
)
def test_open_edges_cut_bonds(kmc, periodic, bonds):
    lattice = preset("square", 5, 3, periodic=periodic)
    assert energy_when_full(kmc, lattice, [cluster("A A", 15.0)]) == pytest.approx(bonds)


def test_overlapping_alternatives_count_once_in_the_events_per_cell(kmc):
    """Both ways round, the pattern fills the same site between the same two."""
    fill = process(
        "fill", "A|B + * + A|* -> A|B + A + A|*", 1, at=["(-1)", "(0)", "(1)"], symmetry=True
    )
    text = model_text(model(preset("chain", 5), "* A B", [fill]) | {"run": {"time": 1}})
    assert re.search(r"(?m)^fill +1 ", kmc("check", kmc.model_path(text)).stdout)
