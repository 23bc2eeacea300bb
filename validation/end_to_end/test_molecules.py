"""Species that cover several sites, and patterns given as graphs."""

import itertools

import numpy as np
import pytest
from agreement import WRONG_RATE, assert_agreement, assert_disagreement, deviation
from geometry_cases import DIMER, UNLIKE, events_per_cell, job, refusal, stored
from model_text import cluster, preset, process, thermal

pytestmark = pytest.mark.quick

BENT = {"name": "T", "sites": 3, "bonds": "1-2 2-3", "angles": "1-2-3:90"}
PLATE = {"name": "P", "sites": 4, "bonds": "1-2 2-3 3-4 4-1"}
SPECIES = ["*", "A", DIMER, UNLIKE, BENT, PLATE]
TYPED = preset("honeycomb", 6, 6, types=["a", "b"])


@pytest.mark.parametrize(
    ("lattice", "jammed"),
    [(preset("square", 96, 96), 0.906823), (preset("cubic", 20, 20, 20), 0.918388)],
)
def test_dimers_jam_at_the_known_coverage(kmc, lattice, jammed):
    """The cubic value is from arXiv 1501.06174. The square one is recalled."""
    landing = [process("landing", "* + * -> D", 1)]
    table = kmc.run(job(["*", DIMER], landing, lattice, time=40, replicas=24)).table
    last = {name: column[-1:] for name, column in table.items()}
    assert last["coverage.D.error"][0] < 7e-4
    assert_agreement([deviation(last, "coverage.D", jammed)])


@pytest.mark.parametrize(
    ("reaction", "geometry", "events"),
    [
        ("* + * -> D", {}, 2),
        ("D -> * + *", {}, 2),
        ("D -> A + *", {}, 4),
        ("* + * -> CO", {}, 4),
        ("CO -> CO(2,1)", {}, 4),
        ("D + * -> * + D", {}, 12),
        ("D + * -> * + D", {"angles": "1-2-3:180"}, 4),
        ("D + * -> D(1, 3) + *", {}, 12),
        ("* + * + * -> T", {}, 4),
        ("* + * + * + * -> P", {}, 1),
        ("* + * + * + * -> P", {"each_ordering": True}, 8),
        ("D + D -> P", {}, 2),
        ("D + A -> * + * + *", {"bonds": "2-3"}, 12),
        ("A + CO.O -> * + CO.O", {}, 4),
        ("A + ? + * -> * + ? + A", {"bonds": "1-2 2-3", "angles": "1-2-3:90"}, 8),
        ("A + ? + * -> * + ? + A", {"bonds": "1-2 2-3", "angles": "1-2-3:+90"}, 8),
        ("A + ? + * -> * + ? + A", {"bonds": "1-2 2-3", "angles": "1-2-3:+90", "mirror": False}, 4),
        ("A + * -> * + A", {"angles": "1-2:90"}, 1),
        ("D -> * + *", {"neighbours": {"n": {"species": "D"}}, "when": "n == 0"}, 2),
    ],
)
def test_events_of_a_cell(kmc, reaction, geometry, events):
    text = job(SPECIES, [process("p", reaction, 1, **geometry)], preset("square", 8, 8))
    assert events_per_cell(kmc, text) == events


def dimer_layouts(bonds, covered=frozenset()):
    yield []
    for index, bond in enumerate(bonds):
        if not covered & set(bond):
            for rest in dimer_layouts(bonds[index + 1 :], covered | set(bond)):
                yield [bond, *rest]


def test_interacting_dimers_reach_their_partition_function(kmc):
    """On an open 4 x 3 box. Contacts within one molecule have no energy."""
    sites = list(itertools.product(range(4), range(3)))
    bonds = [
        (a, b) for a, b in itertools.combinations(sites, 2) if np.abs(np.subtract(a, b)).sum() == 1
    ]
    sizes, energies = [], []
    for layout in dimer_layouts(bonds):
        covered = {site for bond in layout for site in bond}
        contacts = sum(a in covered and b in covered for a, b in bonds) - len(layout)
        sizes.append(2 * len(layout))
        energies.append(0.6 * len(layout) + 0.4 * contacts)
    weights = np.exp(-np.array(energies))

    def deviations(landing_rate):
        text = job(
            ["*", DIMER],
            [
                process("landing", "* + * <-> D", landing_rate, reverse_rate=1),
                process("crawl", "D + * -> * + D", 0.2),
            ],
            preset("square", 4, 3, periodic=False),
            time=1500,
            replicas=32,
            interactions=[cluster("D", 0.6), cluster("D.* D.*", 0.4)],
            output={"interval": 500, "average_from": 20},
            **thermal(1, "metropolis"),
        )
        summary = kmc.run(text).summary
        return [
            deviation(summary, name, np.average(values, weights=weights) / len(sites))
            for name, values in (("coverage.D", sizes), ("energy", energies))
        ]

    assert_agreement(deviations(1))
    assert_disagreement(deviations(WRONG_RATE))


