"""`kmc export`: what ASE, VTK and an image reader find must be what results.h5 holds."""

from __future__ import annotations

import os
import re
import resource
import subprocess

import h5py
import numpy as np
import pytest
from program import CONFIGS, PROGRAM, Kmc, Run
from viewers import read_atoms, read_pixels, read_vtk

pytestmark = pytest.mark.quick

OPAQUE = 0xFF << 24
LATTICES = {
    "chain": 'type = "chain"; size = [17];',
    "square": 'type = "square"; size = [7, 5]; constant = 2.5; periodic = [true, false];',
    "triangular": 'type = "triangular"; size = [7, 5];',
    "honeycomb": 'type = "honeycomb"; size = [5, 4]; types = ["a", "b"];',
    "cubic": 'type = "cubic"; size = [6, 5, 4];',
    "hcp": 'type = "hcp"; size = [4, 3, 3];',
}
SPECIES = ["*", "CO", "O*"]


def mixture(lattice: str, more: str = "") -> str:
    return f"""
    parameters = {{ k = 1; }};
    lattice = {{ {LATTICES.get(lattice, lattice)} }};
    species = ["*", "CO", "O*"];
    processes = ({{ name = "a"; reaction = "* -> CO"; rate = "k"; }},
                 {{ name = "b"; reaction = "* -> O*"; rate = 1; }});
    sweep = {{ k = [0.5, 1.0]; }};
    run = {{ time = 0.6; replicas = 2; seed = 1; }};
    {more}
    """


def stored(run: Run, name: str = "lattice", point: int = 0, replica: int = 0):
    with h5py.File(run.folder / "results.h5") as results:
        return results[name][point, replica]


def geometry(run: Run):
    """The position of each site, and the vectors of the box, in three dimensions."""
    with h5py.File(run.folder / "results.h5") as results:
        cell, basis = results["cell_vectors"][:], results["basis_position"][:]
        size = results["box_size"][0]
    cells = np.array(list(np.ndindex(*size[::-1])))[:, ::-1]
    cell = np.pad(cell, ((0, 0), (0, 3 - len(size))))
    return (cells[:, None] + basis).reshape(-1, len(size)) @ cell, size[:, None] * cell


def picture(kmc: Kmc, run: Run, *options: object):
    """The pixels, and the colour of each species in the printed key."""
    printed = kmc("export", run.folder, "-o", "picture.png", *options).stdout
    key = {name: OPAQUE | int(code, 16) for code, name in re.findall(r"#(\w{6})  (\S+)", printed)}
    return read_pixels(kmc.folder / "picture.png"), key


def pixels_at(pixels, positions):
    """Of a picture in the plane, whose middle is that of the positions and which they span."""
    columns = np.flatnonzero((pixels == pixels | OPAQUE).any(axis=0))
    centred = positions[:, :2] - (positions[:, :2].max(axis=0) + positions[:, :2].min(axis=0)) / 2
    spacing = np.sort(np.linalg.norm(positions - positions[0], axis=1))[1]
    scale = len(columns) / (np.ptp(centred[:, 0]) + spacing)
    x, y = (np.array(pixels.shape[::-1]) / 2 + centred * [scale, -scale]).astype(int).T
    return pixels[y, x]


@pytest.mark.parametrize("lattice", LATTICES)
def test_ase_finds_the_sites(kmc: Kmc, lattice: str) -> None:
    run = kmc.run(mixture(lattice))
    kmc("export", run.folder, "-o", "state.xyz", "--point", "k=1", "--replica", 1)
    atoms = read_atoms(kmc.folder / "state.xyz")
    species = stored(run, point=1, replica=1).ravel()
    positions, box = geometry(run)
    assert atoms.positions == pytest.approx(positions)
    assert atoms.cell[: len(box)] == pytest.approx(box)
    assert sum(atoms.pbc) == len(box) - (lattice == "square")
    assert list(atoms.arrays["kind"]) == [SPECIES[i] for i in species]
    assert atoms.get_chemical_symbols() == ["XXO"[i] for i in species]
    assert atoms.info["Time"] == 0.6
    if lattice == "honeycomb":
        assert list(atoms.arrays["site"]) == ["a", "b"] * 20


