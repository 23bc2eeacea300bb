"""Snapshots: what they hold, how they come through kills and restarts, and their exports."""

import random
import re
import shutil
import time

import h5py
import numpy as np
import pytest
import xarray
from live_run import live_run
from model_text import model_text, preset, process
from ranks import on_ranks
from test_structure import GRAINS, JOBS, OF_ALLOYS, TURNING, job, open_file, with_payload
from viewers import Plot, browse, parse_page, read_atoms, read_pixels, read_vtk

SQUARE = preset("square", 12, 9)
TRACED = [{"name": "*"}, {"name": "A", "tracer": True}, {"name": "B"}]
MODELS = {
    "image": job(SQUARE, None),
    "labels": with_payload(preset("cubic", 5, 4, 3), None, GRAINS, labels="unique"),
    "tracers": job(preset("honeycomb", 5, 4), None, species=TRACED),
    "heights": JOBS["heights"],
    "molecules": JOBS["molecules"],
}


def changed(settings, snapshots, **run):
    return model_text(settings | {"snapshots": snapshots, "run": settings["run"] | run})


def assert_same_run(kmc, folder, other):
    assert kmc("table", folder).stdout == other.table_text
    assert kmc("summary", folder).stdout == other.summary_text
    frames = xarray.load_dataset(folder / "snapshots.h5", engine="netcdf4")
    assert frames.equals(xarray.load_dataset(other.folder / "snapshots.h5", engine="netcdf4"))
    assert [path.name for path in folder.glob("snapshots*")] == ["snapshots.h5"]


@pytest.mark.quick
@pytest.mark.parametrize("name", MODELS)
def test_a_frame_is_the_end_of_a_shorter_run(kmc, name):
    run = kmc.run(changed(MODELS[name], {"times": [0.55, 0.1, 7.0], "replicas": [1]}))
    frames = open_file(run, "snapshots.h5")
    assert list(frames["time"]) == [0.1, 0.55]
    assert list(run.table["time"]) == [0, 0.4, 0.8, 1]
    last = open_file(kmc.run(changed(MODELS[name], False, time=0.55)), "results.h5")
    names = [name for name in last if "basis" in last[name].dims and "replica" in last[name].dims]
    assert "lattice" in names
    for name in names:
        frame = frames[name].sel(point=0, replica=1, time=0.55)
        assert np.array_equal(frame, last[name][0, 1], equal_nan=True)


def test_points_are_chosen_and_may_differ_in_times(kmc):
    settings = job(SQUARE, None, sweep={"end": [0.2, 0.3, 0.5]})
    run = kmc.run(changed(settings, {"interval": 0.1, "points": [0, 2]}, time="end"))
    frames = open_file(run, "snapshots.h5")
    assert list(frames["end"]) == [0.2, 0.5]
    assert list(frames["replica"]) == [0]
    assert list(frames["lattice_time"].count("frame")[:, 0]) == [3, 6]
    assert list(frames["time"].sel(point=2)) == [0, 0.1, 0.2, 0.3, 0.4, 0.5]
    assert "at time 0.3," in kmc("export", run.folder, "--point", "end=0.5", "--frame", -3).stdout
    for options, message in [
        (("--point", 1, "--frame", 0), "point 1 has no snapshots"),
        (("--replica", 1, "--frame", "all"), "replica 1 has no snapshots"),
        (("--time", 0.13), "The nearest is at 0.1"),
        (("--frame", 3), "from -3 to 2"),
        (("--frame", "2:1"), "names none"),
        (("--frame", 1, "--time", 0.1), "Leave one out"),
    ]:
        assert message in kmc("export", run.folder, *options, status=2).stderr
    plain = kmc.run(changed(settings, False, time="end"))
    assert "snapshots = {" in kmc("export", plain.folder, "--frame", 0, status=2).stderr


