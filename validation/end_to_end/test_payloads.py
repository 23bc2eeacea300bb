"""What labels, heights and tracers share: exact restart, and the refusal of misuse."""

import pytest
from model_text import cluster, model_text, preset, process, thermal
from program import CONFIGS
from test_restart import ONE_SLICE, measured

TRACED = '({name="A"; tracer=true;}, "V")'
RESTARTS = {
    "labels": ("potts.cfg", {"lattice.size": "[6,6,6]", "T": 2.0, "run.time": 3}),
    "heights": ("film_heights.cfg", {"lattice.size": "[12,12]", "run.time": 3}),
    "tracers": ("vacancy.cfg", {"lattice.size": "[12,12,12]", "species": TRACED}),
}


@pytest.mark.parametrize("kind", RESTARTS)
def test_restart_is_exact(kmc, device, kind):
    name, settings = RESTARTS[kind]
    folder = kmc.run(CONFIGS / name, *ONE_SLICE, settings=settings, status=75).folder
    kmc("restart", folder, "--device", "cpu", *ONE_SLICE, status=75)
    kmc("restart", folder, "--device", device)
    assert measured(kmc, folder) == measured(kmc, kmc.run(CONFIGS / name, settings=settings).folder)


LABELS, HEIGHTS = {"labels": "unique"}, {"heights": 0}
TRACERS = {"species": [{"name": name, "tracer": name != "*"} for name in "AB*"]}
PAIR = {"reaction": "A + A -> A + A"}
TAKE = PAIR | {"label_from": [2, 2]}
TRIPLE = {"at": ["(0,0)", "(1,0)", "(2,0)"], "symmetry": False}


def counting(**count):
    return {"neighbours": {"n": count}, "rate": "1 + n"}


# The model's own settings, those of its process, the setting at fault, and a part of the message.
MISUSES = [
    (LABELS | HEIGHTS, {}, "heights", "only one of labels, heights and tracers"),
    (LABELS | TRACERS, {}, "tracer", "only one of labels, heights and tracers"),
    (LABELS, {"height_change": 1}, "height_change", "the model has labels"),
    ({}, TAKE, "label_from", 'add labels = "unique"'),
    ({}, {"tracer_from": 1}, "tracer_from", "add tracer = true"),
    ({"labels": -1}, {}, "labels", "from 0 to 4294967295"),
    ({"labels": [1, 9]}, {}, "labels", "{ from = 1; to = 10; }"),
    ({"labels": {"from": 2, "to": 1}}, {}, "labels.to", "lower end first"),
    ({"heights": "x / 2"}, {}, "heights", "is 0.5 at (1, 0)"),
    ({"heights": "z"}, {}, "heights", "position.z"),
    ({"heights": "x + y", "parameters": {"y": 1}}, {}, "heights", "rename the parameter"),
    (LABELS | {"lattice": preset("square", 70000, 70000)}, {}, "labels", "2^32"),
    (LABELS, PAIR | {"label_from": 2}, "label_from", "each of the 2 positions"),
    (LABELS, PAIR | {"label_from": [3, 2]}, "label_from", "from 1 to 2"),
    (LABELS, PAIR | {"label_from": [1, 1]}, "label_from", "turn the pair round"),
    (LABELS, {"label_from": "fresh"}, "label_from", 'or "new"'),
    (LABELS, {"once_per": "label"}, "once_per", "applies only to a pair"),
    (LABELS, {"label": "like"}, "label", "move it into a count"),
    (LABELS, TAKE | {"label": "like"}, "label", "changes nothing"),
    (LABELS, TAKE | {"reaction": "A + A <-> A + A"}, "reaction", "cannot bring it back"),
    (LABELS, TAKE | counting(species="A", around=2), "neighbours", 'once_per = "neighbour"'),
    (LABELS, TAKE | counting(species="A") | {"shell": [1, 2]}, "neighbours", "count differs"),
    (LABELS, counting(label="like"), "neighbours.n", "`species` is missing"),
    (LABELS, counting(species="A", relative_to=1), "relative_to", "applies only with"),
    (LABELS, PAIR | counting(label="like", around=[1, 2]), "neighbours.n", "add `relative_to`"),
    (LABELS, PAIR | counting(label="like", position=1), "position", "other than 1"),
    (LABELS, PAIR | counting(label="like", position=2, shell=2), "shell", "cannot go with"),
    (LABELS | {"interactions": [cluster("A A", 1, label="unlike")]}, TAKE, "processes", "`law`"),
    (HEIGHTS, {"height_change": 0.5}, "height_change", "whole number"),
    (HEIGHTS, PAIR | {"relative_height": [1, 0]}, "relative_height", "least difference first"),
    (HEIGHTS, PAIR | {"relative_height": ">= 0"}, "relative_height", "count twice"),
    (TRACERS, PAIR, "reaction", "add `tracer_from`"),
    (TRACERS, {"reaction": "A -> B"}, "reaction", "add `tracer_from`"),
    (TRACERS, TRIPLE | {"reaction": "A + A + * -> * + A + A"}, "reaction", "add `tracer_from`"),
    (TRACERS, PAIR | {"tracer_from": [1, 1]}, "tracer_from", "cannot end on two sites"),
    (TRACERS, {"reaction": "* -> A", "tracer_from": 1}, "tracer_from", 'or "new"'),
    (TRACERS, {"reaction": "A -> *", "tracer_from": 1}, "tracer_from", 'write "none"'),
    (TRACERS, {"reaction": "A|B -> A|B", "tracer_from": "new"}, "tracer_from", "is a condition"),
]


def model(settings, step):
    return model_text(
        {
            "lattice": preset("square", 8, 8),
            "species": ["A", "B", "*"],
            "processes": [process("step", "A -> A", 1.0) | step],
            "run": {"time": 1, "seed": 1},
        }
        | settings
    )


@pytest.mark.quick
@pytest.mark.parametrize(("settings", "step", "setting", "remedy"), MISUSES)
def test_misuse_is_refused(kmc, settings, step, setting, remedy):
    message = kmc.run(model(settings, step), status=2).stderr
    assert ".cfg:" in message
    assert setting in message
    assert remedy in message


def test_a_rate_need_not_be_valid_for_counts_that_cannot_occur(kmc):
    counts = {name: {"label": name} for name in ("like", "unlike")}
    step = {"neighbours": counts, "rate": "1 / (like + unlike)"}
    settings = LABELS | {"species": ["A"]} | thermal(1.0, "constant")
    assert "0.25" in kmc("check", kmc.model_path(model(settings, step))).stdout
