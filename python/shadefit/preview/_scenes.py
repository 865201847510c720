"""Effects that bring their own geometry. Each casts a ray from `place`, which spans [-1, 1]."""

import dataclasses
import functools
import math
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from .. import _core, effects, wet
from .._core import effects as _effects
from ._gpu import Shader
from ._lighting import Lighting, header_of
from ._surfaces import within


class Scene:
    """It fills the picture, so it takes no shape."""

    #: What it is shown under by default.
    lighting: ClassVar[Lighting] = Lighting()

    def shader(self, lighting: Lighting) -> Shader:
        raise NotImplementedError


@functools.cache
def _pattern(name: str) -> Any:
    return getattr(effects, f"{name}_texture")(512).astype(np.float16)


def _noise() -> Shader:
    helper = """fn noise(uv: vec2f) -> vec4f { return textureSampleLevel(noises, repeating, uv, 0.0); }
        fn noise_slope(uv: vec2f) -> vec2f {
            let step = vec2f(0.004, 0.0);
            return vec2f(noise(uv + step).x - noise(uv - step).x,
                         noise(uv + step.yx).x - noise(uv - step.yx).x) / 0.008;
        }"""
    return Shader(textures={"noises": _pattern("noise")}, helpers=helper)


def _ground(pitch: float) -> Shader:
    """A camera 1 above the plane y = 0. The plane's tangent space is (x, -z, y), which `world` undoes."""
    return Shader(
        body=f"""
            let ray = normalize(vec3f(0.0, -{math.sin(pitch)}, -{math.cos(pitch)}) + 0.42 * (
                vec3f(place.x, 0.0, 0.0) + place.y * vec3f(0.0, {math.cos(pitch)}, -{math.sin(pitch)})));
            let ground = vec2f(ray.x, -ray.z) / max(-ray.y, 1e-3);
            let world = mat3x3f(1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0);"""
    )


def _finite(name: str, value: float) -> float:
    if not math.isfinite(value):
        raise ValueError(f"{name} is {value}, but must be finite")
    return value


_EYEBALL_RADIUS, _LID_RADIUS = 12.0, 13.4


@functools.lru_cache(maxsize=4)
def _eye_parts(eye: effects.Eye) -> Shader:
    table = eye.caustic_lut()
    return Shader(
        header_of("eyes", eye.shading, table.lookup), textures={"caustic": table.stored()}
    )


_EYE_HELPERS = """
fn iris_albedo(at: vec2f) -> vec3f {
    let radius = length(at);
    let turn = atan2(at.y, at.x) / PI;
    let fibres = noise(vec2f(3.0 * turn, 0.1 * radius)).x + noise(vec2f(7.0 * turn, 0.2 * radius)).y;
    let collar = smoothstep(0.62, 0.42, radius + 0.4 * (noise(vec2f(2.0 * turn, 0.3)).z - 0.5));
    let rim = smoothstep(1.0, 0.8, radius);
    return mix(iris, vec3f(0.24, 0.13, 0.04), collar) * fibres * fibres * (0.3 + 0.7 * rim)
        * smoothstep(pupil - 0.02, pupil + 0.04, radius);
}
fn sclera_albedo(at: vec3f) -> vec3f {
    let outwards = smoothstep(5.0, 12.0, length(at.xy));
    let veins = smoothstep(0.025, 0.0, abs(noise(at.xy * vec2f(0.018, 0.05)).y - 0.5));
    return mix(vec3f(0.78, 0.75, 0.7), vec3f(0.62, 0.16, 0.13), outwards * (0.45 * outwards + 0.3 * veins));
}
// How far a point of the face is from the opening between the lids.
fn beyond_lids(at: vec2f) -> f32 {
    let radii = eyeball * vec2f(1.0, upper.z + 1e-3);
    let outwards = length(at / radii);
    return max(outwards * (outwards - 1.0), 0.0) / (length(at / (radii * radii)) + 1e-6);
}
fn face_height(at: vec2f) -> f32 {
    let gap = beyond_lids(at);
    let reach = length(at * vec2f(0.72, 0.92));
    let dome = sqrt(max(lid * lid - reach * reach, 0.0) + 9.0) - 0.4;
    let socket = 7.0 + 0.012 * at.y * at.y + 0.1 * at.y;
    let blend = 0.5 * (dome + socket + sqrt((dome - socket) * (dome - socket) + 2.5));
    let crease = (at.y - 9.0 + 0.028 * at.x * at.x) / 0.55;
    return blend - 1.3 * exp(-1.6 * gap) - 0.45 * exp(-crease * crease);
}
"""


