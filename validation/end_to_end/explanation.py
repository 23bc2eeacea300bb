"""Reads what `kmc check` says of a process's events and of detailed balance."""

from __future__ import annotations

import math
from typing import NamedTuple

from model_text import Settings, model_text
from program import Kmc

BRIEF_RUN = {"run": {"time": 1.0, "seed": 1}}


class Event(NamedTuple):
    events: float
    before: float
    after: float
    change: float
    barrier: float
    prefactor: float
    rate: float


class Explanation(NamedTuple):
    bare: list[Event]
    initial: list[Event]


def check(kmc: Kmc, model: Settings, *options: str) -> str:
    return kmc("check", kmc.model_path(model_text(BRIEF_RUN | model)), *options).stdout


def refusal(kmc: Kmc, model: Settings) -> str:
    return kmc("check", kmc.model_path(model_text(BRIEF_RUN | model)), status=2).stderr


def balance(kmc: Kmc, model: Settings) -> str:
    return check(kmc, model).split("detailed balance: ")[1].split("\n\n")[0]


def parse_events(text: str) -> list[Event]:
    rows = [line.split()[:-1] for line in text.splitlines() if line.endswith(")")]
    return [Event(*(math.nan if word == "-" else float(word) for word in row)) for row in rows]


def explain(kmc: Kmc, model: Settings, name: str) -> Explanation:
    tables = check(kmc, model, "--process", name).split("on an empty lattice:")[1]
    bare, initial = tables.split("detailed balance:")[0].split("in the initial state:")
    return Explanation(parse_events(bare), parse_events(initial))
