"""Ready-made models: polynomials and ratios of them."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .targets import Domain

Powers = tuple[int, ...]


def _terms(inputs: int, degree: int) -> list[Powers]:
    return [p for p in itertools.product(range(degree + 1), repeat=inputs) if sum(p) <= degree]


def _horner(coefficients: Mapping[Powers, Any], x: Sequence[Any]) -> Any:
    if not x:
        return coefficients[()]
    total = None
    for power in range(max(p[0] for p in coefficients), -1, -1):
        inner = _horner({p[1:]: c for p, c in coefficients.items() if p[0] == power}, x[1:])
        total = inner if total is None else inner + x[0] * total
    return total


@dataclass(frozen=True)
class Family:
    """A ratio of polynomials of these total degrees in all the inputs, for each output."""

    numerator: int
    denominator: int = 0

    def __post_init__(self) -> None:
        for degree in (self.numerator, self.denominator):
            if not isinstance(degree, int) or not 0 <= degree <= 24:
                raise ValueError(f"the degree is {degree!r}, but must be a whole number to 24")

    def __str__(self) -> str:
        if self.denominator:
            return f"a rational function of degrees {self.numerator} and {self.denominator}"
        return f"a polynomial of degree {self.numerator}"


def polynomial(degree: int) -> Family:
    """A model for `fit`: a polynomial of this total degree."""
    return Family(degree)


def rational(numerator: int, denominator: int) -> Family:
    """A model for `fit`: a ratio of polynomials of these total degrees, with no pole in the domain."""
    return Family(numerator, denominator)


class Expansion:
    """A family over one domain.

    Powers of x are so alike that fitting them directly loses digits. So the fit runs on Chebyshev
    coefficients, and `to_powers` turns those into the ones that the shader uses.
    """

    def __init__(self, family: Family, domain: Domain, outputs: int) -> None:
        self._ranges = list(domain.values())
        # Far from 0, as with wavelengths, float32 needs the input centred, at one op's cost.
        self._centred = [max(abs(a), abs(b)) > 2 * (b - a) for a, b in self._ranges]
        above, below = (_terms(len(domain), d) for d in (family.numerator, family.denominator))
        self._parts = [above, below] if family.denominator else [above]
        self.names = [
            f"{letter}{'' if outputs == 1 else f'{output}_'}{'_'.join(map(str, powers))}"
            for output in range(outputs)
            for letter, terms in zip("ab", self._parts, strict=False)
            for powers in terms
        ]
        self._outputs = outputs
        #: A denominator's first Chebyshev coefficient is 1, and not fitted.
        self.free_count = len(self.names) - outputs * bool(family.denominator)
        if self.free_count > 512:
            raise ValueError(f"{family} has {self.free_count} constants here; the limit is 512")

    def _convert(self, terms: list[Powers], chebyshev: Sequence[Any]) -> list[Any]:
        from numpy.polynomial import Chebyshev, Polynomial

        degree = max(map(sum, terms))
        bases = [
            [
                Chebyshev.basis(n, domain=(-1, 1) if centred else ends)
                .convert(kind=Polynomial)
                .coef
                for n in range(degree + 1)
            ]
            for ends, centred in zip(self._ranges, self._centred, strict=True)
        ]
        return [
            sum(
                c * math.prod(float(b[n][p]) for b, n, p in zip(bases, term, powers, strict=True))
                for term, c in zip(terms, chebyshev, strict=True)
                if all(n >= p for n, p in zip(term, powers, strict=True))
            )
            for powers in terms
        ]

    def to_powers(self, free: Sequence[Any]) -> list[Any]:
        given, powers = iter(free), []
        for _ in range(self._outputs):
            for is_below, terms in enumerate(self._parts):
                chebyshev = [1.0] * is_below + [next(given) for _ in terms[is_below:]]
                powers += self._convert(terms, chebyshev)
        return powers

    def evaluate(self, x: Sequence[Any], powers: Sequence[Any]) -> list[Any]:
        x = [
            value * (2 / (b - a)) - (a + b) / (b - a) if centred else value
            for value, (a, b), centred in zip(x, self._ranges, self._centred, strict=True)
        ]
        given, outputs = iter(powers), []
        for _ in range(self._outputs):
            parts = [_horner({p: next(given) for p in terms}, x) for terms in self._parts]
            outputs.append(parts[0] / parts[1] if len(parts) == 2 else parts[0])
        return outputs