@dataclass(frozen=True)
class Eye(Scene):
    """An eye between its lids, 30 mm across the picture, shaded by `effects.Eye.shading`."""

    eye: effects.Eye = field(default_factory=effects.Eye)
    iris: ArrayLike = (0.07, 0.17, 0.19)
    #: In radii of the iris.
    pupil: float = 0.33
    #: Radians to the right.
    gaze: float = 0.2
    #: Radians by which each lid is drawn back.
    opening: float = 0.44

    def shader(self, lighting: Lighting) -> Shader:
        eye, opening = self.eye, float(within("opening", self.opening, 1.2))
        if not eye.aperture_radius < min(eye.cornea_radius, _EYEBALL_RADIUS):
            raise ValueError(
                "the preview needs an eye in mm, whose cornea fits a ball of radius 12"
            )
        rim = math.sqrt(_EYEBALL_RADIUS**2 - eye.aperture_radius**2)
        centre = rim - math.sqrt(eye.cornea_radius**2 - eye.aperture_radius**2)
        values = {
            "iris": within("iris", self.iris, 1, 3),
            "pupil": within("pupil", self.pupil),
            "gaze": _finite("gaze", self.gaze),
            "upper": (0, -math.cos(opening), math.sin(opening)),
            "lower": (0, math.cos(opening), math.sin(opening)),
            "eyeball": _EYEBALL_RADIUS,
            "lid": _LID_RADIUS,
            "cornea": (centre, eye.cornea_radius, centre + eye.cornea_radius - eye.iris_depth),
            "key_size": lighting.size,
        }
        body = """
            let at = 15.0 * place.xy;
            if (beyond_lids(at) > 0.0) {
                let step = vec2f(0.04, 0.0);
                let slope = vec2f(face_height(at + step) - face_height(at - step),
                                  face_height(at + step.yx) - face_height(at - step.yx)) / 0.08;
                let normal = normalize(vec3f(-slope, 1.0));
                let hairs = noise(vec2f(0.55 * at.x / (1.0 + 0.12 * beyond_lids(at)), 0.0)).z;
                let lashes = smoothstep(0.0, 3.0, at.y)
                    * smoothstep(0.2, -0.5, beyond_lids(at) - 5.0 * hairs * hairs * hairs);
                let margin = exp(-1.8 * beyond_lids(at));
                let albedo = mix(vec3f(0.56, 0.33, 0.24), vec3f(0.42, 0.13, 0.11), margin)
                    * (0.85 + 0.3 * noise(0.03 * at).w) * (1.0 - 0.9 * lashes);
                let lit = light / PI * sf_eyes_sclera_light(dot(normal, key), vec3f(0.35, 0.16, 0.1));
                let pores = normalize(normal + vec3f(0.018 * noise_slope(at * vec2f(0.12, 0.3)), 0.0));
                colour = albedo * (lit + sky_matte(normal)) * (1.0 - 0.5 * margin * margin)
                    + (1.0 - lashes) * gloss(pores, v, vec3f(0.028), 0.48 - 0.25 * margin);
            } else {
                let axes = mat3x3f(cos(gaze), 0.0, -sin(gaze), 0.0, 1.0, 0.0, sin(gaze), 0.0, cos(gaze));
                let middle = cornea.x * axes[2];
                let off = at - middle.xy;
                let bulge = middle.z + sqrt(max(cornea.y * cornea.y - dot(off, off), 0.0));
                let ball = sqrt(max(eyeball * eyeball - dot(at, at), 0.0));
                let position = vec3f(at, select(ball, max(ball, bulge), length(off) < cornea.y));
                let normal = normalize(position - middle * smoothstep(-0.12, 0.12, bulge - ball)
                    * f32(length(off) < cornea.y));
                let lids = sf_eyes_Lids(upper, lower, lid);
                let s = sf_eyes_eye_shading(
                    position * axes, normal * axes, v * axes, key * axes, cornea.z,
                    sf_eyes_Lids(upper * axes, lower * axes, lid), key_size, vec3f(1.3, 0.7, 0.5));
                let direct = s.scattered + s.focused * sf_eyes_eye_caustic_lookup(
                    caustic, linear, s.caustic_at.x, s.caustic_at.y, s.caustic_at.z);
                colour = mix(sclera_albedo(position * axes), iris_albedo(s.place), s.iris)
                    * (light / PI * direct + sky_matte(normal) * s.ambient);
                colour += gloss(normal, v, vec3f(0.025), 0.06)
                    * sf_eyes_lid_shadow(position, reflect(-v, normal), lids, 0.1, vec3f(0.0));
            }"""
        own = Shader(body=body, values=values, helpers=_EYE_HELPERS)
        return lighting.shader() + _noise() + _eye_parts(eye) + own


