"""Each topic's material: the WGSL that calls its header, and its ground truth."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, aniso, fuzz, optics, skin, wet
from .._arrays import choose

_VIEW = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Lighting:
    """One distant light, which casts no shadows, and a sky that brightens linearly upwards."""

    #: From the viewer towards the right, and then upwards, in radians.
    azimuth: float = -0.9
    elevation: float = 0.5
    #: The brightness of white Lambert that faces the light, and under the mean sky.
    light: float = 1.0
    ambient: float = 0.15
    #: 0 for a uniform sky; 1 for one that is black straight down.
    gradient: float = 0.6

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if not math.isfinite(value):
                raise ValueError(f"{name} is {value}, but must be finite")

    def values(self) -> dict[str, Any]:
        flat = math.cos(self.elevation)
        u = [flat * math.sin(self.azimuth), math.sin(self.elevation), flat * math.cos(self.azimuth)]
        return {
            "u": np.array(u),
            "light": math.pi * self.light,
            "sky": self.ambient,
            "sky_y": self.ambient * self.gradient,
        }


@dataclass(frozen=True)
class Shader:
    header: str
    #: It has n, tangent, bitangent, tensor, v, the values and the lighting's values.
    body: str
    values: Mapping[str, ArrayLike]
    textures: Mapping[str, NDArray[Any]] = field(default_factory=dict)


class Look(Protocol):
    def shader(self) -> Shader: ...

    def truth(self, pixels: Any, u: Any, light: float, sky: float) -> Any:
        """Under a uniform sky."""


def _within(name: str, value: ArrayLike, high: float = 1.0, lanes: int = 1) -> Any:
    values = np.asarray(value, float)
    if values.shape not in ((), (lanes,)) or not np.all((values >= 0) & (values <= high)):
        what = "a number" if lanes == 1 else "a number or an RGB colour"
        raise ValueError(f"{name} is {values}, but must be {what} in [0, {high:g}]")
    return np.broadcast_to(values, lanes) if lanes > 1 else values


def _header(topic: str, *formulas: _core.Formula) -> str:
    return _core.Header(topic, "", formulas).emit("wgsl")


_IRRADIANCE = "(sky + 2.0 / 3.0 * sky_y * n.y)"
_LAMBERT = f"(light * saturate(dot(n, u)) / {math.pi} + {_IRRADIANCE})"


@dataclass(frozen=True)
class Fuzz:
    """Fibres over Lambert. `step` builds it up as slides 78-82 do, or shows the deferred variant."""

    material: fuzz.Material = fuzz.CRUSHED_VELVET
    albedo: ArrayLike = (0.9, 0.35, 0.4)
    base_albedo: ArrayLike = (0.12, 0.004, 0.015)
    step: Literal["base", "layer", "attenuated", "full", "deferred"] = "full"
    #: Radians by which a smooth noise turns the fibres' lean.
    crush: float = 0.0
    fuzziness: float = 1.0

    def _combs(self, pixels: Any) -> Any:
        n = pixels[:, 0]
        turn = self.crush * np.sin(7 * n[:, :1] + 3 * np.sin(5 * n[:, 1:2])) * np.cos(6 * n[:, 1:2])
        return np.sin(turn) * pixels[:, 1] - np.cos(turn) * pixels[:, 2]

    def shader(self) -> Shader:
        material = dataclasses.replace(self.material, name="m", deferred=self.step == "deferred")
        if self.step in ("layer", "attenuated"):
            material = dataclasses.replace(material, energy="published", ambient="published")
        both = """
            let turn = crush * sin(7.0 * n.x + 3.0 * sin(5.0 * n.y)) * cos(6.0 * n.y);
            let comb = sin(turn) * tangent - cos(turn) * bitangent;
            let lit = sf_fuzz_m_direct_light(n, comb, u, v, albedo, base);
            let radiance = vec3f(sky + 0.5 * sky_y * n.y);
            let shaded = sf_fuzz_m_ambient_light(n, comb, v, radiance, albedo, base);
            colour = light * lit.scattered + shaded.scattered;
        """
        direct = f"light * saturate(dot(n, u)) / {math.pi}"
        bodies = {
            "base": f"colour = base * {_LAMBERT};",
            "layer": f"{both} colour += base * {_LAMBERT};",
            "attenuated": f"""{both} colour += base * sf_fuzz_transmittance(n.z, density) * (
                {direct} * sf_fuzz_transmittance(dot(n, u), density) + {_IRRADIANCE} * q);""",
            "full": f"""{both} colour += base * (
                {direct} * lit.base_attenuation + {_IRRADIANCE} * shaded.base_attenuation);""",
            "deferred": f"""colour = sf_fuzz_m_ambient_diffuse(n, v, base, fuzziness) * {_IRRADIANCE} +
                light * sf_fuzz_m_diffuse(n, n, u, v, base, fuzziness);""",
        }
        values = {
            "albedo": _within("albedo", self.albedo, 100, 3),
            "base": _within("base_albedo", self.base_albedo, 1, 3),
            "crush": _within("crush", self.crush, 100),
            "fuzziness": _within("fuzziness", self.fuzziness),
            "density": material.density,
            "q": fuzz.q_integral(material.density),
        }
        header = _header("fuzz", fuzz.transmittance, *material._baked().header.formulas)
        return Shader(header, choose("step", self.step, bodies), values)

    def truth(self, pixels: Any, u: Any, light: float, sky: float) -> Any:
        """The path-traced slab."""
        material, n = self.material, pixels[:, 0]
        if material.phase != "sggx" and material.energy == "published":
            raise ValueError("only SGGX fibres can be path traced")
        t = fuzz.fibre_direction(n, self._combs(pixels), material.tilt)
        slab = (
            self.albedo,
            material.density,
            fuzz.alpha_from_spread(material.spread),
            self.base_albedo,
        )
        lit, shaded = (fuzz.walk(n, t, w, _VIEW, *slab, paths=2048).brdf for w in (u, None))
        return light * lit * (n @ u).clip(0)[:, None] + sky * np.pi * shaded


@functools.lru_cache(maxsize=8)
def _scattered_light(profile: skin.Profile) -> _core.Formula:
    return skin.fit_scattered_light(profile).formula


@functools.lru_cache(maxsize=8)
def _skin_luts(profile: skin.Profile) -> tuple[Any, Any]:
    return skin.diffuse_lut(profile).renamed("diffuse"), skin.ambient_lut(profile).renamed("zonal")


@dataclass(frozen=True)
class Skin:
    """Skin. `curvature` is how the LUT uses the tensor (slides 98-105), or "scattered" for our fit."""

    profile: skin.Profile = field(default_factory=functools.cache(skin.Profile.deon_luebke))
    albedo: ArrayLike = (0.62, 0.42, 0.33)
    curvature: Literal["scattered", "zero", "mean", "directional", "slope"] = "scattered"
    #: Shows the curvature that was used, with 0.25/mm as white, or the spread of the normals.
    show_curvature: bool = False

    def vertex_data(self, mesh: skin.Curvature, tangents: Any) -> Any:
        """What the shader gets as `tensor`."""
        if self.curvature == "scattered":
            return mesh.packed_scattering(self.profile, tangents)[:, :3] / 255
        return mesh.blurred().in_frames(tangents)

    def shader(self) -> Shader:
        if self.profile.channels not in (1, 3):
            raise ValueError(f"the profile has {self.profile.channels} channels, but needs 1 or 3")
        values = {"albedo": _within("albedo", self.albedo, 1, 3)}
        colour = f"albedo * (light * lit / {math.pi} + shaded)"
        if self.curvature == "scattered":
            lit, above, below = (
                f"vec3f(sf_skin_scattered_light(tensor, {cosines}))"
                for cosines in (
                    "dot(n, u), dot(tangent, u), dot(bitangent, u)",
                    "n.y, tangent.y, bitangent.y",
                    "-n.y, -tangent.y, -bitangent.y",
                )
            )
            # The light from above less that from below is the y of each channel's mean normal.
            body = f"""
                let lit = {lit};
                let shaded = sky + 2.0 / 3.0 * sky_y * ({above} - {below});
                colour = {"vec3f(tensor.z)" if self.show_curvature else colour};
            """
            return Shader(_header("skin", _scattered_light(self.profile)), body, values)
        along = "(tensor, dot(u, tangent), dot(u, bitangent))"
        kinds = {"zero": "0.0", "mean": "mean"}
        kinds |= {kind: f"sf_skin_{kind}_curvature{along}" for kind in ("directional", "slope")}
        body = f"""
            let mean = {"0.0" if self.curvature == "zero" else "0.5 * (tensor.x + tensor.z)"};
            let k = {choose("curvature", self.curvature, kinds)};
            let lit = vec3f(sf_skin_diffuse_lut(diffuse, linear, dot(n, u), k));
            let z = vec3f(sf_skin_zonal_lut(zonal, linear, 1.0, mean));
            let shaded = sf_skin_ambient_light(vec3f(sky), vec3f(sky_y * n.y), vec3f(0.0), z, z);
            colour = {"vec3f(4.0 * k)" if self.show_curvature else colour};
        """
        luts = _skin_luts(self.profile)
        header = _header(
            "skin",
            skin.directional_curvature,
            skin.slope_curvature,
            skin.ambient_light,
            *(lut.lookup for lut in luts),
        )
        return Shader(header, body, values, {lut.name: lut.stored()[0] for lut in luts})

    def truth_on(self, mesh: skin.Curvature, points: Any, u: Any, light: float, sky: float) -> Any:
        """The profile's integral over the mesh."""
        lit = skin.diffuse_on_mesh(self.profile, mesh, u, points)
        return np.asarray(self.albedo) * (light * lit / np.pi + sky)


