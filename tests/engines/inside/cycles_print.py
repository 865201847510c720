"""Runs in the engines' Python. It shades one pixel with each OSL file, so that each prints its results."""

import sys

import bpy

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.utils.expose_bundled_modules()

scene = bpy.context.scene
scene.render.engine, scene.cycles.shading_system = "CYCLES", True
scene.cycles.samples, scene.cycles.use_denoising = 1, False
scene.render.resolution_x = scene.render.resolution_y = 4
bpy.ops.object.camera_add(location=(0, 0, 5))
scene.camera = bpy.context.object
bpy.ops.mesh.primitive_plane_add(size=50)
material = bpy.data.materials.new("printer")
bpy.context.object.data.materials.append(material)
for path in sys.argv[1:]:
    tree = material.node_tree
    node = tree.nodes.new("ShaderNodeScript")
    node.mode, node.filepath = "EXTERNAL", path
    tree.links.new(node.outputs["Light"], tree.nodes["Material Output"].inputs["Surface"])
    bpy.ops.render.render()