def test_neighbouring_molecules_never_change_partners(kmc):
    """A full layer can only turn its molecules round."""
    start = kmc.folder / "pairs.xyz"
    rows = [f"CO.{'CO'[x % 2]} {x} {y} 0 {x // 2 + 3 * y}" for y in range(4) for x in range(6)]
    start.write_text("\n".join(["24", "Properties=species:S:1:pos:R:3:molecule:I:1", *rows]))
    turn = [process("turn", "CO -> CO(2,1)", 1)]
    box = preset("square", 6, 4)
    run = kmc.run(job(["*", UNLIKE], turn, box, time=20, initial=[{"from": start.name}]))
    assert run.table["events"][-1] > 5
    assert set(stored(run)[0]) == {1}
    assert list(stored(run, "lattice_molecule")[0] // 2) == [site // 2 for site in range(24)]
    assert (np.sort(stored(run, "lattice_part").reshape(-1, 2)) == [1, 2]).all()


def test_parts_sit_on_their_site_types(kmc):
    species = ["*", UNLIKE | {"on": ["b", "a"]}]
    run = kmc.run(job(species, [process("p", "* + * -> CO", 1)], TYPED, time=0.3))
    parts = stored(run, "lattice_part").reshape(-1, 2)
    assert (set(parts[:, 0]), set(parts[:, 1])) == ({0, 2}, {0, 1})
    assert run.table["coverage.CO.a"][-1] == run.table["coverage.CO"][-1] == np.mean(parts > 0)


def test_atoms_and_stop_rules_count_whole_molecules(kmc):
    species = ["*", {"name": "O", "atoms": "O"}, DIMER | {"atoms": "O2"}]
    assert "loses 1 O" in refusal(kmc, job(species, [process("p", "D -> O + *", 1)]))
    steps = [process("p", "O + O -> D", 1)]
    run = {"time": 100, "seed": 1, "until": "coverage.D >= 0.4"}
    ended = kmc.run(job(species, steps, initial=[{"species": "O"}], run=run))
    assert np.mean(stored(ended) == 2) == 0.4


@pytest.mark.parametrize(
    ("graph", "at"),
    [
        ({"bonds": "1-2 2-3", "angles": "1-2-3:120"}, ["(0,0)", "(1,0)", "(1,1)"]),
        ({"bonds": ["1-2", "2-3", "3-1"]}, ["(0,0)", "(1,0)", "(0,1)"]),
        ({"bonds": "1-2 2-3", "angles": "1-2-3:60"}, ["(0,0)", "(1,0)", "(0,1)"]),
        ({"bonds": "1-2 2-3", "angles": "1-2-3:180", "shell": 2}, ["(0,0)", "(1,1)", "(2,2)"]),
    ],
)
def test_a_graph_equals_its_sites_with_symmetry(kmc, graph, at):
    def table(geometry):
        return kmc.run(
            job(
                ["*", "A"],
                [process("p", "A + ? + * -> * + ? + A", 1, **geometry)],
                preset("triangular", 9, 8),
                interactions=[cluster("A A A", 0.3, **geometry)],
                initial=[{"species": "A", "fraction": 0.5}],
                **thermal(1, "glauber"),
            )
        ).table_text

    assert table(graph) == table({"at": at, "symmetry": True})


@pytest.mark.parametrize(("angles", "count"), [("+120 +120", 6), ("+120 -120", 6), ("120 120", 12)])
def test_signs_tell_an_arc_from_a_zigzag(kmc, angles, count):
    first, second = angles.split()
    chain = {"bonds": "1-2 2-3 3-4", "angles": f"1-2-3:{first} 2-3-4:{second}"}
    step = process("p", "* + * + * + * -> A + A + A + A", 1, **chain)
    assert events_per_cell(kmc, job(["*", "A"], [step], preset("triangular", 8, 8))) == count


def test_a_positive_angle_turns_anticlockwise(kmc):
    bend = {"bonds": "1-2 2-3", "angles": "2-1:0 1-2-3:+90", "mirror": False}
    text = job(
        ["*", "A", "B"],
        [process("p", "* + A + * -> * + * + B", 100, **bend)],
        initial=[{"species": "A", "cells": {"x": 2, "y": 2}}],
    )
    assert list(np.flatnonzero(stored(kmc.run(text)))) == [2 + 6 * 3]


@pytest.mark.parametrize(
    ("species", "reaction", "geometry", "message"),
    [
        ([DIMER, "*"], "* -> *", {}, "the first species fills the lattice"),
        (["*", {"name": "T", "sites": 3}], "* -> *", {}, "nothing joins position 2"),
        (["*", {"name": "A", "on": "site"}], "* -> A", {}, "only to a species of several sites"),
        (["*", DIMER | {"tracer": True}], "* -> *", {}, "needs a species of one site"),
        (["*", DIMER | {"shell": list(range(1, 60))}], "* -> *", {}, "only 255 states"),
        (SPECIES, "* + * -> D + D", {}, "A molecule is named once"),
        (SPECIES, "CO.C -> *", {}, "only a part of a molecule"),
        (SPECIES, "D|A -> *", {}, "is a condition"),
        (SPECIES, "A + CO.N -> * + CO.N", {}, 'unknown part "N"'),
        (SPECIES, "D -> D(1,3)", {}, "needs 2 positions from 1 to 2"),
        (SPECIES, "D + A -> * + * + *", {}, "nothing joins position 3"),
        (SPECIES, "D -> * + *", {"shell": 2}, "applies only to a pair"),
        (SPECIES, "D -> * + *", {"at": ["(0,0)", "(1,1)"], "symmetry": True}, "matches nowhere"),
        (SPECIES, "A + A + A -> * + * + *", {"bonds": "1-2 2-3 1-3"}, "matches nowhere"),
        (SPECIES, "A + A -> * + *", {"bonds": "1-3"}, "positions 1 to 2"),
        (SPECIES, "A + A -> * + *", {"mirror": False}, "angles with a sign"),
        (SPECIES, "T -> * + * + *", {"angles": "1-2-3=90"}, "for the angle at 2"),
    ],
)
def test_misuse_is_refused(kmc, species, reaction, geometry, message):
    assert message in refusal(kmc, job(species, [process("p", reaction, 1, **geometry)]))
