"""A gallery of the effects, from generated inputs. Each function gives linear images by title."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import effects

Images = dict[str, NDArray[Any]]

_SIDE = 192
_UV = (np.indices((_SIDE, _SIDE)).T + 0.5) / _SIDE
_PLACE = 2 * _UV - 1
_RADIUS = np.linalg.norm(_PLACE, axis=-1)
_NOISE = effects.noise_texture(_SIDE, cells=6)


def _unit(*lanes: Any) -> Any:
    vectors = np.stack(np.broadcast_arrays(*lanes), axis=-1)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _tilted(degrees: float) -> Any:
    return _unit(np.sin(np.radians(degrees)), 0, np.cos(np.radians(degrees)))


def _lit(normal: Any, colour: Any = (0.8, 0.8, 0.8)) -> Any:
    return (normal @ _unit(0.6, -0.5, 0.6)).clip(0)[..., None] ** 2 * colour


def _relief(heights: Any) -> Any:
    """Normals from heights in uv."""
    return effects.normal_from_heights(heights, _UV, 1 / _SIDE, 1 / _SIDE)


def _checks(uv: Any) -> Any:
    return np.where(
        np.floor(6 * uv).sum(axis=-1, keepdims=True) % 2, (0.7, 0.5, 0.2), (0.03, 0.1, 0.25)
    )


def water(time: float = 1.0, tilt: float = 45.0) -> Images:
    drop, light, place = effects.Droplet(), _tilted(tilt), 1.2 * _PLACE - (0.2, 0)
    plane = vars(effects.light_plane(place, light))
    outside = effects.droplet_shadow(place, light, drop.contact_angle)
    ripples, streaks = effects.ripple_texture(), effects.streak_texture()
    rain = effects.rain_on_glass(streaks, _UV, time, 0.2)
    misted = 0.6 * (1 - rain.cleared[..., None])
    bent = _UV + 0.2 * _relief(0.01 * rain.drops)[..., :2]
    return {
        "droplet heights": _lit(_relief(effects.droplet_height(_NOISE[..., 0], 0.58, 0.15))),
        "droplet, traced": 0.25 * (outside + drop.caustic(**plane)),
        "droplet, fitted": 0.25 * (outside + drop.fit_caustic()(**plane)),
        "ripple texture": ripples[..., :3],
        "ripples": _lit(effects.ripple_normal(ripples, _UV, time, 1), (0.4, 0.7, 1.0)),
        "streak texture": streaks[..., :3],
        "rain on glass": (1 - misted) * _checks(bent) + 0.3 * misted,
    }


def eyes(tilt: float = 30.0) -> Images:
    eye, direction, disc = effects.Eye(), _tilted(tilt), _RADIUS < 1
    across = 5.8 * _PLACE * disc[..., None]
    cornea = np.dstack([across, np.sqrt(7.8**2 - (across**2).sum(axis=-1))])
    seen = effects.iris_position(cornea - (0, 0, 7.8), cornea / 7.8, direction, -3.6, eye.ior) / 5.8
    fibres = 0.7 + 0.3 * np.sin(40 * np.arctan2(seen[..., 1], seen[..., 0]))
    iris = (fibres * disc * (np.linalg.norm(seen, axis=-1) > 0.3))[..., None] * (0.15, 0.4, 0.6)
    plane = vars(effects.light_plane(_PLACE * disc[..., None], direction))
    return {
        "refracted iris": iris,
        "caustic, traced": 0.4 * disc * eye.caustic(**plane),
        "caustic, fitted": 0.4 * disc * eye.fit_caustic()(**plane),
        "ambient light": 0.5 * disc * eye.ambient_lut()(_RADIUS.clip(0, 1)),
        "retro-reflection, ±45°": 0.1 * effects.retroreflection(np.cos(_RADIUS * np.pi / 4), 0.1),
    }


def glass(tilt: float = 30.0, alpha: float = 0.2) -> Images:
    view = _unit(np.tan(np.radians(tilt)) - 0.5 * _PLACE[..., 0], -0.5 * _PLACE[..., 1], 1)
    towards = effects.interior_mapping(2 * _UV, view, 1, (0.5, 0.5, -0.5)).cube_direction
    walls = np.array([(0.6, 0.3, 0.2), (0.25, 0.25, 0.25), (0.7, 0.65, 0.5)])
    shifts = [effects.subsurface_offset(view, depth, 1.31) for depth in np.linspace(0, 0.2, 16)]
    cracks = np.exp(-(((_NOISE[..., 1] - 0.5) / 0.01) ** 2))
    ice = np.mean(
        [effects.flow_crossfade(cracks, _UV + s, 0, 0, 1)[..., :1] for s in shifts], axis=0
    )
    seeds = np.random.default_rng(0).random((24, 2))
    ids = (np.abs((_UV[:, :, None] - seeds + 0.5) % 1 - 0.5) ** 2).sum(axis=-1).argmin(
        axis=-1
    ) / 255
    edges = effects.shard_edge(ids, _UV, shifts[5], _SIDE)
    taps = effects.blur_tap(
        np.arange(16)[:, None, None], 16, np.random.default_rng(0).random(_UV.shape)
    )
    spread = taps.direction * effects.refraction_cone(alpha, taps.share, 1.5)[..., None]
    return {
        "interior mapping": walls[np.abs(towards).argmax(axis=-1)] * (1 + towards[..., 2:]),
        "cracks in ice": (0.02, 0.08, 0.15) + 2 * ice,
        "cut faces of shards": (0.2 + 3 * ids)[..., None]
        * np.where(edges[..., None], (0.2, 1, 0.6), 1),
        "frosted glass": _checks(_UV + 0.3 * spread).mean(axis=0),
    }


def relief(tilt: float = 45.0) -> Images:
    depths = 1 - np.abs(np.sin(4 * np.pi * _UV).prod(axis=-1)) ** 0.5
    hit = effects.parallax_occlusion(depths, _UV, _tilted(tilt), 0.08)
    sun = effects.parallax_shadow(depths, hit.uv, hit.depth, _unit(0.6, -0.5, 0.4), 0.08)
    normal = effects.normal_from_heights(-0.08 * depths, hit.uv, 1 / _SIDE, 1 / _SIDE)
    return {
        "footprint": _lit(_relief(0.15 * effects.snow_print(1.1 * _RADIUS))),
        "smooth footprint": _lit(_relief(0.1 * effects.smooth_snow_print(1.1 * _RADIUS))),
        "parallax, shadowed": 0.03 + _lit(normal, (0.8, 0.6, 0.4)) * sun[..., None],
        "its depth": 1 - hit.depth,
    }


def surfaces(time: float = 1.0) -> Images:
    ball, disc = (
        _unit(*_PLACE.transpose(2, 0, 1), np.sqrt((1 - _RADIUS**2).clip(0))),
        _RADIUS[..., None] < 1,
    )
    whirl = 0.15 * _PLACE[..., ::-1] * (1, -1)
    frame = 4 * effects.atlas_uv(_UV, time, 8, 4)
    ring = np.linalg.norm(frame % 1 - 0.5, axis=-1) - (1 + np.floor(frame) @ (1, 4)) / 36
    cover = effects.projection_mask((_NOISE[..., 0] - 0.5 - ball[..., 1]).clip(-1, 1), 0.3)[
        ..., None
    ]
    return {
        "flow": effects.flow_crossfade(_NOISE, _UV, whirl, time, 2, restore=1)[..., :3] ** 2,
        "atlas walk": np.exp(-((ring / 0.03) ** 2)),
        "distortion": _checks(
            effects.distorted_uv(_NOISE, _UV, time, 0.04, (1, 1), (0.1, 0), (0, 0.07))
        ),
        "cloth": disc * effects.cloth(ball[..., 2:], 2, 4, 0.5, 2) * (0.5, 0.05, 0.1),
        "projection blend": disc * (0.05 + _lit(ball)) * (cover + (1 - cover) * (0.3, 0.2, 0.1)),
    }


def layers(mud: float = 0.45, water_level: float = 0.3) -> Images:
    cm = 60 / _SIDE
    stones = 3 * np.abs(np.sin(4 * np.pi * _UV).prod(axis=-1)) ** 0.5
    normal = _relief(stones / 60) * (1, -1, 1)
    silt = 0.2 + 2 * _NOISE[..., 0]
    result = effects.layer_stack(
        [
            effects.Layer((0.45, 0.42, 0.4), 0.8, stones, normal),
            effects.Layer(
                (0.3, 0.18, 0.08),
                0.9,
                3 * silt - 2.6,
                mask=mud,
                relief_cm=2,
                wetness=0.3,
                border_wetness=0.5,
            ),
            effects.Layer(
                (0.1, 0.25, 0.04),
                0.9,
                0.2,
                normal,
                mask=_NOISE[..., 2],
                slope=(0, 0.5),
                on_previous=-1,
                relief_cm=9,
                drape=1,
            ),
        ],
        water_level=water_level,
    )
    light = _unit(0.7, 0.5, 0.35)
    sky = effects.ambient_occlusion(result.height, cm, 6)
    sun = effects.contact_shadow(result.height, cm, light)
    lighting = 0.5 * sky + 1.5 * sun * (result.diffuse_normal @ light).clip(0)
    return {
        "stone, mud and moss": result.albedo * lighting[..., None],
        "wetness": result.wetness,
        "ambient occlusion": sky**2.2,
        "contact shadows": sun,
    }