@pytest.mark.parametrize("lattice", LATTICES)
def test_vtk_finds_the_sites(kmc: Kmc, lattice: str) -> None:
    run = kmc.run(mixture(lattice))
    kmc("export", run.folder, "-o", "state.vtkhdf", "--point", 1)
    data, time, arrays = read_vtk(kmc.folder / "state.vtkhdf")
    positions, _ = geometry(run)
    if lattice in ("square", "cubic"):
        bounds = [data.GetCell(i).GetBounds() for i in range(data.GetNumberOfCells())]
        found = np.reshape(bounds, (-1, 3, 2)).mean(axis=2)
    else:
        found = np.array([data.GetPoint(i) for i in range(data.GetNumberOfPoints())])
        assert data.GetCell(0).GetNumberOfPoints() == len(positions)
    assert found == pytest.approx(positions)
    assert list(arrays["species"]) == list(stored(run, point=1).ravel())
    assert time == 0.6


@pytest.mark.parametrize(
    ("name", "setting"),
    [("label", "labels = { from = 4e9; to = 4.2e9; };"), ("height", 'heights = "x - 3 * y";')],
)
def test_labels_and_heights_are_kept(kmc: Kmc, name: str, setting: str) -> None:
    run = kmc.run(mixture("cubic", setting))
    block = stored(run, f"{name}s")[1:3, :, 5:].ravel()
    for path in ("block.xyz", "block.vtkhdf"):
        kmc("export", run.folder, "-o", path, "--cells", "x=-1,z=1:2")
    atoms = read_atoms(kmc.folder / "block.xyz")
    assert list(atoms.arrays[name]) == list(block)
    assert list(atoms.positions[0]) == [5, 0, 1]
    assert list(atoms.pbc) == [False, True, False]
    data, _, arrays = read_vtk(kmc.folder / "block.vtkhdf")
    assert list(arrays[name]) == list(block)
    assert data.GetBounds() == (4.5, 5.5, -0.5, 4.5, 0.5, 2.5)


def test_tracers_keep_their_displacements(kmc: Kmc) -> None:
    run = kmc.run("""
        lattice = { type = "triangular"; size = [5, 5]; };
        species = ("*", { name = "Li+"; tracer = true; });
        initial = ({ species = "Li+"; count = 6; });
        processes = ({ name = "hop"; reaction = "Li+ + * -> * + Li+"; rate = 1; });
        run = { time = 9; seed = 1; };""")
    moved = stored(run, "displacement_y").ravel()
    for path in ("ions.xyz", "ions.vtkhdf"):
        kmc("export", run.folder, "-o", path)
    atoms = read_atoms(kmc.folder / "ions.xyz")
    assert atoms.get_chemical_symbols().count("Li") == 6
    assert atoms.arrays["displacement"][:, 1] == pytest.approx(np.nan_to_num(moved))
    np.testing.assert_equal(read_vtk(kmc.folder / "ions.vtkhdf")[2]["displacement_y"], moved)


def test_a_run_can_start_from_an_export(kmc: Kmc) -> None:
    model = """
        lattice = { type = "square"; size = [8, 6]; };
        species = ("*", { name = "CHO"; parts = ["C", "O"]; }, "a\\"b<é>'#=");
        processes = ({ name = "land"; reaction = "* + * -> CHO"; rate = RATE; },
                     { name = "odd"; reaction = "* -> a\\"b<é>'#="; rate = RATE; });
        run = { time = 0.2; seed = 1; };"""
    first = kmc.run(model.replace("RATE", "1"))
    kmc("export", first.folder, "-o", "state.xyz")
    second = kmc.run(model.replace("RATE", "1e-30") + 'initial = ({ from = "state.xyz"; });')
    for name in ("lattice_part", "lattice_molecule"):
        np.testing.assert_equal(stored(second, name), stored(first, name))
    atoms = read_atoms(kmc.folder / "state.xyz")
    assert set(zip(atoms.arrays["kind"], atoms.symbols, strict=True)) == {
        ("*", "X"),
        ("CHO.C", "C"),
        ("CHO.O", "O"),
        ("a\"b<é>'#=", "X"),
    }


