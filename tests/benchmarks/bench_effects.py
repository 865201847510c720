"""Effects and the layer stack on 4096×4096 maps, against the same arithmetic in NumPy."""

import numpy as np

from shadefit import effects
from shadefit.effects.layers import _stack_formula
from support.numpy_twin import numpy_twin
from support.timing import compare

SIDE = 4096


def lanes_of(formula, *arguments):
    """The scalars that the arguments come to, in the order of the formula's tape."""
    values = [a for given in arguments for a in (given if isinstance(given, list) else [given])]
    return [
        value
        if argument.lanes == 1 or np.ndim(value) == 0
        else value[lane]
        if isinstance(value, tuple)
        else value[..., lane]
        for argument, value in zip(formula.arguments, values, strict=True)
        for lane in range(argument.lanes)
    ]


def formula_row(formula, *arguments):
    twin, lanes = numpy_twin(formula), lanes_of(formula, *arguments)
    return compare(
        f"{formula.name}, 4096²", lambda: formula(*arguments), "NumPy", lambda: twin(*lanes), 5
    )


def numpy_sample(image, uv):
    size = len(image)
    at = uv * size - 0.5
    corner = np.floor(at)
    (x, y), (s, t) = np.moveaxis(corner.astype(np.int32), -1, 0), np.split(at - corner, 2, axis=-1)
    texels = image.reshape(size * size, -1)
    a, b, c, d = (
        texels.take((y + j) % size * size + (x + i) % size, axis=0) for j in (0, 1) for i in (0, 1)
    )
    top = a + s * (b - a)
    return top + t * (c + s * (d - c) - top)


def stack_row(maps, view):
    layers = [
        effects.Layer(maps[..., :3], maps[..., 3].copy(), maps[..., 0].copy(), view),
        effects.Layer(
            maps[..., 1:], 0.7, maps[..., 1].copy(), view, mask=maps[..., 2].copy(), wetness=0.3
        ),
        effects.Layer((0.9, 0.9, 0.95), 0.4, 0.5, slope=(0, 0.6), drape=1.0, border_wetness=0.5),
    ]
    formula = _stack_formula(2)
    names = [argument.name for argument in formula.arguments]
    values = [
        layers[0 if i < 10 else 1 + (i - 10) // 19]._fields()[name]
        for i, name in enumerate(names[:-3])
    ]
    twin, lanes = (
        numpy_twin(formula),
        lanes_of(formula, values, (0.0, 0.0, 1.0), 0.3, (0.0, 0.0, 1.0)),
    )
    return compare(
        "three-layer stack, 4096²",
        lambda: effects.layer_stack(layers, water_level=0.3),
        "NumPy",
        lambda: twin(*lanes),
        5,
    )


def rows():
    maps = effects.noise_texture(SIDE)
    uv = maps[..., :2].copy()
    view = maps[..., :3] / np.linalg.norm(maps[..., :3], axis=-1, keepdims=True)
    yield formula_row(effects.subsurface_offset, view, 0.1, 1.31)
    yield formula_row(effects.height_blend_4, maps, maps[::-1], 0.2)
    yield formula_row(effects.ripple_slope, maps, 0.3, 1.0)
    yield formula_row(effects.interior_mapping, uv, view, (1.0, 1.0, 2.0), (0.5, 0.5, -0.5))
    noise = effects.noise_texture()[..., :2].copy()
    yield compare(
        "distorted_uv (two texture reads), 4096²",
        lambda: effects.distorted_uv(noise, uv, 1, 0.1, (1, 2), 0.3, 0.7),
        "NumPy",
        lambda: uv + (numpy_sample(noise, uv + 0.3) + numpy_sample(noise, 2 * uv + 0.7) - 1) * 0.2,
        5,
    )
    yield stack_row(maps, view)