def test_frames_are_compressed_and_span_chunks(kmc):
    settings = job(preset("square", 1500, 1001), None, [process("turn", "A -> B", 0.01)])
    settings |= {"initial": [{"species": "A", "fraction": 0.01}], "labels": "unique"}
    text = changed(settings, {"interval": 0.5}, replicas=1)
    run = kmc.run(text, "--method", "thinning", "--threads", 4)
    kmc("restart", run.folder, "--set", "run.time=1.5", "--threads", 1)
    assert (run.folder / "snapshots.h5").stat().st_size < 1e6
    stored = open_file(run, "snapshots.h5").sel(point=0, replica=0)
    assert (stored["labels"].values.reshape(4, -1) == np.arange(1500 * 1001)).all()
    frames = stored["lattice"]
    counts = (frames == 2).sum(("cell_x", "cell_y", "basis"))
    assert list(counts[[0, -1]] / (1500 * 1001)) == list(run.table["coverage.B"][[0, -1]])
    assert ((frames > 0) == (frames[0] > 0)).all()
    with h5py.File(run.folder / "snapshots.h5") as opened:
        chunk = opened["labels"].id.get_chunk_info(0)
    with (run.folder / "snapshots.h5").open("r+b") as raw:
        raw.seek(chunk.byte_offset + chunk.size // 2)
        raw.write(b"rot")
    assert "damaged" in kmc("export", run.folder, "--frame", 0, status=1).stderr


LONG = changed(
    job(preset("square", 24, 20), {"c": OF_ALLOYS["c"]}),
    {"interval": 0.7, "replicas": [0, 2]},
    time=30.0,
    replicas=3,
)


@pytest.mark.parametrize(("method", "ranks"), [("direct", 1), ("relaxation", 1), ("direct", 2)])
def test_kills_lose_and_double_no_frame(kmc, method, ranks):
    whole = kmc.run(LONG, "--method", method)
    folder, chance = kmc.folder / "killed", random.Random(1)
    command = ("run", kmc.model_path(LONG), "--method", method, "--device", "cpu", "--threads", 1)
    for _ in range(4):
        with live_run(folder, *command):
            while kmc("export", folder, "--frame", 0, "--pixels", 16, status=None).returncode:
                pass  # the first checkpoint comes before the first frame
            time.sleep(chance.uniform(0, 0.1))
        kmc("export", folder, "--frame", "all", "-o", "so_far.xyz")
    assert "unfinished" in kmc("summary", folder).stdout
    on_ranks(kmc, ranks)("restart", folder, "--device", "cpu", "--threads", 1)
    assert_same_run(kmc, folder, whole)


def test_frames_survive_an_extension_a_move_and_an_older_checkpoint(kmc, method):
    whole = kmc.run(LONG, "--method", method, settings={"run.time": 6})
    run = kmc.run(LONG, "--method", method, settings={"run.time": 2.1})
    kmc("restart", run.folder, "--set", "run.time=3.3")
    kmc("restart", run.folder / "checkpoint.h5", "-o", "moved", "--set", "run.time=6")
    assert_same_run(kmc, kmc.folder / "moved", whole)
    (run.folder / "checkpoint.h5").write_text("damaged")
    kmc("restart", run.folder, "--set", "run.time=6")
    assert_same_run(kmc, run.folder, whole)


@pytest.mark.parametrize("method", ["direct", "thinning"])
def test_a_run_may_end_before_its_first_snapshot(kmc, method):
    text = changed(MODELS["image"], {"times": [2.0, 3.0]})
    run = kmc.run(text, "--method", method)
    assert "no snapshots" in kmc("export", run.folder, "--frame", 0, status=2).stderr
    kmc("report", run.folder)
    kmc("restart", run.folder, "--set", "run.time=3")
    assert_same_run(kmc, run.folder, kmc.run(text, "--method", method, settings={"run.time": 3}))


def test_snapshots_count_as_output_time(kmc):
    still = job(preset("square", 300, 300), None, [process("turn", "A -> B", 1e-6)], output=None)
    run = kmc.run(changed(still, {"interval": 0.02}, replicas=1), "--method", "direct")
    running, output = re.search(r"speed: .* in (\S+) s.* output (\S+) s", run.stderr).groups()
    assert float(running) < float(output) / 2


@pytest.mark.parametrize("fate", ["missing", "damaged", "another"])
def test_a_restart_says_which_frames_it_lacks(kmc, fate):
    run = kmc.run(LONG, settings={"run.time": 1})
    path = run.folder / "snapshots.h5"
    path.unlink()
    if fate == "damaged":
        path.write_text("damaged")
    if fate == "another":
        other = kmc.run(LONG, settings={"run.time": 1, "run.seed": 5})
        shutil.copy(other.folder / "snapshots.h5", path)
    assert "snapshots.h5" in kmc("export", run.folder, "--frame", 0, status=1).stderr
    kmc("report", run.folder)
    assert "lacks 4 earlier snapshots" in kmc("restart", run.folder, "--set", "run.time=2").stderr
    assert path.with_suffix(".h5.unusable").exists() == (fate != "missing")
    times = open_file(run, "snapshots.h5")["lattice_time"][0, 0]
    assert np.array_equal(times, [np.nan, np.nan, 1.4], equal_nan=True)
    kmc("run", kmc.model_path(changed(MODELS["image"], False)), "-o", run.folder, "--overwrite")
    assert not path.exists()


@pytest.mark.parametrize(
    ("snapshots", "size", "message"),
    [
        ({"interval": 1e-6}, 9, r"1000000 frames, and the limit is 100000"),
        ({"interval": 1e-4}, 4000, r"160 GB before compression, and the limit is 100 GB"),
        ({"replicas": [2]}, 9, r"snapshots\.replicas.*from 0"),
        ({"every": 1.0}, 9, "unknown setting"),
    ],
)
def test_mistakes_are_named(kmc, snapshots, size, message):
    kmc.refuses(changed(job(preset("square", size, size), None), snapshots), f"(?s){message}")


@pytest.mark.parametrize("name", ["image", "labels", "tracers"])
def test_a_series_opens_in_ase_and_vtk(kmc, name):
    run = kmc.run(changed(MODELS[name], {"interval": 0.25}))
    frames = open_file(run, "snapshots.h5").sel(point=0, replica=0)
    for ending in ("xyz", "vtkhdf"):
        answer = kmc("export", run.folder, "--frame", "1:-1", "-o", f"series.{ending}").stdout
        assert "4 lattices from time 0.25 to 1" in answer
    series = read_atoms(kmc.folder / "series.xyz", ":")
    assert [atoms.info["Time"] for atoms in series] == [0.25, 0.5, 0.75, 1]
    for step, atoms in enumerate(series):
        data, vtk_time, arrays = read_vtk(kmc.folder / "series.vtkhdf", step)
        frame = frames.sel(time=vtk_time)
        assert vtk_time == atoms.info["Time"]
        for found in (atoms.arrays["kind_index"], arrays["species"]):
            assert np.array_equal(found, frame["lattice"].values.ravel())
        if name == "labels":
            for found in (atoms.arrays["label"], arrays["label"]):
                assert np.array_equal(found, frame["labels"].values.ravel())
        if name == "tracers":
            moved = frame["displacement_y"].values.ravel()
            assert np.array_equal(arrays["displacement_y"], moved, equal_nan=True)
            assert data.GetPoint(7) == pytest.approx(atoms.positions[7])


def test_each_frame_has_a_picture(kmc):
    run = kmc.run(changed(MODELS["image"], {"interval": 0.5}))
    kmc("export", run.folder, "--frame", "all", "-o", "film.png", "--pixels", 60)
    kmc("export", run.folder, "--time", 0.5, "-o", "middle.png", "--pixels", 60)
    assert "--frame all" in kmc("export", run.folder, "-o", "last.png", "--pixels", 60).stdout
    first, middle, last = map(read_pixels, sorted(kmc.folder.glob("film_0000?.png")))
    assert (middle == read_pixels(kmc.folder / "middle.png")).all()
    assert (last == read_pixels(kmc.folder / "last.png")).all()
    assert (first != middle).any()


def test_the_report_shows_structure_and_lattices_over_time(kmc):
    run = kmc.run(model_text(job(preset("square", 30, 30), OF_ALLOYS, TURNING)))
    kmc("report", run.folder)
    page = parse_page((run.folder / "report.html").read_text())
    distances, values = Plot(page.one("#structure"), "g:").trace("t = 1")
    assert distances == pytest.approx([1, 2**0.5, 2], abs=0.01)
    assert values == pytest.approx([run.table[f"g.{i}"][-1] for i in (1, 2, 3)], abs=0.002)
    sizes, counts = Plot(page.one("#structure"), "The sizes of c:").trace("t = 1")
    assert sizes[:2] == pytest.approx([1, 2], abs=0.1)
    assert counts[:2] == pytest.approx([run.table[f"c.sizes.{i}"][-1] for i in (1, 2)], rel=0.02)
    assert Plot(page.one("#series"), "c.count").trace()[1] == pytest.approx(
        run.table["c.count"], abs=0.1
    )
    shown, pixels = browse(run.folder / "report.html")
    captions = [each.text for each in shown.one("#snapshots").all("figcaption")]
    assert [text.split()[1] for text in captions] == ["0:", "0.4:", "0.8:", "1:"]
    assert len(np.unique(pixels)) > 100


LANDING = """
parameters = { k = 1; };
lattice = { type = "square"; size = [8, 8]; };
species = ["*", "A"];
processes = ({ name = "landing"; reaction = "* -> A"; rate = "k"; });
snapshots = { interval = 0.25; };
run = { time = 0.5; seed = 1; };
"""


def stored_frames(folder):
    with h5py.File(folder / "snapshots.h5") as file:
        return file["lattice_time"][0, 0], file["lattice"][0, 0]


def test_going_back_to_a_saved_checkpoint_keeps_the_frames_beside_it(kmc):
    folder = kmc.run(LANDING).folder
    shutil.copy(folder / "checkpoint.h5", folder / "saved.h5")
    kmc("restart", folder, "--set", "run.time=2")
    kmc("restart", folder / "saved.h5", "--overwrite", "--set", "run.time=1")
    times, lattices = stored_frames(folder)
    assert list(times) == [0, 0.25, 0.5, 0.75, 1]
    assert (lattices == stored_frames(kmc.run(LANDING, settings={"run.time": 1}).folder)[1]).all()


def test_frames_of_another_job_with_the_same_seed_are_not_taken(kmc):
    folder, other = kmc.run(LANDING).folder, kmc.run(LANDING, settings={"k": 9}).folder
    shutil.copy(other / "snapshots.h5", folder)
    assert "of another run" in kmc("restart", folder, "--set", "run.time=1").stderr
    times, _ = stored_frames(folder)
    assert np.isnan(times[:2]).all()
    assert list(times[3:]) == [0.75, 1]


def test_an_override_gives_settings_to_a_switch(kmc):
    model = LANDING.replace("{ interval = 0.25; }", "true")
    times, _ = stored_frames(kmc.run(model, settings={"snapshots.times": "[0.1]"}).folder)
    assert list(times) == [0.1]
