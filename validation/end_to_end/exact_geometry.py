"""Lists every placement of a pattern in a small box, by brute force from the manual's rules.

It shares no code and no method with the program, so that the two can check each other.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from model_text import Settings
from numpy.typing import NDArray

HEXAGONAL = [[1, 0], [0.5, 0.75**0.5]]
PRESETS: dict[str, tuple[Sequence[Sequence[float]], Sequence[Sequence[float]]]] = {
    "chain": ([[1]], [[0]]),
    "square": ([[1, 0], [0, 1]], [[0, 0]]),
    "triangular": (HEXAGONAL, [[0, 0]]),
    "honeycomb": (HEXAGONAL, [[1 / 3, 1 / 3], [2 / 3, 2 / 3]]),
    "cubic": ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 0]]),
    "bcc": ([[1, 0, 0], [0, 1, 0], [0, 0, 1]], [[0, 0, 0], [0.5, 0.5, 0.5]]),
}
SEARCH_CELLS = 3  # how far to look for neighbours


class Site(NamedTuple):
    """A site of the infinite lattice."""

    cell: tuple[int, ...]
    basis: int

    def moved(self, shift: Sequence[int]) -> Site:
        return Site(tuple(a + b for a, b in zip(self.cell, shift, strict=True)), self.basis)


Pattern = tuple[Site, ...]


class BoxTooSmall(Exception):
    """A pattern lands twice on one site."""


def as_list(value: int | list[int]) -> list[int]:
    return value if isinstance(value, list) else [value]


class Geometry:
    def __init__(self, lattice: Settings) -> None:
        if "type" in lattice:
            vectors, positions = PRESETS[lattice["type"]]
            self.names = list("ab"[: len(positions)])
            self.types = lattice.get("types", ["site"] * len(positions))
        else:
            vectors, positions = lattice["cell"], [site["position"] for site in lattice["sites"]]
            self.names = [site["name"] for site in lattice["sites"]]
            self.types = [site.get("type", site["name"]) for site in lattice["sites"]]
        self.vectors, self.positions = np.array(vectors, float), np.array(positions, float)
        self.size = lattice["size"]
        self.dimensions = len(self.size)
        self.periodic = lattice.get("periodic", [True] * self.dimensions)
        self.cells = list(itertools.product(*map(range, self.size)))
        self.home = [Site((0,) * self.dimensions, basis) for basis in range(len(positions))]
        self.sites = [site.moved(cell) for cell in self.cells for site in self.home]
        span = range(-SEARCH_CELLS, SEARCH_CELLS + 1)
        shifts = itertools.product(span, repeat=self.dimensions)
        self.nearby = [site.moved(shift) for shift in shifts for site in self.home]

    def wrapped(self, site: Site) -> Site:
        axes = zip(site.cell, self.size, self.periodic, strict=True)
        return Site(tuple(at % size if wraps else at for at, size, wraps in axes), site.basis)

    def index(self, site: Site) -> int | None:
        """The site's place in the box, or None past an open edge."""
        inside = self.wrapped(site)
        return self.sites.index(inside) if inside in self.sites else None

    def is_in_cells(self, site: Site, entry: Settings) -> bool:
        for name, ends in entry.get("cells", {}).items():
            axis = "xyz".index(name)
            first, last = (end % self.size[axis] for end in ends)
            if not first <= site.cell[axis] <= last:
                return False
        return True

    def fractional(self, site: Site) -> NDArray:
        return np.asarray(self.positions[site.basis] + site.cell)

    def site_at(self, position: NDArray, kind: str) -> Site | None:
        for basis, offset in enumerate(position - self.positions):
            if self.types[basis] == kind and np.abs(offset - offset.round()).max() < 1e-6:
                return Site(tuple(int(at) for at in offset.round()), basis)
        return None

    def image(self, pattern: Pattern, rotation: NDArray, shift: NDArray) -> Pattern:
        """Shorter than the pattern if a site's image is not a site of the same type."""
        found = (
            self.site_at(self.fractional(site) @ rotation + shift, self.types[site.basis])
            for site in pattern
        )
        return tuple(site for site in found if site)

    @cached_property
    def operations(self) -> list[tuple[NDArray, NDArray]]:
        """Each rotation and shift, in fractional coordinates, that keeps lengths and site types."""
        metric = self.vectors @ self.vectors.T
        entries = list(itertools.product((-1, 0, 1), repeat=self.dimensions**2))
        matrices = np.array(entries).reshape(-1, self.dimensions, self.dimensions)
        stretch = np.abs(matrices @ metric @ matrices.transpose(0, 2, 1) - metric).max(axis=(1, 2))
        candidates = [
            (rotation, target - self.positions[0] @ rotation)
            for rotation in matrices[stretch < 1e-6]
            for target in self.positions
        ]
        home = tuple(self.home)
        return [move for move in candidates if len(self.image(home, *move)) == len(home)]

    def pairs(self, entry: Settings) -> list[Pattern]:
        """Ordered pairs, with the first site in cell 0, that `on`, `shell` and `distance` pick."""
        lengths: dict[Pattern, float] = {}
        for first, second in itertools.product(self.home, self.nearby):
            types = [self.types[first.basis], self.types[second.basis]]
            if first != second and entry.get("on", types) == types:
                step = (self.fractional(second) - self.fractional(first)) @ self.vectors
                lengths[first, second] = round(float(np.linalg.norm(step)), 6)
        if "distance" in entry:
            least, most = entry["distance"]
            return [pair for pair, length in lengths.items() if least <= length <= most]
        shells = sorted(set(lengths.values()))
        wanted = [shells[number - 1] for number in as_list(entry.get("shell", 1))]
        return [pair for pair, length in lengths.items() if length in wanted]

    def neighbours(self, site: Site, count: Settings) -> list[Site]:
        pairs = self.pairs(count)
        return [second.moved(site.cell) for first, second in pairs if first.basis == site.basis]

    def parse_site(self, text: str) -> Site:
        name, cell = re.split(r"[()]", text)[:2]
        return Site(tuple(map(int, cell.split(","))), self.names.index(name) if name else 0)

    def shapes(self, entry: Settings, site_count: int) -> list[Pattern]:
        if "at" in entry:
            written = tuple(map(self.parse_site, entry["at"]))
            if not entry["symmetry"]:
                return [written]
            return [self.image(written, *operation) for operation in self.operations]
        if site_count == 2:
            return self.pairs(entry)
        kinds = entry.get("on", self.types)
        return [(site,) for site in self.home if self.types[site.basis] in kinds]

    def placements(self, entry: Settings, roles: Sequence[Hashable]) -> Iterator[Pattern]:
        """Each distinct placement in the box. A role is what a position needs and does."""
        seen = set()
        for shape, cell in itertools.product(self.shapes(entry, len(roles)), self.cells):
            pattern = translated(shape, shape[0], Site(cell, shape[0].basis))
            indices = [self.index(site) for site in pattern]
            if None in indices or not self.is_in_cells(pattern[0], entry):
                continue
            if len(set(indices)) < len(indices):
                raise BoxTooSmall
            # Compared on the infinite lattice: two bonds may join the same two sites of a box.
            unique = translated(pattern, min(pattern), self.wrapped(min(pattern)))
            identity = frozenset(zip(unique, roles, strict=True))
            if identity not in seen:
                seen.add(identity)
                yield pattern


def translated(pattern: Pattern, source: Site, target: Site) -> Pattern:
    shift = [to - start for start, to in zip(source.cell, target.cell, strict=True)]
    return tuple(site.moved(shift) for site in pattern)
