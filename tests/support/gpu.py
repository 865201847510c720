"""Runs compute shaders through wgpu: on lavapipe, or on a real GPU where there is one.

Binding 0 is the input floats, 1 the output floats, 2 a linear sampler, and 3 onwards the textures.
"""

import functools
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import wgpu

WORKGROUP = 64
_FEATURES = (
    "float32-filterable",
    "shader-f16",
    "texture-compression-bc",
    "texture-format16bit-norm",
    "timestamp-query",
)


@functools.cache
def device():
    adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    return adapter.request_device_sync(
        required_features=[feature for feature in _FEATURES if feature in adapter.features]
    )


def run_tool(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def module_code(language, source):
    """What wgpu takes: WGSL as it is, and HLSL or GLSL as SPIR-V."""
    if language == "wgsl":
        return source
    with tempfile.TemporaryDirectory() as folder:
        text, binary = Path(folder, "shader.comp"), Path(folder, "shader.spv")
        text.write_text(source)
        hlsl = ["-D", "-e", "main"] if language == "hlsl" else []
        run_tool("glslangValidator", "-V", *hlsl, text, "-o", binary)
        return binary.read_bytes()


def _upload(image):
    texture = device().create_texture(
        size=image.size,
        dimension="3d" if image.is_volume else "2d",
        format=image.format,
        mip_level_count=len(image.levels),
        usage=wgpu.TextureUsage.TEXTURE_BINDING | wgpu.TextureUsage.COPY_DST,
    )
    block = 4 if image.format.startswith("bc") else 1
    for level, content in enumerate(image.levels):
        width, height, depth = image.level_size(level)
        device().queue.write_texture(
            {"texture": texture, "mip_level": level},
            content,
            {"bytes_per_row": image.row_bytes(level), "rows_per_image": image.rows(level)},
            (width + -width % block, height + -height % block, depth),
        )
    return texture.create_view()


def prepare(code, inputs, output_count, images=(), wrap="repeat"):
    """The pipeline, its bind group and its output buffer. `images` come from readers.py."""
    gpu, storage = device(), wgpu.BufferUsage.STORAGE
    source = gpu.create_buffer_with_data(data=np.ascontiguousarray(inputs, "f4"), usage=storage)
    results = gpu.create_buffer(size=4 * output_count, usage=storage | wgpu.BufferUsage.COPY_SRC)
    sampler = gpu.create_sampler(
        **dict.fromkeys(("mag_filter", "min_filter", "mipmap_filter"), "linear"),
        **{f"address_mode_{axis}": wrap for axis in "uvw"},
    )
    kinds = [{"buffer": {"type": "read-only-storage"}}, {"buffer": {"type": "storage"}}]
    kinds += [{"sampler": {}}]
    kinds += [{"texture": {"view_dimension": "3d" if i.is_volume else "2d"}} for i in images]
    layout = gpu.create_bind_group_layout(
        entries=[
            {"binding": i, "visibility": wgpu.ShaderStage.COMPUTE, **kind}
            for i, kind in enumerate(kinds)
        ]
    )
    resources = [{"buffer": source}, {"buffer": results}, sampler, *map(_upload, images)]
    group = gpu.create_bind_group(
        layout=layout, entries=[{"binding": i, "resource": r} for i, r in enumerate(resources)]
    )
    pipeline = gpu.create_compute_pipeline(
        layout=gpu.create_pipeline_layout(bind_group_layouts=[layout]),
        compute={"module": gpu.create_shader_module(code=code), "entry_point": "main"},
    )
    return pipeline, group, results


def dispatch(pipeline, group, invocations, **pass_options):
    encoder = device().create_command_encoder()
    work = encoder.begin_compute_pass(**pass_options)
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups(invocations // WORKGROUP)
    work.end()
    device().queue.submit([encoder.finish()])


def run(code, invocations, inputs, output_count, images=(), wrap="repeat"):
    """`invocations` is a multiple of WORKGROUP."""
    pipeline, group, results = prepare(code, inputs, output_count, images, wrap)
    dispatch(pipeline, group, invocations)
    return np.frombuffer(device().queue.read_buffer(results), np.float32)
