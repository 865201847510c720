"""A ball of skin in Blender's Cycles, from the OSL header and the LUT that is embedded in it.

shadefit bake --engine blender -o out
python blender_skin.py out skin.png    # with the bpy package, or: blender -b -P blender_skin.py -- ...
"""

import sys
from pathlib import Path

import bpy

baked, picture = (Path(word).resolve() for word in sys.argv[-2:])

SHADER = f"""
{(baked / "shaders/osl/skin.osl").read_text()}
shader skin(vector light = vector(-0.8, 0.36, 0.48), output closure color Light = 0) {{
    float curvature = 0.1;  // The ball's radius is 10 mm.
    vector lit = sf_skin_human_diffuse_embedded(dot(N, light), curvature);
    Light = color(0.62, 0.42, 0.33) * color(lit) * emission();
}}
"""

# The bpy package needs this to find its OSL compiler. Blender itself does not.
bpy.utils.expose_bundled_modules()
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.engine = "CYCLES"
scene.cycles.shading_system = True
scene.cycles.samples, scene.cycles.use_denoising = 4, False
scene.render.resolution_x = scene.render.resolution_y = 256
scene.view_settings.view_transform = "Standard"
scene.render.dither_intensity = 0

bpy.ops.object.camera_add(location=(0, 0, 5))
scene.camera = bpy.context.object
scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2
bpy.ops.mesh.primitive_uv_sphere_add(segments=96, ring_count=48, radius=0.95)
bpy.ops.object.shade_smooth()

material = bpy.data.materials.new("skin")
bpy.context.object.data.materials.append(material)
source = bpy.data.texts.new("skin.osl")
source.write(SHADER)
tree = material.node_tree
node = tree.nodes.new("ShaderNodeScript")
node.script = source
tree.links.new(node.outputs["Light"], tree.nodes["Material Output"].inputs["Surface"])

scene.render.filepath = str(picture)
bpy.ops.render.render(write_still=True)
