"""Each topic's material: the WGSL that calls its header, and its ground truth."""

from __future__ import annotations

import dataclasses
import functools
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, aniso, fuzz, lights, lobes, optics, skin, wet
from .._arrays import choose
from ._gpu import BITANGENT, GLOSS_NORMAL, PLACE, STAIN, TANGENT, TENSOR, N, Shader
from ._lighting import Beams, Lighting, header_of
from ._surfaces import VIEW, bumped, ggx_under, noise, summed, unit, within


@functools.lru_cache(maxsize=8)
def _fuzz_ltc(material: fuzz.Material) -> lobes.Ltc:
    return lights.fuzz_lobe(material).ltc(max_bytes=4096)


def _ltc_call(ltc: lobes.Ltc, arguments: str) -> str:
    tables = "".join(f"{name}, linear, " for name in ltc.textures)
    return f"sf_lights_{ltc.name}_lobe({tables}{arguments})"


@dataclass(frozen=True)
class Fuzz:
    """Fibres over Lambert. `step` builds it up as slides 78-82 do, or shows the deferred variant."""

    material: fuzz.Material = fuzz.CRUSHED_VELVET
    albedo: ArrayLike = (0.9, 0.35, 0.4)
    base_albedo: ArrayLike = (0.12, 0.004, 0.015)
    step: Literal["base", "layer", "attenuated", "full", "deferred"] = "full"
    #: Radians by which a noise turns the fibres' lean.
    crush: float = 0.0
    fuzziness: float = 1.0

    def dressed(self, pixels: Any) -> Any:
        """The tensor holds the direction that the fibres are combed in."""
        turn = within("crush", self.crush, 100) * noise(pixels[:, PLACE], 8, 30)[0][:, None]
        pixels[:, TENSOR] = np.sin(turn) * pixels[:, TANGENT] - np.cos(turn) * pixels[:, BITANGENT]
        return pixels

    def shader(self, lighting: Lighting) -> Shader:
        material = dataclasses.replace(self.material, name="m", deferred=self.step == "deferred")
        if self.step in ("layer", "attenuated"):
            material = dataclasses.replace(material, energy="published", ambient="published")
        ambient = """
            let radiance = sf_fuzz_mean_radiance(
                n, PI * sh_0, 2.094395 * sh_3, 2.094395 * sh_1, 2.094395 * sh_2);
            let shaded = sf_fuzz_m_ambient_light(n, tensor, v, radiance, albedo, base);
            colour = shaded.scattered;"""
        layer = ambient + lighting.at_key_points(
            "colour += flux * sf_fuzz_m_direct_light(n, tensor, u, v, albedo, base).scattered;"
        )
        through = """colour += base * (sky_matte(n) * shaded.base_attenuation + key_matte(n)
            * sf_fuzz_m_direct_light(n, tensor, key, v, albedo, base).base_attenuation);"""
        bodies = {
            "base": "colour = base * matte(n);",
            "layer": f"{layer} colour += base * matte(n);",
            "attenuated": f"""{layer} colour += base * sf_fuzz_transmittance(n.z, density) * (
                key_matte(n) * sf_fuzz_transmittance(dot(n, key), density) + sky_matte(n) * q);""",
            "full": layer + through,
            "deferred": "colour = sf_fuzz_m_ambient_diffuse(n, v, base, fuzziness) * sky_matte(n);"
            + lighting.at_key_points(
                "colour += flux * sf_fuzz_m_diffuse(n, n, u, v, base, fuzziness);"
            ),
        }
        values = {
            "albedo": within("albedo", self.albedo, 100, 3),
            "base": within("base_albedo", self.base_albedo, 1, 3),
            "fuzziness": within("fuzziness", self.fuzziness),
            "density": material.density,
            "q": fuzz.q_integral(material.density),
        }
        formulas = fuzz.transmittance, fuzz.mean_radiance, *material._baked().header.formulas
        own = Shader(header_of("fuzz", *formulas), choose("step", self.step, bodies), values)
        if not (lighting.size and self.step == "full" and material.energy == "preserving"):
            return lighting.shader() + own
        # The LTC gives the light's share, and a white sky gives the colour that it is a share of.
        ltc = _fuzz_ltc(material)
        area = f"""
            colour += key_share({_ltc_call(ltc, "n, tensor, cross(n, tensor), v")}, n)
                * sf_fuzz_m_ambient_light(n, tensor, v, vec3f(1.0), albedo, base).scattered;"""
        own = dataclasses.replace(own, body=ambient + area + through, textures=ltc.textures)
        return lighting.shader(ltc._core.oriented) + own

    def truth(self, pixels: Any, lighting: Lighting) -> Any:
        """The path-traced slab."""
        material, n = self.material, pixels[:, N]
        if material.phase != "sggx" and material.energy == "published":
            raise ValueError("only SGGX fibres can be path traced")
        t = fuzz.fibre_direction(n, pixels[:, TENSOR], material.tilt)
        alpha = fuzz.alpha_from_spread(material.spread)
        slab = self.albedo, material.density, alpha, self.base_albedo
        beams, total = lighting.beams(0.4), np.zeros_like(n)
        # Brighter beams get more of the paths.
        counts = np.ceil(2048 * beams.fluxes.sum(axis=1) / (beams.fluxes.sum() + 1e-30))
        for seed, (u, flux, paths) in enumerate(zip(*beams, counts, strict=True)):
            if paths and (lit := n @ u > 0).any():
                walk = fuzz.walk(n[lit], t[lit], u, VIEW, *slab, paths=int(paths) + 1, seed=seed)
                total[lit] += flux * walk.brdf * (n[lit] @ u)[:, None]
        return total


