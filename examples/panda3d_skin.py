"""A ball of skin in Panda3D, lit through the baked LUT.

shadefit bake --engine panda3d -o out
python panda3d_skin.py out skin.png
"""

import sys
from pathlib import Path

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, Filename, SamplerState, Shader, loadPrcFileData

baked, picture = map(Path, sys.argv[1:])

VERTEX = """#version 330
in vec4 p3d_Vertex;
out vec2 place;
void main() {
    place = p3d_Vertex.xz;
    gl_Position = vec4(place, 0.0, 1.0);
}
"""
FRAGMENT = f"""#version 330
{(baked / "shaders/glsl/skin.glsl").read_text()}
uniform sampler2D skin_lut;
uniform vec3 light;
in vec2 place;
out vec4 colour;
void main() {{
    vec2 xy = place / 0.95;
    if (dot(xy, xy) > 1.0) discard;
    vec3 n = vec3(xy, sqrt(1.0 - dot(xy, xy)));
    float curvature = 0.1;  // The ball's radius is 10 mm.
    vec3 lit = sf_skin_human_diffuse_lut(skin_lut, dot(n, light), curvature);
    colour = vec4(pow(vec3(0.62, 0.42, 0.33) * lit, vec3(1.0 / 2.2)), 1.0);
}}
"""

loadPrcFileData("", "window-type offscreen\nwin-size 256 256\naudio-library-name null")
# Otherwise Panda3D may rescale a table whose sides are not powers of two.
loadPrcFileData("", "textures-power-2 none")
app = ShowBase()
lut = app.loader.loadTexture(
    Filename.from_os_specific(str(baked.resolve() / "luts/skin_human_diffuse.dds"))
)
lut.set_minfilter(SamplerState.FT_linear)
card = CardMaker("ball")
card.set_frame_fullscreen_quad()
ball = app.render2d.attach_new_node(card.generate())
ball.set_shader(Shader.make(Shader.SL_GLSL, VERTEX, FRAGMENT))
ball.set_shader_inputs(skin_lut=lut, light=(-0.8, 0.36, 0.48))
app.graphicsEngine.render_frame()
app.win.save_screenshot(Filename.from_os_specific(str(picture.resolve())))
