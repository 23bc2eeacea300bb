"""Models that are small enough to solve exactly. Together they use every rule of the language."""

from __future__ import annotations

import random

from model_text import Settings, cluster, preset, process, thermal

EXCHANGE = [process("adsorb", "* -> A", 1.0), process("desorb", "A -> *", 0.6)]
HOP = process("hop", "A + * -> * + A", 0.8)
CO_OXIDATION = [
    process("adsorb", "* -> A", 0.9, gas={"CO": -1}),
    process("desorb", "A -> *", 0.2, gas={"CO": 1}),
    process("split", "* + * -> B + B", 0.4),
    process("react", "A + B -> * + *", 2.0, gas={"CO2": 1}),
]
CORNER = ["(0,0)", "(1,0)", "(0,1)"]
ROWS = {
    "cell": [[2.0, 0.0], [0.0, 0.9]],
    "sites": [{"name": "bridge", "position": [0.0, 0.5]}, {"name": "cus", "position": [0.5, 0.5]}],
}


def model(lattice: Settings, species: str, processes: list[Settings], **more: object) -> Settings:
    return {"lattice": lattice, "species": species.split(), "processes": processes, **more}


def quench(law: str) -> Settings:
    """T = 0, with energies whose sum 0.1 + 0.2 - 0.3 is zero only up to rounding."""
    return model(
        preset("chain", 10),
        "* A",
        [*EXCHANGE, HOP],
        initial=[{"species": "A", "fraction": 0.5}],
        interactions=[cluster("A", -0.3), cluster("A A", 0.1), cluster("A A", 0.2, shell=2)],
        **thermal(0.0, law),
    )