@functools.lru_cache(maxsize=8)
def _scattered_light(profile: skin.Profile) -> _core.Formula:
    return skin.fit_scattered_light(profile).formula


@functools.lru_cache(maxsize=8)
def _skin_luts(profile: skin.Profile) -> tuple[Any, Any]:
    return skin.diffuse_lut(profile).renamed("diffuse"), skin.ambient_lut(profile).renamed("zonal")


#: The reflectance of skin's surface, whose index is 1.4.
_SKIN_F0 = 0.028


@dataclass(frozen=True)
class Skin:
    """Skin. `curvature` is how the LUT uses the tensor (slides 98-105), or "scattered" for our fit."""

    profile: skin.Profile = field(default_factory=functools.cache(skin.Profile.deon_luebke))
    albedo: ArrayLike = (0.62, 0.38, 0.28)
    curvature: Literal["scattered", "zero", "mean", "directional", "slope"] = "scattered"
    #: Shows the curvature that was used, with 0.25/mm as white, or the spread of the normals.
    show_curvature: bool = False
    #: Of the highlight, and the factor on it.
    roughness: float = 0.38
    specular: float = 1.0

    def vertex_data(self, mesh: skin.Curvature, tangents: Any) -> Any:
        """What the shader gets as `tensor`."""
        if self.curvature == "scattered":
            return mesh.packed_scattering(self.profile, tangents)[:, :3] / 255
        return mesh.blurred().in_frames(tangents)

    def dressed(self, pixels: Any) -> Any:
        """Adds pores to the highlight, and blotches to the albedo."""
        pixels[:, GLOSS_NORMAL] = bumped(pixels[:, N], 0.09 * noise(pixels[:, PLACE], 70, 260)[1])
        pixels[:, STAIN] -= np.outer(2 + noise(pixels[:, PLACE], 5, 90)[0], (0.015, 0.045, 0.045))
        return pixels

    def _scattered(self, lighting: Lighting) -> Shader:
        helper = """fn scattered(bytes: vec3f, frame: mat3x3f, u: vec3f) -> vec3f {
            let cosines = u * frame;
            return vec3f(sf_skin_scattered_light(bytes, cosines.z, cosines.x, cosines.y));
        }"""
        # The light from one side less that from the other is a lane of each channel's mean normal.
        body = f"""
            let frame = mat3x3f(tangent, bitangent, n);
            {lighting.at_key_points("colour += flux / PI * scattered(tensor, frame, u);")}
            colour += sky_band_0() + 0.25 * sky_band_2(n);
            for (var k = 0; k < 3; k++) {{
                let axis = vec3f(vec3i(k) == vec3i(0, 1, 2));
                let lean = scattered(tensor, frame, axis) - scattered(tensor, frame, -axis);
                colour += 2.0 / 3.0 * sky_band_1(axis) * lean;
            }}
            let shown = tensor.z;"""
        return Shader(header_of("skin", _scattered_light(self.profile)), body, helpers=helper)

    def _tabulated(self, lighting: Lighting) -> Shader:
        along = "(tensor, dot(u, tangent), dot(u, bitangent))"
        kinds = {"zero": "0.0", "mean": "mean"}
        kinds |= {kind: f"sf_skin_{kind}_curvature{along}" for kind in ("directional", "slope")}
        direct = f"""
            let bend = {choose("curvature", self.curvature, kinds)};
            shown = 4.0 * bend;
            colour += flux / PI * vec3f(sf_skin_diffuse_lut(diffuse, linear, dot(n, u), bend));"""
        body = f"""
            let mean = {"0.0" if self.curvature == "zero" else "0.5 * (tensor.x + tensor.z)"};
            var shown = 0.0;
            {lighting.at_key_points(direct)}
            colour += sf_skin_ambient_light(sky_band_0(), sky_band_1(n), sky_band_2(n),
                vec3f(sf_skin_zonal_lut(zonal, linear, 1.0, mean)),
                vec3f(sf_skin_zonal_lut(zonal, linear, 2.0, mean)));"""
        luts = _skin_luts(self.profile)
        formulas = skin.directional_curvature, skin.slope_curvature, skin.ambient_light
        header = header_of("skin", *formulas, *(lut.lookup for lut in luts))
        return Shader(header, body, textures={lut.name: lut.stored()[0] for lut in luts})

    def shader(self, lighting: Lighting) -> Shader:
        if self.profile.channels not in (1, 3):
            raise ValueError(f"the profile has {self.profile.channels} channels, but needs 1 or 3")
        values = {
            "albedo": within("albedo", self.albedo, 1, 3),
            "roughness": within("roughness", self.roughness),
            "specular": within("specular", self.specular, 10),
        }
        shaded = f"albedo * stain * colour + specular * gloss(gloss_normal, v, vec3f({_SKIN_F0}), roughness)"
        finish = f"colour = {'vec3f(shown)' if self.show_curvature else shaded};"
        diffuse = self._scattered if self.curvature == "scattered" else self._tabulated
        return lighting.shader() + diffuse(lighting) + Shader(body=finish, values=values)

    def truth_on(self, mesh: skin.Curvature, points: Any, pixels: Any, lighting: Lighting) -> Any:
        """The profile's integral over the mesh."""
        directions, fluxes = lighting.beams(0.8)
        lit = (skin.diffuse_on_mesh(self.profile, mesh, directions, points) * fluxes).sum(axis=1)
        gloss = (
            ggx_under(lighting, pixels[:, GLOSS_NORMAL], _SKIN_F0, self.roughness)
            if self.specular
            else 0
        )
        return pixels[:, STAIN] * self.albedo * lit / np.pi + self.specular * gloss


