"""Runs in the engines' Python. `draw FOLDER PAGE PICTURE`, or `compile FOLDER` for its shaders."""

import base64
import functools
import http.server
import shutil
import sys
import threading
from pathlib import Path

from playwright.sync_api import sync_playwright

COMPILERS = {
    ".frag": """source => {
        const gl = (window.gl ??= document.createElement("canvas").getContext("webgl2"));
        const shader = gl.createShader(gl.FRAGMENT_SHADER);
        gl.shaderSource(shader, source);
        gl.compileShader(shader);
        const isCompiled = gl.getShaderParameter(shader, gl.COMPILE_STATUS);
        return isCompiled ? "" : gl.getShaderInfoLog(shader) || "failed";
    }""",
    ".wgsl": """async code => {
        window.device ??= await (await navigator.gpu.requestAdapter()).requestDevice();
        const info = await device.createShaderModule({code}).getCompilationInfo();
        return info.messages.map(m => `${m.lineNum}: ${m.message}`).join("\\n");
    }""",
}
FLAGS = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--enable-unsafe-webgpu"]

task, folder = sys.argv[1], Path(sys.argv[2])
handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
with (
    http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server,
    sync_playwright() as tool,
):
    threading.Thread(target=server.serve_forever, daemon=True).start()
    page = tool.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS).new_page()
    page.on("pageerror", lambda error: print(error, file=sys.stderr))
    page.goto(f"http://127.0.0.1:{server.server_port}/{sys.argv[3] if task == 'draw' else ''}")
    if task == "draw":
        page.wait_for_function("document.title == 'drawn'", timeout=120_000)
        address = page.evaluate("document.querySelector('canvas').toDataURL()")
        Path(sys.argv[4]).write_bytes(base64.b64decode(address.partition(",")[2]))
    else:
        for path in sorted(folder.iterdir()):
            print(path.name, page.evaluate(COMPILERS[path.suffix], path.read_text()) or "ok")