SMALL_MODELS = {
    "periodic": model(preset("square", 3, 2), "* A B", CO_OXIDATION),
    "open": model(preset("square", 3, 2, periodic=[False, False]), "* A B", CO_OXIDATION),
    "box_2x2": model(preset("square", 2, 2), "* A B", CO_OXIDATION),
    "box_1x2": model(
        preset("square", 1, 2, periodic=[False, True]),
        "* A B",
        [*CO_OXIDATION, process("desorb_B", "B -> *", 1.0)],
    ),
    "honeycomb_1x2": model(preset("honeycomb", 1, 2), "* A B", CO_OXIDATION),
    "instant_reactions": model(
        preset("square", 3, 2),
        "* A B",
        [
            *CO_OXIDATION[:3],
            process("react", "A + B -> * + *", 1e20, gas={"CO2": 1}),
            process("displace", "A + B -> A + *", 3e20),
        ],
    ),
    "energies_in_2x2": model(
        preset("square", 2, 2),
        "* A",
        [*EXCHANGE, HOP],
        interactions=[cluster("A A", 0.4), cluster("A A", -0.15, shell=2)],
        **thermal(1.0, "glauber"),
    ),
    "counting": model(
        preset("triangular", 3, 3),
        "* A",
        [
            process("land_beside_empty", "* + * -> A + *", 0.3),
            process("land_in_pairs", "* + * -> A + A", 0.2),
            process("coalesce", "A + A -> A + *", 0.25),
            process("annihilate", "A + A -> * + *", 0.15),
            HOP,
        ],
    ),
    "site_types": model(
        {**ROWS, "size": [2, 2]},
        "* A B",
        [
            process("adsorb", "* -> A", 1.2, on=["cus"]),
            process("split", "* + * -> B + B", 0.5, on=["bridge", "bridge"]),
            process("split_across", "* + * -> B + B", 0.2, on=["bridge", "cus"]),
            process("react", "A + B -> * + *", 1.0, on=["cus", "bridge"], gas={"AB": 2}),
            process("far_hop", "A + * -> * + A", 0.3, on=["cus", "bridge"], shell=2),
            process("hop", "B + * -> * + B", 0.4, distance=[0.8, 1.1]),
        ],
        initial=[{"species": "B", "on": "bridge"}, {"species": "A", "on": "bridge", "count": 1}],
    ),
    "three_sites": model(
        preset("square", 3, 3),
        "* A",
        [
            process("trimer", "* + * + * -> A + A + A", 0.3, at=CORNER, symmetry=True),
            process("leave", "A + A + * -> * + A + *", 0.4, at=CORNER, symmetry=True),
            process("turn", "A + A + * -> A + * + A", 0.7, at=CORNER, symmetry=False),
            EXCHANGE[1],
        ],
    ),
    "symmetry_keeps_types": model(
        preset("honeycomb", 2, 2, types=["boron", "nitrogen"]),
        "* A",
        [
            process(
                "land",
                "* + * + * -> A + A + *",
                0.5,
                at=["a(0,0)", "b(0,0)", "a(1,0)"],
                symmetry=True,
            ),
            process("hop", "A + * -> * + A", 0.6, at=["b(0,0)", "a(0,0)"], symmetry=True),
            process("desorb", "A -> *", 0.9, on=["boron"]),
        ],
    ),
    "symmetry_swaps_sites": model(
        preset("honeycomb", 3, 2, periodic=[False, True]),
        "* A",
        [
            process(
                "land",
                "* + * + * -> * + A + *",
                0.5,
                at=["a(0,0)", "b(0,0)", "a(1,0)"],
                symmetry=True,
            ),
            EXCHANGE[1],
        ],
    ),
    "either_species": model(
        preset("chain", 7),
        "* A B",
        [
            process("grow", "* + A|B -> A + A|B", 0.9),
            process(
                "age",
                "A + *|B + *|B -> B + *|B + *|B",
                0.7,
                at=["(0)", "(1)", "(-1)"],
                symmetry=True,
            ),
            process("desorb", "B -> *", 0.8),
        ],
        initial=[{"species": "A", "count": 1}, {"species": "B", "fraction": 0.3}],
    ),
    "neighbour_counts": model(
        preset("square", 4, 3, periodic=[False, True]),
        "* A",
        [
            process(
                "adsorb",
                "* -> A",
                2.0,
                when="n <= 1",
                neighbours={"n": {"species": "A", "shell": 1}},
            ),
            process(
                "desorb",
                "A -> *",
                "0.2 * exp(0.4 * n)",
                neighbours={"n": {"species": "*", "shell": [1, 2]}},
            ),
            process(
                "hop",
                "A + * -> * + A",
                "0.3 * (1 + here) / (1 + there)",
                neighbours={
                    "here": {"species": "*", "shell": 1},
                    "there": {"species": "A", "shell": 1, "around": 2},
                },
            ),
        ],
    ),
    "cells": model(
        preset("square", 4, 3, periodic=[False, True]),
        "* A",
        [
            process("enter", "* -> A", 3.0, cells={"x": [0, 0]}),
            process("leave", "A -> *", 1.0, cells={"x": [-1, -1], "y": [0, 1]}),
            process("hop", "A + * -> * + A", 1.0, cells={"x": [0, -2]}),
            process("annihilate", "A + A -> * + *", 0.7, cells={"y": [0, 0]}),
        ],
        initial=[{"species": "A", "count": 2, "cells": {"x": [2, 3]}}],
    ),
    "swaps": model(
        preset("square", 4, 2),
        "* A B",
        [process("swap", "A + B -> B + A", 2.0), HOP],
        initial=[{"species": "A", "count": 3}, {"species": "B", "count": 3}],
        interactions=[cluster("A A", -0.5), cluster("A B", 0.3), cluster("B B", -0.2, shell=2)],
        **thermal(0.7, "metropolis"),
    ),
    "triplets": model(
        preset("triangular", 4, 3, periodic=[True, False]),
        "* A",
        [EXCHANGE[0], process("desorb", "A -> *", 0.6, law="metropolis"), HOP],
        interactions=[
            cluster("A A", -0.3),
            cluster("A A A", 0.8, at=CORNER, symmetry=True),
            cluster("A * A", 0.25, at=["(0,0)", "(1,0)", "(2,0)"], symmetry=False),
        ],
        **thermal(0.9, "glauber"),
    ),
    "gas_energies": model(
        preset("square", 3, 2),
        "* A",
        [
            process("split", "* + * -> A + A", 0.8, gas={"A2": -1}),
            process("join", "A + A -> * + *", 0.8, gas={"A2": 1}),
            process("desorb", "A -> *", 0.3, law="constant"),
        ],
        units="physical",
        parameters={"T": 500},
        law="metropolis",
        gases=[{"name": "A2", "energy": -0.15, "mass": 32.0}],
        interactions=[cluster("A", -0.1), cluster("A A", 0.02)],
    ),
    "bcc": model(
        preset("bcc", 2, 2, 1, periodic=[True, True, False]),
        "* A",
        [*EXCHANGE, process("hop", "A + * -> * + A", 0.3, shell=[1, 2])],
        interactions=[cluster("A A", 0.3), cluster("A *", -0.1, shell=2)],
        **thermal(1.0, "metropolis"),
    ),
    "metropolis_at_zero": quench("metropolis"),
    "glauber_at_zero": quench("glauber"),
}