@dataclass(frozen=True)
class Rain(Scene):
    """A misted window. Drops and their trails clear it, and each drop is a lens."""

    lighting: ClassVar[Lighting] = Lighting(ambient=0.13, light=0.5, environment="night")

    #: In seconds.
    time: float = 1.0
    #: The roughness of the misted glass.
    mist: float = 0.27

    def shader(self, lighting: Lighting) -> Shader:
        helper = """fn rain(uv: vec2f) -> sf_water_Streaks {
            return sf_water_rain_on_glass(streaks, repeating, uv, time, 0.2);
        }
        fn water(uv: vec2f) -> f32 { let s = rain(uv); return s.drops + 0.12 * s.cleared; }"""
        body = """
            let uv = 0.3 * vec2f(place.x, -place.y);
            let step = vec2f(0.002, 0.0);
            let slope = vec2f(water(uv + step) - water(uv - step),
                              water(uv - step.yx) - water(uv + step.yx));
            let normal = normalize(vec3f(-1.3 * slope, 1.0));
            let here = rain(uv);
            let clear = smoothstep(0.0, 0.25, max(here.cleared, 2.0 * here.drops));
            let behind = refract(normalize(vec3f(0.75 * place.xy, -1.0)), normal, 0.75);
            colour = probe_at(behind, mix(mist, 0.12, clear)) * (1.0 + 0.5 * here.drops)
                + 0.35 * smoothstep(0.0, 0.2, here.drops) * gloss(normal, v, vec3f(0.02), 0.25);"""
        values = {"time": _finite("time", self.time), "mist": within("mist", self.mist)}
        header = header_of("water", effects.rain_on_glass)
        return lighting.shader() + Shader(
            header, body, values, {"streaks": _pattern("streak")}, helper
        )


@dataclass(frozen=True)
class Ripples(Scene):
    """Rain on a pond."""

    lighting: ClassVar[Lighting] = Lighting(light=0.2, ambient=1.6, environment="daylight")

    #: In seconds.
    time: float = 1.0
    intensity: float = 1.0

    def shader(self, lighting: Lighting) -> Shader:
        body = """
            let rings = sf_water_ripple_normal(ripples, repeating, 0.26 * ground, time, intensity);
            let swell = vec3f(0.008 * noise_slope(0.08 * ground), 0.0);
            let normal = world * normalize(rings * vec3f(2.0, 2.0, 1.0) + swell);
            let bed = noise(0.5 * (ground + 0.3 * refract(ray, normal, 0.75).xz)).y;
            colour = vec3f(0.003, 0.007, 0.006) * (0.3 + bed) * matte(normal)
                + gloss(normal, -ray, vec3f(0.02), 0.08);"""
        values = {
            "time": _finite("time", self.time),
            "intensity": within("intensity", self.intensity),
        }
        header = header_of("water", effects.ripple_normal)
        own = Shader(header, body, values, {"ripples": _pattern("ripple")})
        return lighting.shader() + _noise() + _ground(0.42) + own


@functools.cache
def _three_layers() -> _core.Formula:
    return _effects.layer_stack(2, wet._water_surface())


