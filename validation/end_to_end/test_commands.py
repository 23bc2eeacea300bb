"""The command line: each command, what it prints where, and its exit status."""

import os
import pty
import re
import resource
import subprocess
from contextlib import suppress

import pytest
from live_run import live_run, snapshot
from program import CONFIGS, PROGRAM, TIMEOUT_SECONDS

MODEL = """
parameters = { k = 2; };
lattice = { type = "square"; size = [8, 8]; };
species = ["*", "A"];
processes = (
  { name = "adsorption"; reaction = "* -> A"; rate = "k"; },
  { name = "pair_desorption"; reaction = "A + A -> * + *"; rate = 1; },
  { name = "hop"; reaction = "A + * -> * + A"; rate = 0.5; }
);
run = { time = 10; replicas = 4; seed = 1; };
output = { interval = 1; average_from = 2; };
"""
COMMANDS = ["run", "restart", "check", "table", "summary"]
ENDLESS = ("--set", "run.time=1e12", "--set", "output.interval=1e11")
SPEED = re.compile(
    r"^speed: (\d+) events in \d+\.\d{3} s, \d\.\d{3}e\+\d\d events/s on (cpu|gpu) \((.+)\); "
    r"set-up \d+\.\d{3} s, output \d+\.\d{3} s, peak memory \d+ MB$",
    re.MULTILINE,
)


@pytest.fixture
def model(kmc):
    path = kmc.folder / "my model.cfg"
    path.write_text(MODEL)
    return path


@pytest.fixture
def finished(kmc, model):
    kmc("run", model)
    return kmc.folder / "my model.out"


