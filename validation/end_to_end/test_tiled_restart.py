"""Under each tiled method, and where `auto` changes method, a run has one trajectory."""

import signal
from dataclasses import dataclass

import pytest
from known_answers import ising
from live_run import live_run
from model_text import model_text, preset, process
from program import TIMEOUT_SECONDS, Kmc, parse_csv
from small_models import CO_OXIDATION, model
from test_restart import ONE_SLICE, measured

END = 64.0
# So many rows take so many windows that a run can be stopped between them.
TIMING = {"run": {"time": END, "replicas": 2, "seed": 5}, "output": {"interval": END / 2048}}
SURFACE = model(
    preset("square", 67, 21, periodic=[True, False]),
    "* A B",
    [entry | {"rate": entry["rate"] / 20} for entry in CO_OXIDATION],
)
TRACERS = model(
    preset("cubic", 17, 9, 8),
    "",
    [process("exchange", "V + A -> A + V", 0.05)],
    initial=[{"species": "V", "fraction": 0.1}],
) | {"species": [{"name": "A", "tracer": True}, {"name": "V"}]}
# Most spins can flip at first. Then the fewer kind vanishes, and little moves until it is heated.
QUENCH = ising(preset("square", 192, 192), 0.6, "metropolis") | {
    "initial": [{"species": "down", "fraction": 0.4}],
    "stages": [{"name": "cold", "time": END - 0.5}, {"name": "hot", "set": {"T": 20}}],
}
JOBS = {
    "thinning": (SURFACE, "thinning"),
    "relaxation": (SURFACE, "relaxation"),
    "thinning_tracers": (TRACERS, "thinning"),
    "relaxation_tracers": (TRACERS, "relaxation"),
    "auto": (QUENCH, "auto"),
}
each_method = pytest.mark.parametrize("job", ["thinning", "relaxation", "auto"], indirect=True)


@dataclass
class Job:
    text: str
    options: tuple[str, ...]
    unbroken: dict
    methods: list[str]


@pytest.fixture(scope="module")
def unbroken_jobs():
    return {}


@pytest.fixture
def job(request, tmp_path_factory, unbroken_jobs):
    if request.param not in unbroken_jobs:
        settings, method = JOBS[request.param]
        text, options = model_text(settings | TIMING), ("--method", method, "--threads", "1")
        kmc = Kmc(tmp_path_factory.mktemp("unbroken"))
        run = kmc.run(text, *options)
        unbroken_jobs[request.param] = Job(text, options, measured(kmc, run.folder), run.methods)
    return unbroken_jobs[request.param]


@pytest.mark.parametrize("job", ["auto"], indirect=True)
def test_auto_changes_method_in_a_quench(kmc, job):
    assert kmc.run(job.text, *job.options, settings={"run.time": 0.1}).methods == ["thinning"]
    assert len(job.methods) > 1


@each_method
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_a_signal_loses_nothing(kmc, device, job, name):
    folder = kmc.folder / "out"
    command = ("run", kmc.model_path(job.text), *job.options, "--device", device)
    with live_run(folder, *command, wait_for="checkpoint.previous.h5") as process:
        process.send_signal(getattr(signal, name))
        process.communicate(timeout=TIMEOUT_SECONDS)
    assert process.returncode == (75 if name == "SIGTERM" else -signal.SIGKILL)
    assert list(parse_csv(kmc("summary", folder).stdout)["status"]) == ["unfinished"]
    assert "resuming" in kmc(*command, "-o", folder).stderr
    assert measured(kmc, folder) == job.unbroken


@pytest.mark.parametrize("job", JOBS, indirect=True)
def test_stops_and_extensions_change_nothing(kmc, device, job):
    """The ends fall inside epochs, on a power of two and on the end of a stage."""
    first = kmc.run(job.text, *job.options, settings={"run.time": 0.3}, device=device)
    for end in (2, 9.7, END - 0.5, END):
        extend = ("restart", first.folder, "--set", f"run.time={end}")
        kmc(*extend, "--device", "cpu", *ONE_SLICE, status=None)
        kmc(*extend, "--device", device, "--threads", 1, "--max-walltime", 60)
    assert measured(kmc, first.folder) == job.unbroken


@each_method
def test_threads_and_launch_time_change_nothing(kmc, device, job):
    run = kmc.run(job.text, *job.options, "--threads", 3, "--launch-time", 0.01, device=device)
    assert measured(kmc, run.folder) == job.unbroken


@each_method
def test_sampling_less_often_keeps_the_trajectory(kmc, device, job):
    sparse = kmc.run(job.text, *job.options, settings={"output.interval": END / 4}, device=device)
    assert set(sparse.table_text.splitlines()) < set(job.unbroken["table"].splitlines())
    assert sparse.summary_text == job.unbroken["summary"]


def assert_extends(kmc, settings, first_end, end):
    text = model_text(settings | {"run": {"time": end, "replicas": 2, "seed": 1}})
    folder = kmc.run(text, settings={"run.time": first_end}).folder
    kmc("restart", folder, "--set", f"run.time={end}", "--device", "cpu", "--threads", 1)
    assert measured(kmc, folder) == measured(kmc, kmc.run(text).folder)


@pytest.mark.quick
@pytest.mark.parametrize("first_end", [4, 512, 900])
def test_an_absorbed_run_extends(tiled, first_end):
    dimers = model(preset("square", 67, 21), "* A", [process("land", "* + * -> A + A", 1.0)])
    assert_extends(tiled, dimers, first_end, 1000)


def test_auto_extends_from_the_end_of_a_stage_of_the_direct_method(tmp_path):
    rare = model(
        preset("square", 128, 128),
        "* A",
        [process("on", "* -> A", 1e-4), process("off", "A -> *", 100)],
        stages=[{"name": "first", "time": 3}, {"name": "second"}],
    )
    assert_extends(Kmc(tmp_path, "--threads", 1), rare, 3, 8)