def _layer_code(layer: effects.Layer, struct: str, **per_pixel: str) -> str:
    """A WGSL constructor, whose fields are the layer's constants unless they are given as code."""
    formula, fields = _three_layers(), layer._fields()
    index = next(i for i, p in enumerate(formula.parameters) if p.struct_name == struct)
    parts = []
    for argument in (a for a in formula.arguments if a.parameter == index):
        name = argument.name.rpartition(".")[2]
        lanes = ", ".join(repr(float(x)) for x in np.broadcast_to(fields[name], argument.lanes))
        parts.append(per_pixel.get(name, f"vec3f({lanes})" if argument.lanes == 3 else lanes))
    return f"sf_layers_{struct}({', '.join(parts)})"


_COBBLES = """
// The height in cm, and a random shade, of the stone nearest to a point.
fn cobble(at: vec2f) -> vec2f {
    var nearest = vec2f(9.0, 0.0);
    var crowd = 0.0;
    for (var k = 0; k < 9; k++) {
        let cell = floor(at) + vec2f(f32(k % 3 - 1), f32(k / 3 - 1));
        let luck = noise(cell * vec2f(0.381, 0.277) + cell.yx * 0.173);
        let away = length(cell + 0.5 + 1.1 * (luck.xy - 0.5) - at);
        crowd += exp(-9.0 * away * away);
        nearest = select(nearest, vec2f(away, luck.z), away < nearest.x);
    }
    let inside = exp(-9.0 * nearest.x * nearest.x) / crowd;
    let dome = sqrt(saturate(2.0 * inside - 1.0)) * (1.0 - nearest.x * nearest.x);
    return vec2f(dome * (1.6 + 2.4 * nearest.y) + 0.25 * noise(0.4 * at).x, nearest.y);
}
"""


@dataclass(frozen=True)
class Layers(Scene):
    """Cobbles under mud, moss and standing water, blended by the layer stack."""

    lighting: ClassVar[Lighting] = Lighting(-1.9, 0.55, 0.9, 0.6, size=0.05, environment="daylight")

    #: The masks of the two upper layers.
    mud: float = 0.45
    moss: float = 0.36
    #: In cm. The stones are about 3 high.
    water_level: float = 1.7

    def shader(self, lighting: Lighting) -> Shader:
        layer = effects.Layer
        stone = _layer_code(
            layer(roughness=0.65, porosity=0.3), "Stack", height="stone.x + swell", normal="facing",
            albedo="mix(vec3f(0.14, 0.15, 0.17), vec3f(0.38, 0.3, 0.23), stone.y) * (0.5 + grit.y)",
            occlusion="saturate(0.25 + 0.4 * stone.x)",
        )  # fmt: skip
        mud = _layer_code(
            layer(roughness=0.9, porosity=1, relief_cm=2, wetness=0.3, border_wetness=0.6), "Layer",
            albedo="vec3f(0.34, 0.21, 0.11) * (0.6 + 0.8 * grit.z)", mask="mud",
            height="swell + 3.0 * drifts.x - 0.2", normal="normalize(vec3f(0.5 * bumps, 1.0))",
        )  # fmt: skip
        moss = _layer_code(
            layer(roughness=1, height=0.2, altitude=(2.1, 9), relief_cm=30, drape=1), "Layer",
            albedo="vec3f(0.07, 0.11, 0.02) * (0.1 + 3.0 * grit.x * grit.x)",
            mask="saturate(moss * 2.0 + 4.0 * (drifts.z - 0.6) + grit.w - 0.8)",
            normal="normalize(facing + vec3f(1.5 * bumps, 0.0))",
        )  # fmt: skip
        body = f"""
            let at = 3.4 * ground;
            let stone = cobble(at);
            let step = vec2f(0.01, 0.0);
            let grit = noise(0.7 * at);
            let drifts = noise(0.035 * at);
            let bumps = 0.035 * noise_slope(0.5 * at);
            let swell = 0.35 * at.x + 0.25 * (at.y - 5.0);
            let slope = vec2f(cobble(at + step).x, cobble(at + step.yx).x) - stone.x;
            let facing = normalize(vec3f(0.5 * bumps - 10.0 * slope, 1.0));
            let up = vec3f(0.0, 0.0, 1.0);
            let s = sf_layers_layer_stack({stone}, {mud}, {moss}, up, water_level, up);
            colour = s.albedo * s.occlusion * matte(world * s.diffuse_normal)
                + s.occlusion * gloss(world * s.specular_normal, -ray, vec3f(s.f0), s.roughness);"""
        values = {name: within(name, getattr(self, name)) for name in ("mud", "moss")}
        values["water_level"] = _finite("water_level", self.water_level)
        own = Shader(header_of("layers", _three_layers()), body, values, helpers=_COBBLES)
        return lighting.shader() + _noise() + _ground(0.6) + own