@pytest.mark.parametrize("lattice", ["chain", "square", "triangular", "honeycomb"])
def test_each_site_has_its_colour_at_its_place(kmc: Kmc, lattice: str) -> None:
    run = kmc.run(mixture(lattice))
    pixels, key = picture(kmc, run, "--pixels", 300)
    assert pixels.shape[1] == 300
    assert len(set(key.values())) == 3
    wanted = [key[SPECIES[i]] for i in stored(run).ravel()]
    assert list(pixels_at(pixels, geometry(run)[0])) == wanted


@pytest.mark.parametrize("axis", "xyz")
def test_a_slice_is_seen_face_on(kmc: Kmc, axis: str) -> None:
    run = kmc.run(mixture("cubic"))
    plane = stored(run)[..., 0].take(2, axis="zyx".index(axis))[::-1]
    pixels, key = picture(kmc, run, "--cells", f"{axis}=2", "--pixels", 10 * max(plane.shape))
    assert pixels[5::10, 5::10].tolist() == [[key[SPECIES[i]] for i in row] for row in plane]


@pytest.mark.parametrize("lattice", ["cubic", "fcc"])
def test_a_solid_hides_what_is_inside(kmc: Kmc, lattice: str) -> None:
    run = kmc.run(f"""
        lattice = {{ type = "{lattice}"; size = [9, 9, 9]; }};
        species = ["Fe", "Cu"];
        initial = ({{ species = "Cu"; cells = {{ x = [3, 5]; y = [3, 5]; z = [3, 5]; }}; }});
        processes = ({{ name = "never"; reaction = "Fe -> Cu"; rate = 1e-30; }});
        run = {{ time = 1; seed = 1; }};""")

    def orange_share(*options: object) -> float:
        pixels, _ = picture(kmc, run, "--pixels", 100, *options)
        return np.mean((pixels >> 16 & 255) > (pixels & 255) + 60)

    assert orange_share() < 0.01
    assert orange_share("--hide", "Fe") > 0.07


def test_grains_and_heights_set_the_colours(kmc: Kmc) -> None:
    lattice = 'type = "square"; size = [8, 2];'
    run = kmc.run(mixture(lattice, 'heights = "x";'))
    row = picture(kmc, run, "--pixels", 160)[0][10, 10::20]
    lightness = 0.2 * (row >> 16 & 255) + 0.7 * (row >> 8 & 255) + 0.1 * (row & 255)
    assert (np.diff(lightness) > 10).all()
    assert set(picture(kmc, run, "--species")[1]) == set(SPECIES)

    run = kmc.run(mixture(lattice, 'labels = "mod(x, 4)";'), settings={"run.time": 50})
    row = list(picture(kmc, run, "--pixels", 160)[0][10, 10::20])
    assert row[:4] == row[4:]
    assert len(set(row)) == 4


def test_a_large_lattice_gives_a_picture_of_its_mean_colour(kmc: Kmc) -> None:
    run = kmc.run(mixture('type = "square"; size = [500, 250];'), settings={"sweep": "{}"})
    pixels, key = picture(kmc, run, "--pixels", 100)
    assert pixels.shape == (50, 100)
    red = np.array([key[name] >> 16 & 255 for name in SPECIES])[stored(run)].mean()
    assert (pixels >> 16 & 255).mean() == pytest.approx(red, abs=3)


