"""The two passes of a preview, on wgpu: rasterise the mesh, then shade each covered pixel."""

import functools
import os
import tempfile
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..io.containers import Texture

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
{textures}
@compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {{
    if (id.x >= arrayLength(&colours)) {{ return; }}
    let n = pixels[4u * id.x].xyz;
    let tangent = pixels[4u * id.x + 1u].xyz;
    let bitangent = pixels[4u * id.x + 2u].xyz;
    let tensor = pixels[4u * id.x + 3u].xyz;
    let v = vec3f(0.0, 0.0, 1.0);
    {values}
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
def _shade_pipeline(code: str, texture_count: int) -> Any:
    device = _device()
    kinds: list[Any] = [
        {"buffer": {"type": t}} for t in ("read-only-storage", "storage", "uniform")
    ]
    kinds += [{"sampler": {}}] + [{"texture": {}}] * texture_count
    layout = device.create_bind_group_layout(
        entries=[{"binding": i, "visibility": "COMPUTE", **kind} for i, kind in enumerate(kinds)]
    )
    return device.create_compute_pipeline(
        layout=device.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": device.create_shader_module(code=code), "entry_point": "main"},
    )


def _view(texels: NDArray[Any]) -> Any:
    source, device = Texture.from_arrays([texels]), _device()
    size = (source.width, source.height, 1)
    texture = device.create_texture(
        size=size, format=source.format, usage="TEXTURE_BINDING|COPY_DST"
    )
    layout = {"bytes_per_row": len(source.levels[0]) // source.height}
    device.queue.write_texture({"texture": texture}, source.levels[0], layout, size)
    return texture.create_view()


def shade(
    header: str,
    body: str,
    values: Mapping[str, ArrayLike],
    textures: Mapping[str, NDArray[Any]],
    pixels: NDArray[Any],
) -> NDArray[np.float32]:
    """Runs WGSL that sets `colour`, for (count, 4, 3) normals, tangents, bitangents and tensors.

    The values are uniforms, so a slider does not recompile the shader.
    """
    code = _SHADE.format(
        header=header,
        body=body,
        fields=", ".join(f"{name}: vec4f" for name in values),
        values=" ".join(
            f"let {name} = settings.{name}.{'xyz' if np.ndim(value) else 'x'};"
            for name, value in values.items()
        ),
        textures="\n".join(
            f"@group(0) @binding({4 + i}) var {name}: texture_2d<f32>;"
            for i, name in enumerate(textures)
        ),
    )
    device, pipeline = _device(), _shade_pipeline(code, len(textures))
    colours = device.create_buffer(size=16 * len(pixels), usage="STORAGE|COPY_SRC")
    resources = [
        {"buffer": _buffer(np.pad(pixels, [(0, 0), (0, 0), (0, 1)]), "STORAGE")},
        {"buffer": colours},
        {"buffer": _buffer([np.resize(value, 4) for value in values.values()], "UNIFORM")},
        device.create_sampler(mag_filter="linear", min_filter="linear"),
        *map(_view, textures.values()),
    ]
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