@dataclass(frozen=True)
class Wet:
    """Lambert and GGX, from dry (0) through damp (1/2) to a puddle (1)."""

    albedo: ArrayLike = (0.45, 0.25, 0.14)
    roughness: float = 0.7
    wetness: float = 0.8
    porosity: float = 0.5

    def shader(self) -> Shader:
        # A distant light has no size, so a mirror would show nothing.
        body = f"""
            let dry = sf_wet_Surface(albedo, roughness, 0.04, 0.0, porosity, 1.0, n);
            let s = sf_wet_wet_surface(dry, wetness, 0.0, n);
            let alpha = max(s.roughness * s.roughness, 0.02);
            let gloss = sf_wet_ggx_brdf(n, u, v, vec3f(s.f0), alpha);
            colour = s.albedo * {_LAMBERT} + light * gloss * saturate(dot(n, u));
        """
        values = {
            name: _within(name, value, 1, 3 if name == "albedo" else 1)
            for name, value in vars(self).items()
        }
        return Shader(_header("wet", wet._water_surface(), optics.ggx_brdf), body, values)

    def truth(self, pixels: Any, u: Any, light: float, sky: float) -> Any:
        """With exact or path-traced albedos in place of their fits."""
        dry, n = np.broadcast_to(self.albedo, 3), pixels[:, 0]
        damp, covered = np.clip([2 * self.wetness, 2 * self.wetness - 1], 0, 1)
        solid = dry + damp * (wet.film_albedo(dry) - dry)
        soaked = dry + damp * (wet.porous_albedo(dry) - dry)
        mirrored = optics.mean_fresnel(wet.Coat().ior)
        drowned = (wet.subsurface(dry).walk().albedo - mirrored) / (1 - mirrored)
        soaked += covered * (drowned - soaked)
        albedo = solid + self.porosity * (soaked - solid)
        s = wet.wet_surface(dry, self.roughness, self.wetness)
        gloss = optics.ggx_brdf(n, u, _VIEW, s.f0, max(s.roughness**2, 0.02))
        return light * (albedo / np.pi + gloss) * (n @ u).clip(0)[:, None] + sky * albedo