def test_a_huge_lattice_is_thinned_for_a_picture_and_refused_for_a_list(kmc: Kmc) -> None:
    model = """
        lattice = { type = "square"; size = [8300, 8300]; };
        species = ["*", "A"];
        initial = ({ species = "A"; cells = { x = [0, 2074]; y = [0, 4149]; }; });
        processes = ({ name = "never"; reaction = "* -> A"; rate = 1; });
        run = { time = 1e-12; seed = 1; };"""
    run = kmc.run(model, "--method", "thinning")
    pixels, key = picture(kmc, run, "--pixels", 40)
    wanted = np.full((40, 40), key["*"])
    wanted[20:, :10] = key["A"]
    np.testing.assert_equal(pixels, wanted)
    assert "--cells" in kmc("export", run.folder, "-o", "all.xyz", status=2).stderr


def test_mistakes_are_explained_and_write_nothing(kmc: Kmc) -> None:
    run = kmc.run(mixture("square"))
    for options, message in [
        (["-o", "state.jpg"], "End it in .png, .xyz, .extxyz or .vtkhdf"),
        (["--point", "2"], "--point.*from 0 to 1"),
        (["--point", "k=0.7"], "The nearest is 0.5"),
        (["--point", "q=1"], "swept parameter"),
        (["--replica", "-1"], "--replica.*from 0 to 1"),
        (["--cells", "z=1"], "an axis up to y"),
        (["--cells", "x=3:7"], "from 0 to 6"),
        (["--pixels", "1e9"], "from 16 to 4000"),
        (["--hide", "C0"], "CO"),
        (["-o", "state.xyz", "--hide", "CO"], "only to a picture"),
    ]:
        assert re.search(message, kmc("export", run.folder, *options, status=2).stderr), options
    assert not list(kmc.folder.rglob("lattice*")) + list(kmc.folder.glob("state*"))
    assert "is a model" in kmc("export", CONFIGS / "potts.cfg", status=2).stderr


def test_boxes_of_very_different_sizes_are_read_back(kmc: Kmc) -> None:
    """The padding of the small box takes no room, so the array is larger than its file."""
    model = mixture('type = "square"; size = ["L", "L"];')
    run = kmc.run(model, settings={"sweep": "{ L = [4, 2048]; }", "run.time": 0.01, "k": 20})
    small = stored(run)[:4, :4].ravel()
    assert small.any()
    kmc("export", run.folder, "-o", "small.vtkhdf")
    with h5py.File(kmc.folder / "small.vtkhdf") as exported:
        assert (exported["VTKHDF/CellData/species"][:].ravel() == small).all()
    kmc("report", run.folder)
    start = f'({{ from = "{run.folder}/results.h5"; point = 0; }})'
    settings = {"sweep": "{}", "L": 4, "run.time": 1e-12, "initial": start}
    assert (stored(kmc.run(model, settings=settings)).ravel() == small).all()


def test_results_without_lattices_say_so(kmc: Kmc) -> None:
    run = kmc.run(mixture("square"))
    with h5py.File(run.folder / "results.h5", "r+") as results:
        del results["lattice"]
    assert "too large" in kmc("export", run.folder, status=2).stderr
    kmc("report", run.folder)
    assert "too large" in (run.folder / "report.html").read_text()


@pytest.mark.parametrize("name", ["old.png", "old.xyz", "old.vtkhdf", "old.html"])
def test_a_failed_write_leaves_the_old_file(kmc: Kmc, name: str) -> None:
    run = kmc.run(mixture("triangular"))
    path = kmc.folder / name
    path.write_text("precious")
    done = subprocess.run(
        [PROGRAM, "report" if path.suffix == ".html" else "export", run.folder, "-o", path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 1
    assert "cannot write" in done.stderr
    assert path.read_text() == "precious"
    assert list(kmc.folder.glob("old*")) == [path]


def test_a_pipe_is_not_replaced(kmc: Kmc) -> None:
    run, pipe = kmc.run(mixture("square")), kmc.folder / "pipe.xyz"
    os.mkfifo(pipe)
    assert "not a plain file" in kmc("export", run.folder, "-o", pipe, status=2).stderr
    assert pipe.is_fifo()
    assert "name is empty" in kmc("export", run.folder, "-o", "", status=2).stderr
