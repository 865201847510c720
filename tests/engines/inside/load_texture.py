"""Runs in the engines' Python. `ENGINE FILE NPY` saves the RGB that it loads, from v = 0 on."""

import sys

import numpy as np

engine, path, result = sys.argv[1:]
if engine == "blender":
    import bpy

    image = bpy.data.images.load(path)
    image.colorspace_settings.name = "Non-Color"
    texels = np.reshape(image.pixels[:], (*image.size[:][::-1], 4))
else:
    from panda3d.core import TexturePool

    texture = TexturePool.load_texture(path)
    kind = {1: "u1", 2: "f2", 4: "f4"}[texture.get_component_width()]
    stored = np.frombuffer(texture.get_ram_image(), kind).reshape(
        texture.get_y_size(), texture.get_x_size(), -1
    )
    texels = stored[..., [2, 1, 0]] / (255 if kind == "u1" else 1)
np.save(result, texels[..., :3])
