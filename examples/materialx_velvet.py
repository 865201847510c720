"""A ball of crushed velvet, from our MaterialX node, drawn by MaterialX's own GLSL renderer.

shadefit bake --engine blender -o out
python materialx_velvet.py out velvet.png    # It needs a display; xvfb-run will do.
"""

import shutil
import sys
import tempfile
from pathlib import Path

import MaterialX as mx
from MaterialX import PyMaterialXRender, PyMaterialXRenderGlsl

baked, picture = map(Path, sys.argv[1:])

document = mx.createDocument()
mx.loadLibraries(mx.getDefaultDataLibraryFolders(), mx.getDefaultDataSearchPath(), document)
ours = mx.createDocument()
mx.readFromXmlFile(ours, str(baked / "shaders/materialx/fuzz.mtlx"))
document.importLibrary(ours)
graph = document.addNodeGraph("ball")


def node(category: str, kind: str, **inputs: object) -> mx.Node:
    """An input is a value, a node, or a node and the name of one of its outputs."""
    made = graph.addNode(category, "", kind)
    for name, source in inputs.items():
        name = name.removesuffix("_")
        if isinstance(source, tuple):
            port = made.addInput(name, "vector3")
            port.setNodeName(source[0].getName())
            port.setOutputString(source[1])
        elif isinstance(source, mx.Node):
            made.setConnectedNode(name, source)
        else:
            made.setInputValue(name, source)
    return made


# The ball's normal, from the texture coordinates of the picture.
uv = node("subtract", "vector2", in1=node("texcoord", "vector2"), in2=0.5)
xy = node("multiply", "vector2", in1=uv, in2=2 / 0.95)
z2 = node("subtract", "float", in1=1.0, in2=node("dotproduct", "float", in1=xy, in2=xy))
x, y = (node("extract", "float", in_=xy, index=lane) for lane in (0, 1))
n = node(
    "combine3",
    "vector3",
    in1=x,
    in2=y,
    in3=node("sqrt", "float", in_=node("max", "float", in1=z2, in2=0.0)),
)

light, base = mx.Vector3(-0.8, 0.36, 0.48), mx.Vector3(0.12, 0.004, 0.015)
velvet = node(
    "sf_fuzz_crushed_velvet_direct_light", "multioutput",
    n=n, comb=mx.Vector3(0, -1, 0), u=light, v=mx.Vector3(0, 0, 1),
    albedo=mx.Vector3(0.9, 0.35, 0.4), base_albedo=base,
)  # fmt: skip
cosine = node("clamp", "float", in_=node("dotproduct", "float", in1=n, in2=light))
lambert = node("multiply", "vector3", in1=base, in2=cosine)
under = node("multiply", "vector3", in1=(velvet, "out_base_attenuation"), in2=lambert)
sheen = node("multiply", "vector3", in1=(velvet, "out_scattered"), in2=3.14159265)
colour = node("convert", "color3", in_=node("add", "vector3", in1=sheen, in2=under))
output = graph.addOutput("colour", "color3")
output.setConnectedNode(colour)

surface = document.addNode("surface_unlit", "surface", "surfaceshader")
surface.addInput("emission_color", "color3").setConnectedOutput(output)
document.addMaterialNode("velvet", surface)

baker = PyMaterialXRenderGlsl.TextureBaker.create(256, 256, PyMaterialXRender.BaseType.UINT8)
with tempfile.TemporaryDirectory() as folder:
    baker.bakeAllMaterials(document, mx.getDefaultDataSearchPath(), f"{folder}/baked.mtlx")
    shutil.copy(next(Path(folder).glob("*.png")), picture)