@dataclass(frozen=True)
class Wet:
    """Lambert and GGX, from dry (0) through damp (1/2) to a puddle (1)."""

    albedo: ArrayLike = (0.55, 0.3, 0.17)
    roughness: float = 0.8
    wetness: float = 0.95
    porosity: float = 0.8
    #: At 1 it is lumpy clay that is dry towards the top, and at 0 it is smooth and evenly wet.
    detail: float = 1.0

    def dressed(self, pixels: Any) -> Any:
        """The tensor holds the wetness, and the gloss's normal is that of the water."""
        n, place, detail = pixels[:, N], pixels[:, PLACE], within("detail", self.detail)
        (lumps, tilt), (grains, grit) = noise(place, 5, 25), noise(place, 30, 200)
        runs = noise(place * (1, 0.2, 1), 6, 30)[0]
        dryness = (3.2 * place[:, 1] + 1.6 * place[:, 0] + 0.4 * runs + 0.1 * grains - 1.0).clip(
            0, 1
        )
        pixels[:, TENSOR, 0] = within("wetness", self.wetness) * (1 - detail * dryness)
        pixels[:, STAIN] += detail * (0.06 * lumps + 0.05 * grains - 0.1)[:, None]
        pixels[:, GLOSS_NORMAL] = bumped(n, detail * 0.06 * tilt)
        pixels[:, N] = bumped(n, detail * (0.08 * tilt + 0.12 * grit))
        return pixels

    def shader(self, lighting: Lighting) -> Shader:
        body = """
            let dry = sf_wet_Surface(albedo, roughness, 0.04, 0.0, porosity, 1.0, n);
            let s = sf_wet_wet_surface(dry, tensor.x, 0.0, gloss_normal);
            colour = stain * s.albedo * matte(s.diffuse_normal)
                + gloss(s.specular_normal, v, vec3f(s.f0), s.roughness);"""
        values = {
            name: within(name, getattr(self, name), 1, 3 if name == "albedo" else 1)
            for name in ("albedo", "roughness", "porosity")
        }
        return lighting.shader() + Shader(header_of("wet", wet._water_surface()), body, values)

    def truth(self, pixels: Any, lighting: Lighting) -> Any:
        """With exact or path-traced albedos in place of their fits."""
        dry, n = np.broadcast_to(self.albedo, 3), pixels[:, N]
        wetness, stain = pixels[:, TENSOR, :1], pixels[:, STAIN]
        damp, covered = np.clip([2 * wetness, 2 * wetness - 1], 0, 1)
        solid = dry + damp * (wet.film_albedo(dry) - dry)
        soaked = dry + damp * (wet.porous_albedo(dry) - dry)
        mirrored = optics.mean_fresnel(wet.Coat().ior)
        drowned = (wet.subsurface(dry).walk().albedo - mirrored) / (1 - mirrored)
        soaked += covered * (drowned - soaked)
        albedo = solid + self.porosity * (soaked - solid)
        surface = {"albedo": dry, "roughness": self.roughness, "f0": 0.04, "normal": n}
        surface |= {"metalness": 0, "porosity": self.porosity, "occlusion": 1}
        s = wet._water_surface()(surface, wetness[:, 0], 0, pixels[:, GLOSS_NORMAL])
        matte = summed(lighting.beams(0.1), lambda u: (n @ u.T).clip(0) / np.pi)
        return stain * albedo * matte + ggx_under(lighting, s.specular_normal, s.f0, s.roughness)