def _grooves() -> Any:
    slope = 0.35 * np.sin(np.linspace(0, 2 * np.pi, 64, endpoint=False))[None]
    return np.stack([slope, 0 * slope, np.sqrt(1 - slope**2)], axis=-1)


@dataclass(frozen=True)
class Aniso:
    """A bumpy metal from so far away that each pixel covers its whole normal map."""

    normal: ArrayLike = field(default_factory=_grooves)
    alpha: float = 0.12
    method: str = "fitted"
    colour: ArrayLike = (0.5, 0.36, 0.16)

    def shader(self) -> Shader:
        last = aniso.filter_mips(self.normal, self.alpha, method=self.method)[-1]
        texels = {
            "normal_map": 0.5 + 0.5 * last.normal[..., :2],
            "matrix_map": aniso.encode_matrix(last.matrix),
        }
        body = f"""
            let s = sf_aniso_decode(textureSampleLevel(normal_map, linear, vec2f(0.5), 0.0).xy,
                                    textureSampleLevel(matrix_map, linear, vec2f(0.5), 0.0).xyz);
            let frame = mat3x3f(tangent, bitangent, n);
            colour = tint * ({_IRRADIANCE} + light * sf_aniso_highlight(u * frame, v * frame,
                s.tangent, s.bitangent, s.normal, s.alpha_t_sq, s.alpha_b_sq, s.alpha_product));
        """
        return Shader(
            _header("aniso", aniso.decode, aniso.highlight),
            body,
            {"tint": _within("colour", self.colour, 1, 3)},
            {name: np.rint(255 * value).astype(np.uint8) for name, value in texels.items()},
        )

    def truth(self, pixels: Any, u: Any, light: float, sky: float) -> Any:
        """The mean highlight of the map's texels, or of 256 of them."""
        normals = np.random.default_rng(0).permutation(np.reshape(self.normal, (-1, 3)))[:256]
        normals = normals / np.linalg.norm(normals, axis=1, keepdims=True)
        axes, size = pixels[:, [1, 2, 0]], self.alpha**2
        total = sum(
            aniso.highlight(
                axes @ u, axes @ _VIEW, *vars(aniso.frame_of(n)).values(), n, size, size, size
            )
            for n in normals
        )
        return np.asarray(self.colour) * (sky + light * np.asarray(total)[:, None] / len(normals))
