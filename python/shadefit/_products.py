"""What a topic hands to the bake."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from . import _core
from ._fit import Fit
from ._lut import Lut


@dataclass(frozen=True)
class Header:
    """One shader header, and what goes with it."""

    name: str
    summary: str
    #: The functions to emit. Each LUT's lookup is added to them.
    formulas: Sequence[_core.Formula]
    #: For the report, the manifest and the constants-only header.
    fits: Sequence[Fit] = ()
    #: By the name of a fit: the published form that it is compared with.
    rivals: Mapping[str, Fit] = field(default_factory=dict)
    luts: Sequence[Lut] = ()
    #: For the constants-only header, beside the fits' own.
    constants: Sequence[_core.Constant] = ()
    #: Anything else, by its path in the folder.
    files: Mapping[str, bytes] = field(default_factory=dict)

    def functions(self) -> list[_core.Formula]:
        return [*self.formulas, *(lut.lookup for lut in self.luts)]

    def emit(self, language: str, prefix: str = "sf_") -> str:
        return _core.emit(self.name, self.summary, self.functions(), [], language, prefix)

    def emit_constants(self, language: str, prefix: str = "sf_") -> str:
        constants = list(self.constants)
        for fit in self.fits:
            comment = f"{fit.name}({', '.join(fit.domain)}), {fit._core.error_text()}: {fit.form}"
            for name, value in fit.params.items():
                constants.append(_core.Constant(f"{fit.name}_{name}", value, comment))
                comment = ""
        summary = f"The constants of the {self.name} header, for your own shader code."
        return _core.emit(f"{self.name}_constants", summary, [], constants, language, prefix)
