"""The two passes of a preview, on wgpu: rasterise the mesh, then shade each covered pixel."""

import functools
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..io.containers import Texture

#: The vectors that a shader gets for each pixel. `tensor` holds the material's own data, and
#: `place` is the position, scaled to span [-1, 1].
ROWS = ("n", "tangent", "bitangent", "tensor", "place", "gloss_normal", "stain")
N, TANGENT, BITANGENT, TENSOR, PLACE, GLOSS_NORMAL, STAIN = range(len(ROWS))
#: Their rows then fit the smallest storage buffer that an adapter may offer.
_PIXELS_A_PASS = 2**20

#: An image, a volume, or the mip levels of a cube.
Texels = NDArray[Any] | list[NDArray[Any]]


@dataclass(frozen=True)
class Shader:
    """WGSL that sets `colour`, from a pixel's ROWS and the view `v`."""

    #: What shadefit emitted.
    header: str = ""
    body: str = ""
    #: They are uniforms, so a slider does not recompile the shader.
    values: Mapping[str, ArrayLike] = field(default_factory=dict)
    textures: Mapping[str, Texels] = field(default_factory=dict)
    #: Functions for the body to call.
    helpers: str = ""

    def __add__(self, other: "Shader") -> "Shader":
        return Shader(
            self.header + other.header,
            self.body + other.body,
            {**self.values, **other.values},
            {**self.textures, **other.textures},
            self.helpers + other.helpers,
        )


_RASTERISE = """
struct Varying { @builtin(position) position: vec4f, @location(0) value: vec4f }
@vertex fn place(@location(0) position: vec3f, @location(1) value: vec4f) -> Varying {
    return Varying(vec4f(position, 1.0), value);
}
@fragment fn store(pixel: Varying) -> @location(0) vec4f { return pixel.value; }
"""

_SHADE = """
{header}
struct Settings {{ {fields} }}
@group(0) @binding(0) var<storage, read> pixels: array<vec4f>;
@group(0) @binding(1) var<storage, read_write> colours: array<vec4f>;
@group(0) @binding(2) var<uniform> settings: Settings;
@group(0) @binding(3) var linear: sampler;
@group(0) @binding(4) var repeating: sampler;
{textures}
{values}
const PI = 3.14159265;
{helpers}
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {{
    if (id.x >= arrayLength(&colours)) {{ return; }}
    {rows}
    let v = vec3f(0.0, 0.0, 1.0);
    {loads}
    var colour = vec3f(0.0);
    {body}
    colours[id.x] = vec4f(colour, 1.0);
}}
"""


@functools.cache
def _device() -> Any:
    try:
        import wgpu
    except ImportError:
        raise ImportError("previews need wgpu: pip install 'shadefit[preview]'") from None
    # Mesa looks for a Wayland display, and complains on a machine with no desktop session.
    is_headless = "XDG_RUNTIME_DIR" not in os.environ
    os.environ.setdefault("XDG_RUNTIME_DIR", tempfile.gettempdir())
    try:
        return wgpu.gpu.request_adapter_sync().request_device_sync()
    except RuntimeError:
        raise OSError(
            "previews found no graphics adapter. A software one will do: on Debian, install "
            "mesa-vulkan-drivers"
        ) from None
    finally:
        if is_headless:
            del os.environ["XDG_RUNTIME_DIR"]


def _buffer(values: ArrayLike, usage: str, dtype: Any = np.float32) -> Any:
    return _device().create_buffer_with_data(data=np.ascontiguousarray(values, dtype), usage=usage)


@functools.cache
def _raster_pipeline() -> Any:
    module = _device().create_shader_module(code=_RASTERISE)
    streams = [
        {
            "array_stride": 4 * lanes,
            "attributes": [{"format": f"float32x{lanes}", "offset": 0, "shader_location": place}],
        }
        for place, lanes in enumerate((3, 4))
    ]
    return _device().create_render_pipeline(
        layout="auto",
        vertex={"module": module, "entry_point": "place", "buffers": streams},
        fragment={"module": module, "entry_point": "store", "targets": [{"format": "rgba32float"}]},
        depth_stencil={
            "format": "depth32float",
            "depth_write_enabled": True,
            "depth_compare": "less",
        },
    )


