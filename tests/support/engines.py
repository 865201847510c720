"""Other programs, which scripts/check_portability.sh installs under build/engines."""

import subprocess
from pathlib import Path

from shadefit.bake.products import files_of
from shadefit.bake.recipe import Options
from support.baked import default_headers
from support.data import ROOT

TOOLS = ROOT / "build/engines"
INSIDE = ROOT / "tests/engines/inside"


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def run_python(*arguments, has_display=False):
    """Blender's module needs an older NumPy than ours, so the engines have their own Python."""
    return output_of(*["xvfb-run", "-a"] * has_display, TOOLS / "env/bin/python", *arguments)


def bake_for(engine, topic, folder):
    for header in default_headers(topic):
        for name, content in files_of(header, Options.parse({"engine": engine})).items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_bytes(content)
    return folder