def _scratches() -> Any:
    """As on brushed metal, most are shallow and a few are steep."""
    ranks = np.linspace(-0.94, 0.94, 32)[None]
    slope = 0.2 * ranks / np.sqrt(1 - ranks**2)
    return unit(np.stack([slope, 0 * slope, 1 + 0 * slope], axis=-1))


@dataclass(frozen=True)
class Aniso:
    """A bumpy metal from so far away that each pixel covers its whole normal map."""

    normal: ArrayLike = field(default_factory=_scratches)
    alpha: float = 0.05
    method: str = "fitted"
    colour: ArrayLike = (0.66, 0.66, 0.68)

    def dressed(self, pixels: Any) -> Any:
        return pixels

    def shader(self, lighting: Lighting) -> Shader:
        last = aniso.filter_mips(self.normal, self.alpha, method=self.method)[-1]
        texels = {
            "normal_map": 0.5 + 0.5 * last.normal[..., :2],
            "matrix_map": aniso.encode_matrix(last.matrix),
        }
        ltc = lights.shipped_ltc("anisotropic_ggx")
        lobe = _ltc_call(ltc, "axes[2], axes[0], axes[1], v, alphas.x, alphas.y")
        rectangle = "let lit = lobe.magnitude * key_share(lobe, axes[2]);"
        point = """let lit = light * sf_aniso_highlight(key * frame, v * frame,
            s.tangent, s.bitangent, s.normal, s.alpha_t_sq, s.alpha_b_sq, s.alpha_product);"""
        body = f"""
            let s = sf_aniso_decode(textureSampleLevel(normal_map, linear, vec2f(0.5), 0.0).xy,
                                    textureSampleLevel(matrix_map, linear, vec2f(0.5), 0.0).xyz);
            let frame = mat3x3f(tangent, bitangent, n);
            let axes = frame * mat3x3f(s.tangent, s.bitangent, s.normal);
            let alphas = sqrt(vec2f(s.alpha_t_sq, s.alpha_b_sq));
            let lobe = {lobe};
            let fetch = sf_lights_anisotropic_fetch(v * axes, alphas.x, alphas.y);
            {rectangle if lighting.size else point}
            colour = tint * (lit + lobe.magnitude * probe_at(axes * fetch.xyz, fetch.w));"""
        return lighting.shader(ltc._core.oriented) + Shader(
            header_of("aniso", aniso.decode, aniso.highlight),
            body,
            {"tint": within("colour", self.colour, 1, 3)},
            {name: np.rint(255 * x).astype(np.uint8) for name, x in texels.items()} | ltc.textures,
        )

    def truth(self, pixels: Any, lighting: Lighting) -> Any:
        """The mean highlight of the map's texels, or of 32 that stand for them."""
        normals = np.reshape(self.normal, (-1, 3))
        ranks = ((np.arange(32) + 0.5) / 32 * len(normals)).astype(int)
        normals = normals[np.argsort(normals[:, 0])[ranks]].astype(np.float32)
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        axes, size = pixels[:, [TANGENT, BITANGENT, N]], self.alpha**2
        frames = [(*vars(aniso.frame_of(n)).values(), n, size, size, size) for n in normals]

        def under(beams: Beams, chosen: list[Any]) -> Any:
            def highlight(u: Any) -> Any:
                light = u @ axes.mT
                return sum(aniso.highlight(light, axes[:, None, :, 2], *frame) for frame in chosen)

            return summed(beams, highlight) / len(chosen)

        spacing = max(self.alpha, 0.05)
        total = under(dataclasses.replace(lighting, ambient=0).beams(spacing), frames)
        # Four neighbouring normals share out the environment's many beams.
        directions, fluxes = dataclasses.replace(lighting, light=0).beams(spacing)
        turns = np.random.default_rng(0).permutation(len(fluxes)) % 4
        for k in range(4 if lighting.ambient else 0):
            total += under(Beams(directions[turns == k], fluxes[turns == k]), frames[k::4])
        return np.asarray(self.colour) * total
