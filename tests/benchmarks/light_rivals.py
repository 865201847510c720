"""Whole area lights for on_gpu.py: ours, and the published method with its own tables.

Each is a WGSL function `shade`, from the normal, the view, the roughness and a rectangle.
"""

import numpy as np

from support.baked import default_headers
from support.data import real_data
from support.lobe_references import unit, view_at
from support.ltc_rivals import baked_table, rectangles_on
from support.readers import Image, read_ktx2

_SIGNATURE = (
    "fn shade(n: vec3f, v: vec3f, roughness: f32, centre: vec3f, x: vec3f, y: vec3f) -> f32"
)

# The method of Hill and Heitz 2016, which does not clip: a rational edge term and a table of spheres.
_PUBLISHED = f"""
fn edge(a: vec3f, b: vec3f) -> vec3f {{
    let cosine = dot(a, b);
    let c = abs(cosine);
    let near = (0.8543985 + (0.4965155 + 0.0145206 * c) * c) / (3.417594 + (4.1616724 + c) * c);
    let far = 0.5 * inverseSqrt(max(1.0 - cosine * cosine, 1e-7)) - near;
    return cross(a, b) * select(far, near, cosine > 0.0);
}}
fn texel(table: texture_2d<f32>, at: vec2f) -> vec4f {{
    return textureSampleLevel(table, linear_sampler, at * (63.0 / 64.0) + 0.5 / 64.0, 0.0);
}}
{_SIGNATURE} {{
    let at = vec2f(roughness, sqrt(1.0 - saturate(dot(n, v))));
    let m = texel(image0, at);
    let terms = texel(image1, at);
    let ahead = normalize(v - n * dot(n, v));
    let columns = mat3x3f(m.x * ahead + m.z * n, cross(n, ahead), m.y * ahead + m.w * n);
    let middle = centre * columns;
    let right = x * columns;
    let up = y * columns;
    let a = normalize(middle - right - up);
    let b = normalize(middle + right - up);
    let c = normalize(middle + right + up);
    let d = normalize(middle - right + up);
    let flux = edge(a, b) + edge(b, c) + edge(c, d) + edge(d, a);
    let size = length(flux);
    let facing = f32(dot(centre, cross(x, y)) < 0.0);
    let share = size * texel(image1, vec2f(0.5 - 0.5 * flux.z / size, size)).w;
    return facing * share * (0.04 * terms.x + 0.96 * terms.y);
}}
"""
_DIELECTRIC_TABLE = f"""{_SIGNATURE} {{
    let at = vec3f(v.z, roughness, centre.z) * (31.0 / 32.0) + 0.5 / 32.0;
    return textureSampleLevel(image0, linear_sampler, at, 0.0).x;
}}"""


def shaders():
    """By name: the code, and its images."""
    (header,) = default_headers("lights")
    tables = [read_ktx2(baked_table(f"ggx_table_{k}", "ktx2")) for k in (1, 2)]
    lobes = {
        "ggx": ("image0, linear_sampler, image1, linear_sampler, ", tables),
        "ggx_analytic": ("", []),
    }
    found = {}
    for lobe, (textures, images) in lobes.items():
        for light in ("rectangle_light", "rectangle_light_fast"):
            code = f"""{header.emit("wgsl")} {_SIGNATURE} {{
                let lobe = sf_lights_{lobe}_lobe({textures}n, v, roughness);
                return sf_lights_{light}(lobe, n, centre, x, y, 0.0)
                    * sf_lights_reflectance(lobe, vec3f(0.04)).x; }}"""
            found[f"lights {lobe} and {light}"] = code, images
    contents = (real_data(f"ltc/ggx_ltc_{k}.dds").read_bytes()[128:] for k in (1, 2))
    published = [Image("rgba16float", (64, 64, 1), False, [content]) for content in contents]
    found["lights ggx and rectangle_light: rival"] = _PUBLISHED, published
    volume = Image("r16float", (32, 32, 32), True, [np.full(32**3, 0.1, "f2").tobytes()])
    found["lobes dielectric_albedo: a 32³ table"] = _DIELECTRIC_TABLE, [volume]
    return found


def inputs(count):
    """The 16 lanes of `shade`, as rows."""
    random = np.random.default_rng(0)
    mu, azimuth, roughness = random.uniform([[0.1], [0], [0.1]], [[0.99], [7], [1]], (3, count))
    view = view_at(mu, azimuth)
    shapes = rectangles_on(unit(view * [-1, -1, 2]), random)
    return np.column_stack([0 * view + [0, 0, 1], view, roughness, *shapes]).T.astype("f4")


def call(lane):
    """`lane(k)` spells an input lane."""
    n, v, *shape = (f"vec3f({lane(k)}, {lane(k + 1)}, {lane(k + 2)})" for k in (0, 3, 7, 10, 13))
    return f"shade({n}, {v}, {lane(6)}, {', '.join(shape)})"