def rasterise(
    positions: ArrayLike, triangles: ArrayLike, values: ArrayLike, size: int
) -> NDArray[np.float32]:
    """Four values a vertex, interpolated into an image. It is 0 where there is no triangle."""
    device = _device()
    colour, depth = (
        device.create_texture(size=(size, size, 1), format=name, usage="RENDER_ATTACHMENT|COPY_SRC")
        for name in ("rgba32float", "depth32float")
    )
    encoder = device.create_command_encoder()
    draw = encoder.begin_render_pass(
        color_attachments=[
            {
                "view": colour.create_view(),
                "load_op": "clear",
                "store_op": "store",
                "clear_value": (0, 0, 0, 0),
            }
        ],
        depth_stencil_attachment={
            "view": depth.create_view(),
            "depth_clear_value": 1.0,
            "depth_load_op": "clear",
            "depth_store_op": "store",
        },
    )
    draw.set_pipeline(_raster_pipeline())
    draw.set_vertex_buffer(0, _buffer(positions, "VERTEX"))
    draw.set_vertex_buffer(1, _buffer(values, "VERTEX"))
    draw.set_index_buffer(_buffer(triangles, "INDEX", np.uint32), "uint32")
    draw.draw_indexed(np.size(triangles))
    draw.end()
    device.queue.submit([encoder.finish()])
    texels = device.queue.read_texture(
        {"texture": colour}, {"bytes_per_row": 16 * size}, (size, size, 1)
    )
    return np.frombuffer(texels, np.float32).reshape(size, size, 4)


@functools.lru_cache(maxsize=16)
def _shade_pipeline(code: str, dimensions: tuple[str, ...]) -> Any:
    device = _device()
    kinds: list[Any] = [
        {"buffer": {"type": t}} for t in ("read-only-storage", "storage", "uniform")
    ]
    kinds += [{"sampler": {}}] * 2 + [{"texture": {"view_dimension": d}} for d in dimensions]
    layout = device.create_bind_group_layout(
        entries=[{"binding": i, "visibility": "COMPUTE", **kind} for i, kind in enumerate(kinds)]
    )
    return device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": device.create_shader_module(code=code), "entry_point": "main"},
    )


def _dimension(texels: Texels) -> str:
    return "cube" if isinstance(texels, list) else f"{texels.ndim - 1}d"


def _view(texels: Texels) -> Any:
    source = (
        Texture.from_cubes(texels) if isinstance(texels, list) else Texture.from_arrays([texels])
    )
    layers = max(source.depth, source.faces)
    texture = _device().create_texture(
        size=(source.width, source.height, layers),
        dimension="3d" if source.depth else "2d",
        mip_level_count=len(source.levels),
        format=source.format,
        usage="TEXTURE_BINDING|COPY_DST",
    )
    for index, level in enumerate(source.levels):
        rows = source.height >> index
        layout = {"bytes_per_row": len(level) // rows // layers, "rows_per_image": rows}
        size = (source.width >> index, rows, layers)
        _device().queue.write_texture({"texture": texture, "mip_level": index}, level, layout, size)
    return texture.create_view(dimension=_dimension(texels))


def shade(shader: Shader, pixels: NDArray[Any]) -> NDArray[np.float32]:
    """Runs it for pixels shaped (count, len(ROWS), 3)."""
    values, textures = shader.values, shader.textures
    kinds = {name: ("vec3f", "xyz") if np.ndim(x) else ("f32", "x") for name, x in values.items()}
    dimensions = tuple(map(_dimension, textures.values()))
    code = _SHADE.format(
        header=shader.header,
        helpers=shader.helpers,
        body=shader.body,
        rows=" ".join(
            f"let {row} = pixels[{len(ROWS)}u * id.x + {k}u].xyz;" for k, row in enumerate(ROWS)
        ),
        fields=", ".join(f"{name}: vec4f" for name in values),
        values=" ".join(f"var<private> {name}: {kind};" for name, (kind, _) in kinds.items()),
        loads=" ".join(f"{name} = settings.{name}.{lanes};" for name, (_, lanes) in kinds.items()),
        textures="\n".join(
            f"@group(0) @binding({5 + i}) var {name}: texture_{dimensions[i]}<f32>;"
            for i, name in enumerate(textures)
        ),
    )
    device, pipeline = _device(), _shade_pipeline(code, dimensions)
    filters = dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear")
    shared = [
        {"buffer": _buffer([np.resize(value, 4) for value in values.values()], "UNIFORM")},
        device.create_sampler(**filters),
        device.create_sampler(**filters, address_mode_u="repeat", address_mode_v="repeat"),
        *map(_view, textures.values()),
    ]
    parts = np.array_split(pixels, 1 + len(pixels) // _PIXELS_A_PASS)
    return np.concatenate([_dispatch(pipeline, shared, part) for part in parts])


def _dispatch(pipeline: Any, shared: list[Any], pixels: NDArray[Any]) -> NDArray[np.float32]:
    device = _device()
    colours = device.create_buffer(size=16 * len(pixels), usage="STORAGE|COPY_SRC")
    inputs = _buffer(np.pad(pixels, [(0, 0), (0, 0), (0, 1)]), "STORAGE")
    resources = [{"buffer": inputs}, {"buffer": colours}, *shared]
    entries = [{"binding": i, "resource": resource} for i, resource in enumerate(resources)]
    encoder = device.create_command_encoder()
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(
        0, device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    )
    work.dispatch_workgroups(-(-len(pixels) // 256))
    work.end()
    device.queue.submit([encoder.finish()])
    return np.frombuffer(device.queue.read_buffer(colours), np.float32).reshape(-1, 4)[:, :3]