# A preset, its size, and as many species as keep the states few.
RANDOM_BOXES = [
    ("chain", (7,), "* A B"),
    ("chain", (11,), "* A"),
    ("square", (3, 2), "* A B"),
    ("square", (3, 3), "* A"),
    ("triangular", (3, 3), "* A"),
    ("triangular", (2, 3), "* A B"),
    ("honeycomb", (2, 2), "* A"),
    ("cubic", (2, 2, 2), "* A"),
]


def random_shape(draw: random.Random, kind: str, dimensions: int, site_count: int) -> Settings:
    if site_count == 1:
        return {}
    if site_count == 2 and draw.random() < 0.6:
        return {"shell": draw.choice([1, 2, [1, 2]]) if kind != "cubic" else 1}
    names = ["a", "b"] if kind == "honeycomb" else [""]
    sites: list[str] = []
    while len(sites) < site_count:
        cell = ",".join(str(draw.randrange(4 if dimensions == 1 else 2)) for _ in range(dimensions))
        site = f"{draw.choice(names)}({cell if sites else ','.join('0' * dimensions)})"
        sites += [site] if site not in sites else []
    return {"at": sites, "symmetry": draw.random() < 0.6}


def random_model(draw: random.Random) -> Settings:
    """Its box may be too small for its patterns."""
    kind, size, names = draw.choice(RANDOM_BOXES)
    species = names.split()
    processes = [process(f"make_{new}", f"* -> {new}", 1.0) for new in species[1:]]
    for number in range(3):
        before = draw.choices(species, k=draw.randint(1, 3))
        after = [draw.choice([s for s in species if s != before[0]])]
        after += draw.choices(species, k=len(before) - 1)
        reaction = f"{' + '.join(before)} -> {' + '.join(after)}"
        entry = process(f"step{number}", reaction, round(draw.uniform(0.1, 1), 2))
        entry |= random_shape(draw, kind, len(size), len(before))
        if len(before) == 1:
            entry["neighbours"] = {"n": {"species": draw.choice(species), "shell": 1}}
            entry["rate"] = f"{entry['rate']} * (1 + n)"
        if draw.random() < 0.25:
            entry["cells"] = {"x": [0, -2]}
        processes.append(entry)
    interactions = [
        cluster(
            " ".join(draw.choices(species, k=site_count)),
            round(draw.uniform(-0.5, 0.5), 2),
            **random_shape(draw, kind, len(size), site_count),
        )
        for site_count in (1, 2, 3)
    ]
    return model(
        preset(kind, *size, periodic=[draw.random() < 0.6 for _ in size]),
        names,
        processes,
        initial=[{"species": "A", "count": 2}],
        interactions=interactions,
        **thermal(draw.choice([0.0, 0.5, 1.0, 2.0]), draw.choice(["metropolis", "glauber"])),
    )