def launch(kmc, *arguments, **settings):
    """Runs kmc with streams, limits or an environment of the test's choice."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = [str(word) for word in (PROGRAM, *arguments)]
    return subprocess.run(
        command, cwd=kmc.folder, text=True, timeout=TIMEOUT_SECONDS, **streams | settings
    )


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


def test_version_and_help(kmc):
    assert re.fullmatch(r"kmc \d+\.\d+\.\d+\n", kmc("--version").stdout)
    overview = kmc("--help").stdout
    assert kmc(status=2).stderr == overview
    for command in COMMANDS:
        assert f"\n  {command} " in overview
        page = kmc(command, "--help").stdout
        assert page.startswith(f"Usage: kmc {command} ")
        assert ("--max-walltime" in page) == (command in ("run", "restart"))
        assert kmc("help", command).stdout == page


def test_the_manual_covers_every_option(kmc):
    manual = (CONFIGS.parent / "docs" / "commands.md").read_text()
    options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", kmc("run", "--help").stdout, re.MULTILINE)
    assert len(options) > 8
    assert [option for option in options if option not in manual] == []


@pytest.mark.quick
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("sumary", 'did you mean "summary"'),
        ("--verison", 'did you mean "--version"'),
        ("table x --zzz", "the choices are --quiet, --help\n"),
        ("run", "MODEL.cfg"),
        ("run absent.cfg", "absent.cfg"),
        ("run MODEL other.cfg", "other.cfg"),
        ("run MODEL --thraeds 2", 'did you mean "--threads"'),
        ("run MODEL --overwrit", 'did you mean "--overwrite"'),
        ("run MODEL -x", "-x"),
        ("run MODEL -o", "needs a value"),
        ("run MODEL -o --quiet", "needs a value"),
        ("run MODEL --threads", "needs a value"),
        ("run MODEL --quiet=yes", "takes no value"),
        ("run MODEL --threads 0", "--threads"),
        ("run MODEL --threads 1.5", "--threads"),
        ("run MODEL --device gup", 'did you mean "gpu"'),
        ("run MODEL --method dirct", 'did you mean "direct"'),
        ("run MODEL --max-walltime 1:30", "HH:MM:SS"),
        ("run MODEL --max-walltime -5", "--max-walltime"),
        ("run MODEL --checkpoint-every nan", "--checkpoint-every"),
        ("run MODEL --launch-time 51", "at most 50"),
        ("run MODEL --launch-time 0", "--launch-time"),
        ("run MODEL --set run.tiem=5", '"time"'),
        ("run MODEL --set run.time", "run.time"),
        ("run MODEL -o MODEL", "not a folder"),
        ("check MODEL --overwrite", "does not take"),
        ("restart absent.out", "absent.out"),
        ("restart .", "no checkpoint"),
        ("table absent.out", "absent.out"),
        ("table MODEL", "is a model"),
        ("restart MODEL", "is a model"),
        ("summary .", "no results"),
    ],
)
def test_bad_usage(kmc, model, words, message):
    done = kmc(*(model if word == "MODEL" else word for word in words.split()), status=2)
    assert message in done.stderr
    assert done.stdout == ""
    assert list(kmc.folder.iterdir()) == [model]


@pytest.mark.parametrize("time", ["900", "900s", "15m", "0.25h", "1d", "00:15:00"])
def test_ways_to_write_a_time(kmc, model, time):
    assert "stopped" not in kmc("run", model, f"--max-walltime={time}").stderr


@pytest.mark.quick
def test_a_run_prints_its_answer_and_its_speed(kmc, device):
    run = kmc.run(MODEL, "--threads", 2, device=device)
    assert "coverage.A" in run.stdout
    assert re.search(r"^hop +4 +0.5$", run.stderr, re.MULTILINE)
    assert "\r" not in run.stderr
    events, used, detail = SPEED.search(run.stderr).groups()
    assert int(events) == round(run.table["events"][-1] * 64 * 4)
    assert used == device
    launches = re.search(r"^launches: \d+, longest \d+\.\d\d ms$", run.stderr, re.MULTILINE)
    assert launches if device == "gpu" else (detail, launches) == ("2 threads", None)
    assert list(run.table["time"]) == list(range(11))
    assert len(run.summary["status"]) == 1


def test_quiet_keeps_only_the_answer(kmc):
    quiet = kmc.run(MODEL, "--quiet")
    assert (quiet.stdout, quiet.stderr) == (kmc.run(MODEL).stdout, "")


def test_the_default_threads_follow_the_environment(kmc, model):
    def threads(**settings):
        done = launch(kmc, "run", model, "--overwrite", "--device", "cpu", **settings)
        return SPEED.search(done.stderr).group(3)

    plain = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    one_core = {min(os.sched_getaffinity(0))}
    assert threads(env=plain | {"OMP_NUM_THREADS": "3"}) == "3 threads"
    assert threads(env=plain, preexec_fn=lambda: os.sched_setaffinity(0, one_core)) == "1 thread"


def test_without_a_gpu(kmc, model):
    hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    done = launch(kmc, "run", model, "--device", "gpu", env=hidden)
    assert done.returncode == 1
    assert "no usable GPU" in done.stderr
    assert list(kmc.folder.iterdir()) == [model]
    many = ("--set", "run.replicas=4096", "--max-walltime", 0)
    done = launch(kmc, "run", model, *ENDLESS, *many, env=hidden)
    assert done.returncode == 75
    assert done.stderr.count("GPU") == 1
    assert SPEED.search(done.stderr).group(2) == "cpu"


@pytest.mark.gpu
def test_auto_takes_the_faster_device(kmc, model):
    assert "device: cpu" in kmc("check", model).stdout
    assert "device: gpu" in kmc("check", model, *ENDLESS, "--set", "run.replicas=4096").stdout


def test_a_drawn_seed_repeats_the_run(kmc):
    unseeded = MODEL.replace("seed = 1;", "")
    first, second = kmc.run(unseeded), kmc.run(unseeded)
    assert first.table_text != second.table_text
    seed = int(re.search(r"^seed: (\d+)", first.stderr, re.MULTILINE).group(1))
    assert seed < 2**53
    seeded = kmc.model_path(MODEL.replace("seed = 1;", f"seed = {seed};"))
    assert kmc.run(seeded).table_text == first.table_text
    assert "finished" in kmc("run", seeded, "-o", first.folder).stderr
    assert "run.seed" in kmc("run", seeded, "-o", second.folder, status=2).stderr


def test_the_same_job_prints_its_answer_again(kmc, model, finished):
    before = snapshot(finished)
    model.write_text("# retyped\n" + MODEL.replace("time = 10", "time = 5").replace("2;", "2.0;"))
    done = kmc("run", model, "--set", "run.time=1e1")
    assert done.stdout == kmc.run(MODEL).stdout
    assert "speed:" not in done.stderr
    assert snapshot(finished) == before


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "parameters.k=3"], "parameters.k is 2 there, and 3 here"),
        (["--set", "run.seed=2"], "run.seed is 1 there, and 2 here"),
        (["--set", "run.time=20"], "kmc restart"),
        (["--set", "lattice.constant=2"], "lattice.constant is not set there"),
        (["--set", "snapshots={}"], "snapshots is not set there, and {} here"),
        (["--set", "acceleration={}"], "acceleration is not set there, and {} here"),
        (["--method", "direct"], "--method is auto there"),
    ],
)
def test_another_job_is_refused(kmc, model, finished, options, message):
    before = snapshot(finished)
    complaint = kmc("run", model, *options, status=2).stderr
    assert message in complaint
    assert "--overwrite" in complaint
    assert snapshot(finished) == before


def test_an_empty_group_counts_only_if_it_asks_for_something(kmc, model, finished):
    idle = [f"--set={name}={{}}" for name in ("sweep", "observe", "structure", "analysis")]
    assert "holds this job" in kmc("run", model, *idle).stderr
    complaint = kmc("restart", finished, "--set", "snapshots={}", status=2).stderr
    assert "snapshots is not set in the checkpoint" in complaint


def test_another_order_of_a_sweep_is_named_as_such(kmc, model):
    first, second = "k = [1, 2];", "L = [4, 5];"
    settings = {"lattice.size": '["L", "L"]', "sweep": f"{{ {first} {second} }}"}
    folder = kmc.run(model, settings=settings).folder
    swapped = ("--set", 'lattice.size=["L", "L"]', "--set", f"sweep={{ {second} {first} }}")
    complaint = kmc("run", model, "-o", folder, *swapped, status=2).stderr
    assert "names in sweep is k, L there, and L, k here" in complaint


def test_overwrite_removes_only_the_old_run(kmc, model, finished):
    kmc("restart", finished, "--set", "run.time=20")
    (finished / "notes.h5").write_text("mine")
    done = kmc("run", model, "--set", "parameters.k=3", "--overwrite")
    assert done.stdout == kmc.run(MODEL, settings={"parameters.k": 3}).stdout
    assert {path.name for path in finished.glob("*.h5")} == {
        "checkpoint.h5",
        "notes.h5",
        "results.h5",
    }


def test_results_without_a_checkpoint_are_kept(kmc, model, finished):
    (finished / "checkpoint.h5").unlink()
    before = snapshot(finished)
    assert kmc("run", model).stdout == kmc.run(MODEL).stdout
    assert "--overwrite" in kmc("run", model, "--set", "parameters.k=3", status=2).stderr
    assert snapshot(finished) == before


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("parameters.k=-1", "negative"),
        ("lattice.size=[1,1]", "lattice.size"),
        ("lattice.size=[3000000,3000000]", "memory"),
        ('observe={ m = "coverage.B"; }', "coverage.B"),
    ],
)
def test_a_refused_model_touches_nothing(kmc, model, finished, setting, message):
    before = snapshot(finished)
    complaint = kmc("check", model, "--set", setting, status=2).stderr
    assert message in complaint
    assert kmc("run", model, "--set", setting, "--overwrite", status=2).stderr == complaint
    assert snapshot(finished) == before
    kmc("run", model, "--set", setting, "-o", "new", status=2)
    assert not (kmc.folder / "new").exists()


def test_a_memory_limit_is_respected(kmc, model):
    capped = {"preexec_fn": limit(resource.RLIMIT_AS, 10**9)}
    if "Sanitizer" in launch(kmc, "--version", **capped).stderr:
        pytest.skip("AddressSanitizer cannot start under a memory limit")
    done = launch(kmc, "run", model, "--set", "lattice.size=[20000,20000]", **capped)
    assert done.returncode == 2
    assert "`ulimit -v` allows 1 GB" in done.stderr
    assert list(kmc.folder.iterdir()) == [model]


def test_two_runs_cannot_share_a_folder(kmc, model):
    folder = kmc.folder / "deep" / "out"
    with live_run(folder, "run", model, *ENDLESS, "--device", "cpu"):
        assert "in use" in kmc("run", model, "-o", folder, "--overwrite", status=1).stderr
        assert "in use" in kmc("restart", folder, status=1).stderr
        assert "unfinished" in kmc("summary", folder).stdout


def test_a_full_disk_keeps_the_last_checkpoint(kmc, model, finished):
    full = {"preexec_fn": limit(resource.RLIMIT_FSIZE, 1000)}
    before = snapshot(finished)
    done = launch(kmc, "restart", finished, "--set", "run.time=20", **full)
    assert done.returncode == 1
    assert f"last good checkpoint is {finished}/checkpoint.h5" in done.stderr
    assert snapshot(finished) == before
    done = launch(kmc, "run", model, "-o", "new", **full)
    assert done.returncode == 1
    assert "no checkpoint" in done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_standard_output_is_a_failure(kmc, model, finished, command):
    with open("/dev/full", "w") as full:
        done = launch(kmc, command, model if command in ("run", "check") else finished, stdout=full)
    assert done.returncode == 1
    assert "standard output" in done.stderr


def test_closed_pipes_fail_a_run_only_after_its_checkpoint(kmc, model):
    reader, writer = os.pipe()
    os.close(reader)
    done = launch(kmc, "run", model, "-o", "out", stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == 1
    assert kmc("table", "out").stdout == kmc.run(MODEL).table_text


def test_damaged_results_are_an_error_with_a_remedy(kmc, finished):
    (finished / "results.h5").write_bytes(b"not HDF5")
    for command in ("table", "summary"):
        done = kmc(command, finished, status=1)
        assert "kmc restart" in done.stderr
        assert done.stdout == ""


def test_a_terminal_shows_a_bar(kmc, model):
    screen, terminal = pty.openpty()
    command = [PROGRAM, "run", model, *ENDLESS, "--device", "cpu"]
    bar = rb"\r\[[#-]+\] +\d+%  time \S+  \S+ events/s  .+? left"
    shown = b""
    with subprocess.Popen(command, cwd=kmc.folder, stderr=terminal) as process:
        os.close(terminal)
        try:
            while not re.search(bar, shown) and b"progress:" not in shown:
                shown += os.read(screen, 4096)
        finally:
            process.terminate()
        with suppress(OSError):  # how a terminal reports that the program has left
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 75
    assert re.search(bar + rb" *\r +\rspeed: ", shown)


@pytest.mark.quick
def test_check_explains_the_model(kmc, model):
    text = kmc("check", model, "--set", "sweep.k=[0.5,8]", "--device", "cpu").stdout
    for line in [
        r"lattice: 8 x 8 cells, 64 sites; edges periodic, periodic",
        r"symmetry: 4mm, 8 operations",
        r"  shell 2: distance 1.41421 +4 neighbours",
        r"  shell 4: distance 2.23607 +8 neighbours",
        r"adsorption +1 +0.5 to 8",
        r"pair_desorption +2 +1",
        r"hop +4 +0.5",
        r"memory: about \S+ MB",
        r"method: direct.*",
        r"device: cpu.*",
    ]:
        assert re.search(f"^{line}$", text, re.MULTILINE), line
    assert list(kmc.folder.iterdir()) == [model]


def test_check_lists_the_sites_of_a_preset(kmc, model):
    text = kmc("check", model, "--set", 'lattice.type="honeycomb"').stdout
    assert re.search(r"^  b +type \S+ +\(0.666667, 0.666667\)$", text, re.MULTILINE)
