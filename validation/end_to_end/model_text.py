"""Builds models as nested dictionaries, with the settings of a model file, and writes them out."""

from __future__ import annotations

import copy
import json
from typing import Any

Settings = dict[str, Any]


def process(name: str, reaction: str, rate: float | str, **more: object) -> Settings:
    return {"name": name, "reaction": reaction, "rate": rate, **more}


def cluster(species: str, energy: float, **more: object) -> Settings:
    """`species` has a name for each site, with spaces between."""
    return {"species": species.split(), "energy": energy, **more}


def preset(kind: str, *size: int, **more: object) -> Settings:
    return {"type": kind, "size": list(size), **more}


def thermal(temperature: float, law: str) -> Settings:
    return {"units": "reduced", "parameters": {"T": temperature}, "law": law}


def with_rates_scaled(model: Settings, factor: float, count: int | None = None) -> Settings:
    """A copy in which the first `count` processes, or all of them, are faster by `factor`."""
    scaled = copy.deepcopy(model)
    for entry in scaled["processes"][:count]:
        entry["rate"] = f"{factor} * ({entry['rate']})"
    return scaled


def value_text(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + " ".join(f"{key} = {value_text(item)};" for key, item in value.items()) + " }"
    if isinstance(value, list):
        items = ", ".join(map(value_text, value))
        return f"({items})" if any(isinstance(i, (dict, list)) for i in value) else f"[{items}]"
    return json.dumps(value)


def model_text(model: Settings) -> str:
    return "".join(f"{key} = {value_text(value)};\n" for key, value in model.items())
