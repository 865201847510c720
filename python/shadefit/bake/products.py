"""A recipe's results, in memory."""

from typing import Any

from .._core import SUFFIXES
from .._fit import Fit
from .._lut import Lut
from .._products import Products
from .._progress import progress
from ..io.engines import engine_named
from ..io.lut_files import encode_for
from . import topics
from .kept import Keeper
from .recipe import FILE_SUFFIXES, LutOptions, Options, Recipe

_WITH_HALVES = {"hlsl", "glsl", "wgsl", "msl"}
_HALVED = {"aniso", "fuzz", "skin", "wet"}


def _as_stored(lut: Lut, options: LutOptions) -> Lut:
    # One lookup function has to serve every file of the table.
    if "png" in options.formats and not lut.fits_unorm:
        lut = lut.normalised()
    return lut.with_texel(options.texel) if options.texel else lut


def headers_of(recipe: Recipe, may_search: bool = True) -> list[Products]:
    """Runs the fits and bakes the tables."""
    headers = list(recipe.own.products(Keeper(recipe.folder, may_search)))
    for name, settings in progress(recipe.topics.items(), "fitting"):
        headers += topics.load(name).bake(settings)
    return [
        header.with_luts([_as_stored(lut, recipe.options.luts) for lut in header.luts])
        for header in headers
    ]


def lut_stem(header: Products, lut: Lut) -> str:
    return f"luts/{header.name}_{lut.name}"


def files_of(header: Products, options: Options) -> dict[str, bytes]:
    """By path within the folder."""
    engine = engine_named(options.engine)
    files = header.files(flips_rows="png" in engine.flipped_formats)
    for language in options.languages:
        is_renamed = engine.header_suffix and language in engine.languages
        stem = f"shaders/{language}/{header.name}"
        suffix = engine.header_suffix if is_renamed else FILE_SUFFIXES[language]
        texts = {stem: header.emit(language, options.prefix, options.luts.embed)}
        if (header.fits or header.constants) and language in SUFFIXES:
            texts[f"{stem}_constants"] = header.emit_constants(language, options.prefix)
        if engine.has_halves and language in _WITH_HALVES and header.name in _HALVED:
            half = header.half_forms
            texts[f"shaders/{language}/{half.name}"] = half.emit(language, options.prefix)
        files |= {f"{name}.{suffix}": text.encode() for name, text in texts.items()}
    for lut in header.luts:
        for extension in options.luts.formats:
            path = f"{lut_stem(header, lut)}.{extension}"
            files[path] = encode_for(path, lut, f"{options.prefix}{header.name}_", options.engine)
    for table in header.tables:
        # Their values are signed, so PNG cannot hold them.
        for extension in ("exr" if name == "png" else name for name in options.luts.formats):
            path = f"luts/{header.name}_{table.name}.{extension}"
            files[path] = encode_for(path, table, f"{options.prefix}{header.name}_", options.engine)
    return files


def _fit_facts(fit: Fit) -> dict[str, Any]:
    return {
        "name": fit.name,
        "provenance": fit.formula.about.provenance.name,
        "source": fit.formula.about.source,
        "domain": fit.domain,
        "params": fit.params,
        "relative": fit.relative,
        "max_error": fit.max_error,
        "rms_error": fit.rms_error,
        "proven_error": fit.proven_error,
        "precision": fit.precision,
        "ops": fit.ops,
        "transcendentals": fit.transcendentals,
    }


def _lut_facts(header: Products, lut: Lut) -> dict[str, Any]:
    return {
        "name": lut.name,
        "files": lut_stem(header, lut),
        "axes": [
            {key: getattr(axis, key) for key in ("name", "low", "high", "size", "warp", "pivot")}
            | {"layout": axis.layout.name}
            for axis in lut._core.axes
        ],
        "channels": lut._core.channels,
        "scale": lut._core.scale.tolist(),
        "offset": lut._core.offset.tolist(),
        "texel": lut.texel,
        "max_error": lut.max_error,
        "rms_error": lut.rms_error,
    }


def facts_of(header: Products) -> dict[str, Any]:
    """The header's entry in the manifest."""
    return {
        "name": header.name,
        "constants": {constant.name: constant.value for constant in header.constants},
        "fits": [
            _fit_facts(fit)
            | ({"rival": _fit_facts(header.rivals[fit.name])} if fit.name in header.rivals else {})
            for fit in header.fits
        ],
        "luts": [_lut_facts(header, lut) for lut in header.luts],
    }