#: The centre, the half width and height, and the radiance of each. The camera is 1 above the road.
_LAMPS = np.array(
    [
        [(-0.9, 0.5, -9), (0.13, 0.09, 0), (40, 36, 28)],
        [(-1.8, 0.5, -9), (0.13, 0.09, 0), (40, 36, 28)],
        [(0.9, 0.6, -7), (0.12, 0.05, 0), (36, 1, 0.6)],
        [(1.7, 0.6, -7), (0.12, 0.05, 0), (36, 1, 0.6)],
        [(0.2, 2.6, -16), (0.16, 0.16, 0), (1, 45, 16)],
        [(-4.2, 2.2, -12), (0.45, 0.9, 0), (0.4, 2.4, 7)],
        [(4.6, 2.8, -14), (0.4, 0.1, 0), (60, 26, 4)],
    ]
)


@dataclass(frozen=True)
class WetRoad(Scene):
    """Rectangular lamps over wet asphalt, whose reflections stretch as in Lagarde 2013."""

    lighting: ClassVar[Lighting] = Lighting(
        ambient=0.035, light=0, environment="uniform", gradient=-0.9
    )

    wetness: float = 0.83
    #: How much of the road lies under puddles.
    puddles: float = 0.3

    def shader(self, lighting: Lighting) -> Shader:
        lamps = ", ".join(f"mat3x3f({', '.join(map(str, lamp.ravel()))})" for lamp in _LAMPS)
        body = f"""
            var lamps = array({lamps});
            let grit = noise(1.3 * ground);
            let normal = world * normalize(vec3f(0.006 * noise_slope(1.3 * ground), 1.0));
            let painted = f32(abs(ground.x + 0.15) < 0.04 && fract(0.4 * ground.y) < 0.5);
            let flood = saturate(9.0 * (puddles - noise(0.11 * ground).y)) * 0.2;
            let asphalt = sf_wet_Surface(
                vec3f(mix(0.05 + 0.1 * grit.y, 0.7, painted)), 0.75, 0.04, 0.0, 0.5, 1.0, normal);
            let s = sf_wet_wet_surface(asphalt, wetness, flood, world[2]);
            let lobe = sf_lights_ggx_lobe(
                ggx_table_1, linear, ggx_table_2, linear, s.specular_normal, -ray, s.roughness);
            let cosine = sf_lights_LtcLobe(world[0], world[1], world[2], 1.0, 0.0);
            let road = s.albedo * sky_matte(normal)
                + sky_gloss(s.specular_normal, -ray, vec3f(s.f0), s.roughness);
            colour = select(probe_at(ray, 0.0), road, ray.y < 0.0) * vec3f(0.6, 0.8, 1.5);
            for (var k = 0; k < {len(_LAMPS)}; k++) {{
                let lamp = lamps[k];
                let centre = lamp[0] - vec3f(ground.x, 0.0, -ground.y);
                let x = vec3f(lamp[1].x, 0.0, 0.0);
                let y = vec3f(0.0, lamp[1].y, 0.0);
                let mirrored = sf_lights_rectangle_light(lobe, world[2], centre, x, y, 0.0);
                let diffused = sf_lights_rectangle_light(cosine, world[2], centre, x, y, 0.0);
                colour += f32(ray.y < 0.0) * lamp[2]
                    * (mirrored * sf_lights_reflectance(lobe, vec3f(s.f0)) + diffused * s.albedo);
                let seen = vec2f(0.0, 1.0) + ray.xy * lamp[0].z / ray.z - lamp[0].xy;
                let outside = length(max(abs(seen) - lamp[1].xy, vec2f(0.0)));
                colour += lamp[2] * select(0.004 * exp(-5.0 * outside), 1.0, outside == 0.0);
            }}"""
        values = {name: within(name, value) for name, value in dataclasses.asdict(self).items()}
        own = Shader(header_of("wet", wet._water_surface()), body, values)
        return lighting.shader() + _noise() + _ground(0.12) + own
