"""Gives C++ formulas what Python functions have: a name, a docstring, a signature and pickling."""

import inspect
import keyword
from collections.abc import Iterable
from typing import Any

from ._core import Formula


def documented(formula: Formula) -> Formula:
    """The formula, ready for help() and for completion in Jupyter."""
    defaults = {a.name: a.default for a in formula.arguments if a.default is not None}
    # A shader may call an argument `lambda`, which a signature allows only by position.
    has_keyword = any(keyword.iskeyword(p.name) for p in formula.parameters)
    kind = (
        inspect.Parameter.POSITIONAL_ONLY
        if has_keyword
        else inspect.Parameter.POSITIONAL_OR_KEYWORD
    )
    vars(formula).update(
        __name__=formula.name,
        __doc__="\n".join([*formula.describe(), "", formula.equation]),
        __signature__=inspect.Signature(
            [
                inspect.Parameter(
                    p.name, kind, default=defaults.get(p.name, inspect.Parameter.empty)
                )
                for p in formula.parameters
            ]
        ),
    )
    return formula


def by_name(module: str, formulas: Iterable[Formula]) -> dict[str, Formula]:
    """Formulas that `module` is about to publish under their own names."""
    named = {formula.name: documented(formula) for formula in formulas}
    for formula in named.values():
        vars(formula)["__module__"] = module
    return named


class Published(dict[str, Formula]):
    def attribute(self, name: str) -> Formula:
        """A module's `__getattr__`, which tells type checkers that its other names are formulas."""
        if name not in self:
            raise AttributeError(f"there is no function or formula called {name!r}")
        return self[name]


def publish(namespace: dict[str, Any], formulas: Iterable[Formula]) -> Published:
    """Adds formulas to a module's globals, unless it defines a function of the same name."""
    named = Published(by_name(namespace["__name__"], formulas))
    namespace.update(named | namespace)
    return named


def reduce(formula: Formula) -> Any:
    """Pickle by name, as Python does with functions, or else as the call that made it."""
    if "_remake" in vars(formula):
        return vars(formula)["_remake"], ()
    if "__module__" not in vars(formula):
        raise TypeError(f"pickle the fit, LUT or material that {formula.name} came from instead")
    return formula.name
