"""Lattices from lists of sites and bonds, and from XYZ files."""

import itertools

import numpy as np
import pytest
from geometry_cases import events_per_cell, job, refusal
from model_text import cluster, preset, process, thermal
from program import CONFIGS

pytestmark = pytest.mark.quick

STEPS = [process("p", "A + * -> * + A", 1), process("landing", "* + * -> A + A", 0.3)]
GRID = [(x, y) for y in range(3) for x in range(4)]
CELL = 'Lattice="4 0 0 0 3 0 0 0 20" Properties=species:S:1:pos:R:3 pbc="T T F"'
ROWS = [f"site {x}.0 {y}.0 7.5" for x, y in GRID]


def grid_bonds(periodic):
    steps = itertools.product(GRID, ((1, 0), (0, 1)))
    ends = [((x, y), (x + dx, y + dy)) for (x, y), (dx, dy) in steps]
    return [
        (GRID.index(a) + 1, GRID.index((b[0] % 4, b[1] % 3)) + 1)
        for a, b in ends
        if periodic or b in GRID
    ]


def xyz(header, rows):
    return "\n".join([str(len(rows)), header, *rows, ""])


def lattice_gas(lattice, **more):
    pairs = [cluster("A A", 0.4), cluster("A A A", -0.2, bonds="1-2 2-3", angles="1-2-3:90")]
    return job(["*", "A"], STEPS, lattice, interactions=pairs, **thermal(1, "glauber"), **more)


def test_an_xyz_cell_repeats_its_preset_to_the_bit(kmc):
    rows = ["Cu 0 0 0", "Cu 0 .5 .5", "Cu .5 0 .5", "Cu .5 .5 0"]
    (kmc.folder / "cell.xyz").write_text(xyz('Lattice="1 0 0 0 1 0 0 0 1"', rows))
    copy = kmc.run(lattice_gas({"file": "cell.xyz", "size": [3, 3, 4]}))
    assert copy.table_text == kmc.run(lattice_gas(preset("fcc", 3, 3, 4))).table_text
    (kmc.folder / "cell.xyz").unlink()
    kmc("restart", copy.folder, "--set", "run.time=2")


def test_the_first_site_may_lie_far_from_all_others(kmc):
    sheet = [f"Pt {x} {y} 0" for x in range(100) for y in range(30)]
    (kmc.folder / "far.xyz").write_text(xyz("", ["R -500 0 0", *sheet]))
    pairs = [cluster("* *", 1, on=["Pt", "Pt"])]
    steps = [process("p", "* -> A", 1e-9)]
    model = job(["*", "A"], steps, {"file": "far.xyz"}, interactions=pairs, **thermal(1, "glauber"))
    assert kmc.run(model).table["energy"][0] == pytest.approx((99 * 30 + 100 * 29) / 3001)


@pytest.mark.parametrize("periodic", [False, True])
@pytest.mark.parametrize("form", ["sites", "bonds", "file of bonds", "rule", "xyz"])
def test_an_explicit_lattice_equals_its_preset(kmc, form, periodic):
    """The same sites in the same order get the same random start, with the same energy."""
    lattice = {"sites": [{"position": list(site)} for site in GRID]}
    if periodic:
        sites = [{"position": [x / 4, y / 3]} for x, y in GRID]
        lattice = {"cell": [[4, 0], [0, 3]], "sites": sites}
    if form == "bonds":
        lattice["bonds"] = " ".join(f"{a}-{b}" for a, b in grid_bonds(periodic))
    if form == "file of bonds":
        lines = "".join(f"{a}\t{b}\r\n" for a, b in grid_bonds(periodic))
        (kmc.folder / "bonds.txt").write_text(f"# from, to\n{lines}")
        lattice["bonds"] = {"file": "bonds.txt"}
    if form == "rule":
        lattice["bonds"] = {"distance": [0.0, 1.2]}
    if form == "xyz":
        (kmc.folder / "grid.xyz").write_text(xyz(CELL if periodic else "a flake", ROWS))
        lattice = {"file": "grid.xyz"}
    start = {"initial": [{"species": "A", "count": 7}], "replicas": 200, "time": 0.5}
    copy = kmc.run(lattice_gas(lattice, **start)).table
    original = kmc.run(lattice_gas(preset("square", 4, 3, periodic=periodic), **start)).table
    assert copy["energy"][0] == pytest.approx(original["energy"][0], abs=1e-12)
    for name, scale in (("energy", 1), ("events", len(GRID))):
        spread = np.hypot(copy[f"{name}.error"][-1] / scale, original[f"{name}.error"][-1])
        assert abs(copy[name][-1] / scale - original[name][-1]) < 5 * spread
    assert events_per_cell(kmc, lattice_gas(lattice)) == 2 * len(grid_bonds(periodic))


