"""The light of a preview: as a shader takes it, and as a sum of beams for the ground truth."""

import functools
import math
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from .. import _core, lights, lobes, optics
from .._arrays import Floats
from ..io.environments import read_environment
from ..lights._environments import GENERATED, axes_towards, map_directions
from ._gpu import Shader

_PROBE_SIZE, _PROBE_LEVELS = 128, 6

_HELPERS = f"""
fn probe_at(w: vec3f, roughness: f32) -> vec3f {{
    return sky * textureSampleLevel(probe, linear, w, roughness * {_PROBE_LEVELS - 1}.0).rgb;
}}
fn sky_band_0() -> vec3f {{ return 0.282095 * sh_0; }}
fn sky_band_1(w: vec3f) -> vec3f {{ return 0.488603 * (sh_1 * w.y + sh_2 * w.z + sh_3 * w.x); }}
fn sky_band_2(w: vec3f) -> vec3f {{
    return 1.092548 * (sh_4 * w.x * w.y + sh_5 * w.y * w.z + sh_7 * w.x * w.z)
        + 0.315392 * sh_6 * (3.0 * w.z * w.z - 1.0) + 0.546274 * sh_8 * (w.x * w.x - w.y * w.y);
}}
// Each "matte" function gives the colour of white Lambert, and each "gloss" function that of GGX.
fn sky_matte(n: vec3f) -> vec3f {{
    return max(sky_band_0() + 2.0 / 3.0 * sky_band_1(n) + 0.25 * sky_band_2(n), vec3f(0.0));
}}
fn sky_gloss(n: vec3f, v: vec3f, f0: vec3f, roughness: f32) -> vec3f {{
    let terms = sf_lights_dfg_large(dot(n, v), roughness);
    let alpha = roughness * roughness;
    let fetch = sf_lights_anisotropic_fetch(vec3f(length(cross(n, v)), 0.0, dot(n, v)), alpha, alpha);
    let w = fetch.x * sf_lights_towards_viewer(n, v) + fetch.z * n;
    return (f0 * terms.x + terms.y) * probe_at(w, fetch.w);
}}
fn key_share(lobe: sf_lights_LtcLobe, n: vec3f) -> f32 {{
    return key_radiance * sf_lights_rectangle_light(lobe, n, key, key_x, key_y, 1.0);
}}
// One of the points of a 2 x 2 Gauss rule, for shading that has no form for an area.
fn key_point(k: i32) -> vec3f {{
    return normalize(key + 1.1547 * ((f32(k % 2) - 0.5) * key_x + (f32(k / 2) - 0.5) * key_y));
}}
fn matte(n: vec3f) -> vec3f {{ return key_matte(n) + sky_matte(n); }}
fn gloss(n: vec3f, v: vec3f, f0: vec3f, roughness: f32) -> vec3f {{
    return key_gloss(n, v, f0, roughness) + sky_gloss(n, v, f0, roughness);
}}
"""
_RECTANGLE = """
fn key_matte(n: vec3f) -> f32 {
    let x = sf_lights_towards_viewer(n, key);
    return key_share(sf_lights_LtcLobe(x, cross(n, x), n, 1.0, 0.0), n);
}
fn key_gloss(n: vec3f, v: vec3f, f0: vec3f, roughness: f32) -> vec3f {
    let lobe = sf_lights_ggx_lobe(ggx_table_1, linear, ggx_table_2, linear, n, v, roughness);
    return key_share(lobe, n) * sf_lights_reflectance(lobe, f0);
}
"""
# A point has no size, so a mirror would show nothing of it without the floor on alpha.
_POINT = """
fn key_matte(n: vec3f) -> f32 { return light * saturate(dot(n, key)) / PI; }
fn key_gloss(n: vec3f, v: vec3f, f0: vec3f, roughness: f32) -> vec3f {
    return PI * key_matte(n) * sf_lights_ggx_brdf(n, key, v, f0, max(roughness * roughness, 0.02));
}
"""


class Beams(NamedTuple):
    """Distant lights, each with the RGB irradiance that it gives to a surface that faces it."""

    directions: Floats
    fluxes: Floats


def header_of(topic: str, *formulas: _core.Formula) -> str:
    return _core.Header(topic, "", formulas).emit("wgsl")


@functools.lru_cache(maxsize=8)
def _lights_header(*extras: _core.Formula) -> str:
    ggx = lights.shipped_ltc("ggx")._header.formulas
    return header_of("lights", *ggx, optics.ggx_brdf, _dfg(), lights._fetch(), *extras)


@functools.cache
def _dfg() -> _core.Formula:
    return optics.fit_dfg("large").formula


def _grid_of(cube: Floats, side: int) -> Floats:
    """Sums square blocks of texels, so that `side` remain along each edge of a face."""
    block = cube.shape[1] // side
    return np.asarray(cube.reshape(6, side, block, side, block, -1).sum(axis=(2, 4)))


