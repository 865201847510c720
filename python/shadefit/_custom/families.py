"""Ready-made models: polynomials and ratios of them."""

from dataclasses import dataclass

from .._core import custom


@dataclass(frozen=True)
class Family:
    """A ratio of polynomials of these total degrees in all the inputs, for each output."""

    numerator: int
    denominator: int = 0

    def __post_init__(self) -> None:
        for degree in (self.numerator, self.denominator):
            if not isinstance(degree, int) or abs(degree) >= 2**31:
                raise ValueError(f"the degree is {degree!r}, but must be a small whole number")
        str(self)

    @property
    def core(self) -> custom.Rational:
        return custom.Rational(self.numerator, self.denominator)

    def __str__(self) -> str:
        return self.core.text()


def polynomial(degree: int) -> Family:
    """A model for `fit`: a polynomial of this total degree."""
    return Family(degree)


def rational(numerator: int, denominator: int) -> Family:
    """A model for `fit`: a ratio of polynomials of these total degrees, with no pole in the domain."""
    return Family(numerator, denominator)