def test_bonds_decide_the_shells(kmc):
    """A square lattice with its bonds along x and along one diagonal."""
    lattice = preset("square", 9, 9, bonds="a-a(1,0) a-a(1, 1) a-a(-1,0)")
    for geometry, events in (({}, 4), ({"shell": 2}, 8), ({"distance": [2, 2]}, 4)):
        hop = [process("p", "A + * -> * + A", 1, **geometry)]
        assert events_per_cell(kmc, job(["*", "A"], hop, lattice)) == events


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + xyz(CELL, ROWS).replace("\n", "\r\n"),
        xyz(CELL, [row.replace(" ", "\t").replace("7.5", "0.75D+01") for row in ROWS]) + "\n\n",
        xyz(CELL, [f"  {row}  # a remark" for row in ROWS]).rstrip(),
        xyz(
            'Origin="0 0 0" lattice="4.0 0 0 0 3.0 0 0 0 0" note="pbc=x" pbc="True True False" '
            "Properties=id:I:1:pos:R:3:type:I:1",
            [f"{i} {row[5:]} 1" for i, row in enumerate(ROWS)],
        ),
    ],
)
def test_xyz_as_it_is_really_saved(kmc, text):
    (kmc.folder / "clean.xyz").write_text(xyz(CELL, ROWS))
    (kmc.folder / "saved.xyz").write_bytes(text.encode())
    clean, saved = (
        kmc.run(lattice_gas({"file": name, "size": [2, 2]})) for name in ("clean.xyz", "saved.xyz")
    )
    assert saved.table_text == clean.table_text


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (xyz(CELL, ROWS) * 2, {}, "grid.xyz:15: the file goes on"),
        (xyz(CELL, ROWS).replace("12", "13", 1), {}, "ends after 12 of its 13 sites"),
        (xyz(CELL, ROWS).replace("7.5", "7,5"), {}, 'grid.xyz:3: "7,5" is not a number'),
        (xyz(CELL, [*ROWS, "site 4 0 7.5"]), {}, "lie on one another"),
        (xyz(CELL, [*ROWS[1:], "site 0.02 0 7.5"]), {}, "add bonds = { distance"),
        (xyz(CELL, [*ROWS, "site 1e10 0.5 7.5"]), {}, "site 13 is more than 10000 times"),
        (xyz("", ["a 1e25 0 0", "a 1e25 1 0"]), {}, "site 1 is more than 10000 times"),
        (xyz(CELL, ROWS), {"type_column": "site"}, "its columns are species, pos"),
        (xyz(CELL, ROWS), {"size": [1, 1, 2]}, "do not repeat along z"),
        (xyz("", ROWS), {"periodic": True}, "do not repeat along x"),
        (xyz("", ROWS), {"bonds": "1-13"}, "does not join two sites"),
        (xyz("", ROWS), {"bonds": "1-2(1,0,0)"}, "leads to another cell"),
        (xyz("", ROWS), {"constant": 2}, "cannot go with `file`"),
    ],
)
def test_bad_lattices_are_refused(kmc, text, settings, message):
    (kmc.folder / "grid.xyz").write_text(text)
    assert message in refusal(kmc, lattice_gas({"file": "grid.xyz"} | settings))


def test_corners_of_the_nanoparticle_hold_on_longest(kmc):
    summary = kmc.run(CONFIGS / "nanoparticle.cfg", settings={"T": 550, "run.time": 50}).summary
    order = [summary[f"coverage.CO.{site}"][0] for site in ("corner", "edge", "facet111")]
    assert order == sorted(order, reverse=True)
