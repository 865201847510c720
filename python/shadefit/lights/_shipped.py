"""The LTCs of the default bake. They are kept as files, which scripts/refresh_ltc.py writes."""

import functools
import io
import json
from importlib.resources import files
from typing import Any

import numpy as np

from .. import fuzz, lobes
from .._arrays import choose
from .._core import ltc as _ltc
from ..lobes._textured import Halves

#: By name: the lobe and the budget.
KEPT: dict[str, tuple[lobes.Lobe, dict[str, int]]] = {
    "ggx": (lobes.GGX, {"max_bytes": 8192}),
    "ggx_analytic": (lobes.GGX, {"max_ops": 80}),
    "anisotropic_ggx": (lobes.ANISOTROPIC_GGX, {"max_bytes": 65536}),
    "charlie": (lobes.CHARLIE, {"max_bytes": 8192}),
}


def encode_kept(ltc: lobes.Ltc) -> bytes:
    sizes, channels, data, polynomials = ltc._core.field()
    listed = [(terms, coefficients.tolist()) for terms, coefficients in polynomials]
    stream, facts = io.BytesIO(), json.dumps([sizes, channels, listed, ltc._core.score])
    np.savez(stream, texels=data.astype(np.float16), facts=facts)
    return stream.getvalue()


def load_kept(name: str, is_measured_again: bool = False) -> lobes.Ltc:
    lobe = choose("name", name, KEPT)[0].within(name)._core
    stored = np.load(io.BytesIO((files(__package__) / "kept" / f"{name}.npz").read_bytes()))
    sizes, channels, polynomials, score = json.loads(stored["facts"].item())
    known = None if is_measured_again else score
    return lobes.Ltc(_ltc.Ltc(lobe, sizes, channels, stored["texels"], polynomials, known))


@functools.cache
def shipped_ltc(name: str) -> lobes.Ltc:
    """A fit of the default bake: "ggx", "ggx_analytic", "anisotropic_ggx" or "charlie"."""
    return load_kept(name)


def ltc_named(name: str, lobe: lobes.Lobe, **budget: int) -> lobes.Ltc:
    is_kept = KEPT.get(name) == (lobe, budget)
    return shipped_ltc(name) if is_kept else lobe.within(name).ltc(**budget)


def published_layout() -> Halves:
    """Fits GGX as the two 64 x 64 tables, ltc_1 and ltc_2, of Heitz et al. 2016."""
    return lobes.GGX.ltc(max_bytes=49152).published_layout()


def fuzz_lobe(material: fuzz.Material) -> lobes.Lobe:
    """What a material's white fibres scatter over a black base. They lean towards the tangent."""

    def scattered(light: Any, view: Any) -> Any:
        shading = material.direct_light((0, 0, 1), (1, 0, 0), light, view, (1, 1, 1), (0, 0, 0))
        return shading.scattered[0] / light[2]

    return lobes.Lobe(scattered, name=material.name)
