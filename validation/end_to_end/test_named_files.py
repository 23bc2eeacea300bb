"""Included files, and sweeps over the rows of a CSV file or over the size of the lattice."""

import shutil

import pytest
from model_text import model_text, preset
from test_time import langmuir

pytestmark = pytest.mark.quick

MECHANISM = """include = "base.cfg";
parameters = { k = 1; d = 2; };
processes = ({ name = "on"; reaction = "* -> A"; rate = "k"; },
             { name = "off"; reaction = "A -> *"; rate = 99; });
output = { interval = 0.1; };
"""
BASE = """species = ["*", "A"]; law = "constant";
interactions = ({ species = ["A"]; energy = 1; });
"""
MODEL = """include = ["shared/mechanism.cfg", "shared/../shared/base.cfg"];
parameters = { k = 3; };
lattice = { type = "chain"; size = [50]; };
species = ["B", "A"];
processes = ({ name = "age"; reaction = "A -> B"; rate = 0.5; },
             { name = "off"; reaction = "A -> *"; rate = "d"; });
run = { time = 2; seed = 1; };
output = { times = [1]; };
"""
FLAT = """parameters = { k = 3; d = 2; };
lattice = { type = "chain"; size = [50]; };
species = ["*", "A", "B"]; law = "constant";
interactions = ({ species = ["A"]; energy = 1; });
processes = ({ name = "on"; reaction = "* -> A"; rate = "k"; },
             { name = "off"; reaction = "A -> *"; rate = "d"; },
             { name = "age"; reaction = "A -> B"; rate = 0.5; });
run = { time = 2; seed = 1; };
output = { times = [1]; };
"""


@pytest.fixture
def project(kmc):
    folder = kmc.folder / "project"
    (folder / "shared").mkdir(parents=True)
    (folder / "shared" / "mechanism.cfg").write_text(MECHANISM)
    (folder / "shared" / "base.cfg").write_text(BASE)
    (folder / "model.cfg").write_text(MODEL)
    return folder


def test_included_files_merge_into_the_same_job(kmc, project):
    run = kmc.run(project / "model.cfg")
    assert run.table_text == kmc.run(FLAT).table_text
    assert "finished" in kmc("run", kmc.model_path(FLAT), "-o", run.folder).stderr
    (project / "shared" / "base.cfg").write_text(BASE.replace("1", "2"))
    refusal = kmc("run", project / "model.cfg", "-o", run.folder, status=2).stderr
    assert "interactions[0].energy is 1 there, and 2 here" in refusal


def test_like_files_in_two_folders_each_bring_their_own_includes(kmc):
    for name, rate in (("one", 1), ("two", 2)):
        (kmc.folder / name).mkdir()
        (kmc.folder / name / "all.cfg").write_text('include = "steps.cfg";')
        steps = f'processes = ({{ name = "{name}"; reaction = "* -> B"; rate = {rate}; }});'
        (kmc.folder / name / "steps.cfg").write_text(steps)
    run = kmc.run('include = ["one/all.cfg", "two/all.cfg"];\n' + FLAT)
    assert {"rate.one", "rate.two"} <= set(run.summary)
    kmc("restart", run.folder, "--set", "run.time=3")


@pytest.mark.parametrize("again", ["./shared//../shared/", "link/", "{project}/shared/"])
def test_a_file_with_two_paths_is_read_once(kmc, project, again):
    (project / "link").symlink_to("shared")
    energy = 'interactions = ({ species = ["A"]; energy = 2; });'
    (project / "shared" / "mechanism.cfg").write_text(MECHANISM + energy)
    folder = kmc.run(project / "model.cfg").folder
    twice = MODEL.replace("shared/../shared/base", again.format(project=project) + "mechanism")
    (project / "model.cfg").write_text(twice)
    assert "holds this job" in kmc("run", project / "model.cfg", "-o", folder).stderr


@pytest.mark.parametrize("later", ['["0", "E"]', '[0, "E"]'])
def test_a_later_field_replaces_the_earlier(kmc, later):
    (kmc.folder / "ions.cfg").write_text("""
    units = "reduced"; law = "metropolis"; parameters = { T = 1; E = 100; }; field = ["E", "0"];
    lattice = { type = "square"; size = [8, 8]; };
    species = ("*", { name = "A"; charge = 1; tracer = true; });
    initial = ({ species = "A"; count = 1; });
    processes = ({ name = "hop"; reaction = "A + * -> * + A"; rate = 1; });
    run = { time = 2000; seed = 1; };
    """)
    summary = kmc.run(f'include = "ions.cfg"; field = {later};').summary
    assert summary["velocity.A.x"][0] == pytest.approx(0, abs=0.2)
    assert summary["velocity.A.y"][0] == pytest.approx(1, abs=0.2)


def test_a_restart_needs_no_included_file(kmc, project):
    folder = kmc.run(project / "model.cfg").folder
    shutil.rmtree(project)
    kmc("restart", folder, "--set", "run.time=3")
    assert kmc("table", folder).stdout == kmc.run(FLAT, settings={"run.time": 3}).table_text