class _Sky:
    """An environment whose mean radiance is 1."""

    def __init__(self, source: str, gradient: float) -> None:
        if source == "uniform":
            image: Any = np.ones((32, 64, 3))
        else:
            image = (
                lights.environment(source) if source in GENERATED else read_environment([source])
            )
        directions = (lights.cube_directions if image.ndim == 4 else map_directions)(
            image.shape[-3]
        )
        image = image * (1 + gradient * directions[..., 1:2]).clip(0)
        harmonics = lights.spherical_harmonics(image)
        scale = math.sqrt(4 * math.pi) / max(harmonics[0].mean(), 1e-30)
        self.harmonics = scale * harmonics
        probe = lights.prefilter(scale * image, lobes.GGX, _PROBE_SIZE, _PROBE_LEVELS)
        self.levels = [level.clip(0, 6e4).astype(np.float16) for level in probe.levels]

    def beams(self, side: int) -> Beams:
        """Each block of texels shines from the centre of its own energy."""
        directions = lights.cube_directions(_PROBE_SIZE)
        areas = np.abs(directions).max(axis=-1, keepdims=True) ** 3 * (2 / _PROBE_SIZE) ** 2
        fluxes = self.levels[0] * areas
        centres = _grid_of(directions * (fluxes.sum(axis=-1, keepdims=True) + 1e-30), side)
        centres /= np.linalg.norm(centres, axis=-1, keepdims=True)
        return Beams(centres.reshape(-1, 3), _grid_of(fluxes, side).reshape(-1, 3))


@functools.lru_cache(maxsize=8)
def _sky_of(source: str, gradient: float, _changed_at: int) -> _Sky:
    return _Sky(source, gradient)


@dataclass(frozen=True)
class Lighting:
    """A distant square light, which casts no shadows, and an environment."""

    #: From the viewer towards the right, and then upwards, in radians.
    azimuth: float = -0.9
    elevation: float = 0.5
    #: The brightness of white Lambert that faces the light, and under the mean environment.
    light: float = 0.9
    ambient: float = 0.3
    #: The environment is multiplied by 1 + gradient * y.
    gradient: float = 0.0
    #: Half the square's side, over its distance. At 0 the light is a point.
    size: float = 0.2
    #: "studio", "daylight", "night", "uniform", or an EXR or HDR file.
    environment: str | os.PathLike[str] = "studio"

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name != "environment" and not math.isfinite(value):
                raise ValueError(f"{name} is {value}, but must be finite")
        if self.size != 0 and not 0.005 <= self.size <= 1:
            raise ValueError(f"size is {self.size}, but must be 0 or in [0.005, 1]")

    @property
    def _sky(self) -> _Sky:
        source, names = os.fspath(self.environment), [*GENERATED, "uniform"]
        if source not in names and not Path(source).is_file():
            raise ValueError(f"environment is {source!r}, but must be a file or one of {names}")
        return _sky_of(
            source, self.gradient, 0 if source in names else Path(source).stat().st_mtime_ns
        )

    def shader(self, *extras: _core.Formula) -> Shader:
        """The functions that light a material. `extras` join the lights header."""
        right, up, key = axes_towards(self.azimuth, self.elevation)
        sine = self.size / math.hypot(1, self.size)
        form_factor = 4 / math.pi * sine * math.atan(sine)
        values = {
            "key": key,
            "key_x": self.size * right,
            "key_y": self.size * up,
            "key_radiance": self.light / form_factor if self.size else 0,
            "light": math.pi * self.light,
            "sky": self.ambient,
        }
        values |= {f"sh_{k}": self.ambient * row for k, row in enumerate(self._sky.harmonics)}
        textures: dict[str, Any] = {"probe": self._sky.levels, **lights.shipped_ltc("ggx").textures}
        helpers = _HELPERS + (_RECTANGLE if self.size else _POINT)
        return Shader(_lights_header(*extras), "", values, textures, helpers)

    def at_key_points(self, body: str) -> str:
        """Runs WGSL for each point that stands for the light: `u` towards it, and its `flux`."""
        if not self.size:
            return f"{{ let u = key; let flux = light; {body} }}"
        return f"""for (var k = 0; k < 4; k++) {{
            let u = key_point(k); let flux = 0.25 * light / dot(u, key); {body} }}"""

    def beams(self, spacing: float) -> Beams:
        """All of its light, as beams about this many radians apart."""
        right, up, key = axes_towards(self.azimuth, self.elevation)
        count = max(math.ceil(4 * self.size / spacing), 4) if self.size else 1
        x, y = (self.size * ((2 * np.indices((count, count)) + 1) / count - 1)).reshape(2, -1, 1)
        nearness = 1 / np.sqrt(1 + x * x + y * y)
        fluxes = math.pi * self.light * nearness**3 / np.sum(nearness**4) * np.ones(3)
        square = Beams((key + x * right + y * up) * nearness, fluxes)
        if not self.ambient:
            return square
        sky = self._sky.beams(min(2 ** max(round(math.log2(1.6 / spacing)), 0), _PROBE_SIZE))
        return Beams(np.vstack([square[0], sky[0]]), np.vstack([square[1], self.ambient * sky[1]]))
