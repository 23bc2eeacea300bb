"""Solves the master equation of a model on a few sites, over all of its states."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from exact_geometry import BoxTooSmall, Geometry, Pattern
from model_text import Settings
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import expm_multiply
from scipy.special import expit

BOLTZMANN = {"reduced": 1.0, "physical": 8.617333262e-5}
INSTANT_RATE = 1e12  # a state that is left faster than this takes no time


def evaluate(expression: float | str, variables: Settings) -> NDArray:
    """The tests' own expressions are also valid Python."""
    return np.asarray(eval(str(expression), {"exp": np.exp}, variables))


def law_factor(law: str, change: NDArray, thermal_energy: float) -> NDArray:
    if law == "constant":
        return np.ones_like(change)
    if thermal_energy > 0:
        exponent = change / thermal_energy
    else:
        exponent = np.where(np.abs(change) < 1e-9, 0, np.copysign(np.inf, change))
    return np.asarray(np.exp(-exponent.clip(min=0)) if law == "metropolis" else expit(-exponent))


class MasterEquation:
    """A state's number has a digit for each site, in base `len(species)`."""

    def __init__(self, model: Settings) -> None:
        self.model = model
        self.geometry = Geometry(model["lattice"])
        self.species = model["species"]
        self.parameters = model.get("parameters", {})
        self.site_count = len(self.geometry.sites)
        self.state_count = len(self.species) ** self.site_count
        self.place_values = len(self.species) ** np.arange(self.site_count)
        self.digits = np.arange(self.state_count) // self.place_values[:, None] % len(self.species)
        self.energy = self.total_energy()
        self.generator, self.event_rates = self.assemble()

    def holds(self, index: int | None, choices: str) -> NDArray:
        """For each state, whether the site has one of the species in `choices`, such as "A|B"."""
        if index is None:
            return np.zeros(self.state_count, bool)
        return np.isin(self.digits[index], [self.species.index(s) for s in choices.split("|")])

    def matches(self, pattern: Pattern, needs: Sequence[str]) -> NDArray:
        indices = map(self.geometry.index, pattern)
        return np.asarray(np.all(list(map(self.holds, indices, needs)), axis=0))

    def total_energy(self) -> NDArray:
        energy = np.zeros(self.state_count)
        for entry in self.model.get("interactions", []):
            for pattern in self.geometry.placements(entry, entry["species"]):
                energy += entry["energy"] * self.matches(pattern, entry["species"])
        return energy

    def neighbour_counts(self, entry: Settings, pattern: Pattern) -> Settings:
        counts = {}
        for name, count in entry.get("neighbours", {}).items():
            around = self.geometry.neighbours(pattern[count.get("around", 1) - 1], count)
            indices = [self.geometry.index(site) for site in around if site not in pattern]
            inside = [i for i in [*indices, *map(self.geometry.index, pattern)] if i is not None]
            if len(set(inside)) < len(inside):
                raise BoxTooSmall
            counts[name] = np.sum([self.holds(i, count["species"]) for i in indices], axis=0)
        return counts

    def events(self, entry: Settings) -> Iterator[sparse.csr_matrix]:
        """For each distinct event of a process, its rates as a matrix [to state, from state]."""
        before, after = (side.split(" + ") for side in entry["reaction"].split(" -> "))
        roles = list(zip(before, after, strict=True))
        gas_energies = {gas["name"]: gas["energy"] for gas in self.model.get("gases", [])}
        gas_change = sum(n * gas_energies.get(gas, 0) for gas, n in entry.get("gas", {}).items())
        law = entry.get("law", self.model.get("law", "constant"))
        boltzmann = BOLTZMANN[self.model.get("units", "reduced")]
        for pattern in self.geometry.placements(entry, roles):
            variables = self.parameters | self.neighbour_counts(entry, pattern)
            is_allowed = self.matches(pattern, before) & evaluate(
                entry.get("when", True), variables
            )
            source = np.flatnonzero(is_allowed)
            target = source + sum(
                (self.species.index(new) - self.species.index(old))
                * self.place_values[self.geometry.index(site)]
                for site, (old, new) in zip(pattern, roles, strict=True)
                if old != new
            )
            change = self.energy[target] - self.energy[source] + gas_change
            rate = np.broadcast_to(evaluate(entry["rate"], variables), self.state_count)[source]
            rate = rate * law_factor(law, change, boltzmann * self.parameters.get("T", 0))
            yield sparse.csr_matrix((rate, (target, source)), shape=(self.state_count,) * 2)

    def assemble(self) -> tuple[sparse.csr_matrix, dict[str, NDArray]]:
        """The generator, and each process's events in unit time in each state.

        A jump into a state that takes no time goes straight on to where the cascade ends.
        """
        nothing = sparse.csr_matrix((self.state_count,) * 2)
        jumps = {p["name"]: sum(self.events(p), nothing) for p in self.model["processes"]}
        ones = np.ones(self.state_count)
        total = sum(jumps.values(), nothing)
        escape = ones @ total
        lasts = (escape < INSTANT_RATE).astype(float)
        inverse_escape = (1 - lasts) / np.maximum(escape, INSTANT_RATE)
        arrivals = step = total @ sparse.diags(lasts)
        while (step := total @ sparse.diags(inverse_escape) @ step).count_nonzero():
            arrivals = arrivals + step
        generator = sparse.diags(lasts) @ arrivals - sparse.diags(lasts * escape)
        rates = {name: ones @ matrix for name, matrix in jumps.items()}
        return generator, {
            name: rate * lasts + (rate * inverse_escape) @ arrivals for name, rate in rates.items()
        }

    def sites_of(self, entry: Settings) -> list[int]:
        types = self.geometry.types
        return [
            index
            for index, site in enumerate(self.geometry.sites)
            if entry.get("on") in (None, types[site.basis])
            and self.geometry.is_in_cells(site, entry)
        ]

    def initial_probabilities(self) -> NDArray:
        """Every outcome of `initial` is equally likely. Backgrounds come before random fills."""
        background = np.zeros(self.site_count, int)
        outcomes = [background]
        for entry in self.model.get("initial", []):
            sites, species = self.sites_of(entry), self.species.index(entry["species"])
            if "count" not in entry and "fraction" not in entry:
                background[sites] = species
                continue
            count = entry["count"] if "count" in entry else round(entry["fraction"] * len(sites))
            outcomes = [
                np.where(np.isin(np.arange(self.site_count), chosen), species, old)
                for old in outcomes
                for chosen in itertools.combinations(
                    [site for site in sites if old[site] == background[site]], count
                )
            ]
        states = np.array(outcomes) @ self.place_values
        return np.bincount(states, minlength=self.state_count) / len(outcomes)

    def state_quantities(self) -> dict[str, NDArray]:
        """The coverages and the energy in each state, under the names of their columns."""
        quantities = {"energy": self.energy / self.site_count} if self.energy.any() else {}
        kinds = set(self.geometry.types)
        for code, name in enumerate(self.species):
            quantities[f"coverage.{name}"] = (self.digits == code).mean(axis=0)
            for kind in kinds if len(kinds) > 1 else ():
                digits = self.digits[self.sites_of({"on": kind})]
                quantities[f"coverage.{name}.{kind}"] = (digits == code).mean(axis=0)
        return quantities

    def evolve(self, times: Sequence[float]) -> tuple[NDArray, NDArray]:
        """The probabilities [time, state], and their integrals over time from 0."""
        identity = sparse.identity(self.state_count)
        with_integral = sparse.bmat([[self.generator, None], [identity, 0 * identity]], "csr")
        rows = [np.concatenate([self.initial_probabilities(), np.zeros(self.state_count)])]
        for step in np.diff([0, *times]):
            rows.append(expm_multiply(with_integral * step, rows[-1]))
        probabilities, integrals = np.hsplit(np.array(rows[1:]), 2)
        return probabilities, integrals