@pytest.mark.parametrize(
    ("base", "message"),
    [
        (BASE.replace("energy", "enrgy"), r"shared/base.cfg:2: interactions\[0\].enrgy: unknown"),
        (BASE + "a = ;", r"shared/base.cfg:3: syntax"),
        (BASE + 'include = "../model.cfg";', r"base.cfg:3: include: .*model.cfg includes itself"),
        (BASE + 'include = "gone.cfg";', r"base.cfg:3: include: .*shared/gone.cfg: cannot open"),
    ],
)
def test_faults_cite_the_included_file(kmc, project, base, message):
    (project / "shared" / "base.cfg").write_text(base)
    kmc.refuses(project / "model.cfg", message)


def over_rows(kmc, text, **axes):
    (kmc.folder / "rows.csv").write_bytes(text.encode())
    return model_text(langmuir("k", "d", sites=9, sweep={"file": "rows.csv", **axes}, output={}))


@pytest.mark.parametrize(
    "text",
    [
        "k,d\n0.5,2\n1200,0.25\n",
        '\ufeff"k","d"\r\n"0.5","2"\r\n"1.2E+03","0.25"',
        "k,d\n5d-1,2\n1.2D+03,0.25\n",
        "sep=;\nk;d;\n0,5;2;\n;;\n1200;0,250;\n",
        "# A title\r\r\tk\td\r\t .5 \t+2\r\t1200.0\t0.25\r",
    ],
)
def test_each_row_is_a_point(kmc, text):
    summary = kmc.run(over_rows(kmc, text)).summary
    assert (list(summary["k"]), list(summary["d"])) == ([0.5, 1200], [2, 0.25])
    assert summary["coverage.A"][0] < 0.6 < 0.99 < summary["coverage.A"][1]


def test_rows_make_a_grid_with_the_size_of_the_lattice(kmc):
    model = over_rows(kmc, "k,d\n1,2\n3,4\n", L=[5, 8])
    run = kmc.run(model, settings={"lattice.size": '["L"]'})
    summary = run.summary
    assert list(zip(summary["k"], summary["d"], summary["L"], strict=True)) == [
        (1, 2, 5),
        (1, 2, 8),
        (3, 4, 5),
        (3, 4, 8),
    ]


def test_a_sweep_over_size_gives_each_point_its_own_box(kmc):
    model = langmuir(1, 0, lattice=preset("square", "L", "2 * L"), sweep={"L": [2, 5]}, output={})
    table = kmc.run(model_text(model | {"run": {"events": 1, "seed": 1}})).table
    assert list(table["coverage.A"]) == [0, 1 / 8, 0, 1 / 50]


def test_a_later_files_parameter_leaves_the_rows(kmc):
    (kmc.folder / "swept.cfg").write_text(over_rows(kmc, "k,d\n1,2\n3,4\n"))
    later = 'include = "swept.cfg"; parameters = { k = 5; };'
    pinned = kmc.run(kmc.folder / "swept.cfg", settings={"k": 5})
    assert kmc.run(later).summary_text == pinned.summary_text
    assert list(kmc.run(later + 'sweep = { file = "rows.csv"; };').summary["k"]) == [1, 3]


def test_setting_a_column_to_its_default_makes_another_job(kmc):
    model = kmc.model_path(over_rows(kmc, "k,d\n1,2\n3,4\n") + "parameters = { k = 1; };")
    folder = kmc.run(model).folder
    complaint = kmc("run", model, "-o", folder, "--set", "k=1", status=2).stderr
    assert "is k, d there, and d here" in complaint


def test_the_rows_are_part_of_the_job(kmc):
    model = kmc.model_path(over_rows(kmc, "k,d\n1,2\n"))
    folder = kmc.run(model).folder
    assert list(kmc.run(model, settings={"k": 5}).summary)[:2] == ["d", "coverage.*"]
    over_rows(kmc, "k,d\n1,3\n")
    assert "rows.csv" in kmc("run", model, "-o", folder, status=2).stderr
    (kmc.folder / "rows.csv").unlink()
    kmc("restart", folder, "--set", "run.time=5")
    assert kmc("summary", folder).stdout.splitlines()[1].startswith("1,2,")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k,d\n1,2\n3,\n", r'rows.csv:3: "" under d is not a number'),
        ("k,d\n1,2,5\n", r"rows.csv:2: has a cell with no name"),
        ('k,d\n"1,200",2\n', r"rows.csv:2: .*two ways"),
        ("k;d\n1.200;2,5\n", r"rows.csv:2: .*two ways"),
        ("k;d\n1.200;2\n", r"rows.csv:2: .*two ways"),
        ("k,d\n#DIV/0!,2\n3,4\n", r"rows.csv:2: .*not a number"),
        ("k (1/s),d\n1,2\n", r"rows.csv:1: .*not a parameter's name"),
        ("k,d,e\n1,2,3\n", r'rows.csv:1: .*nothing in the model uses the parameter "e"'),
        ("k,d,k\n1,2,3\n", r"swept twice"),
        ("k,d\n", r"holds no sweep point"),
    ],
)
def test_bad_rows_are_named(kmc, text, message):
    kmc.refuses(over_rows(kmc, text), message)
