"""Prefilter an environment map for a lobe, and project it to spherical harmonics."""

import argparse
from pathlib import Path
from typing import Any

from .simplify import _constant, _range


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("files", type=Path, nargs="+", metavar="FILE", help="an EXR or HDR map, or six faces")
    add("-o", "--output", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    add("--name", help="starts each file's name (default: the first file's)")
    add("--size", type=int, help="of the top level's faces (default: 256, or 64 for sheen)")
    add("--levels", type=int, help="default: down to 8 texels a side")
    add("--bands", type=int, default=3, help="of spherical harmonics (default: 3)")
    add("--container", choices=("dds", "ktx2"), default="dds")
    which = parser.add_mutually_exclusive_group().add_argument
    which("--lobe", choices=("ggx", "charlie"), default="ggx")
    which("--shader", nargs=2, metavar=("FILE", "FUNCTION"), help="your own BRDF, in GLSL or HLSL")
    add("--parameter", type=_range, metavar="NAME=LOW:HIGH", help="what varies over the levels")
    add(
        "--fixed",
        nargs="+",
        type=_constant,
        default=[],
        metavar="NAME=VALUE",
        help="the shader's other arguments",
    )


def _lobe_of(arguments: argparse.Namespace) -> Any:
    from .. import lobes
    from .._custom.importing import shader

    parameters = dict([arguments.parameter] if arguments.parameter else [])
    if not arguments.shader:
        if arguments.fixed:
            raise ValueError("--fixed goes only with --shader")
        return getattr(lobes, arguments.lobe.upper()).within(**parameters)
    if not parameters:
        raise ValueError("--shader needs --parameter, which names its roughness and that range")
    fixed = {name: values if len(values) > 1 else values[0] for name, values in arguments.fixed}
    return lobes.Lobe(shader(Path(arguments.shader[0]), arguments.shader[1]), parameters, fixed)


def _as_report(data: Any) -> dict[str, Any]:
    if data["version"] != 1 or "spherical_harmonics" not in data:
        raise ValueError
    return dict(data)


def run(arguments: argparse.Namespace) -> int:
    from .. import lights
    from ..io import outputs
    from ..io.environments import read_environment
    from ..io.files import check_writable, reading, writing_in

    folder, source = arguments.output.expanduser(), arguments.files[0]
    check_writable(folder, is_folder=True)
    lobe = _lobe_of(arguments)
    environment = read_environment(arguments.files)
    with reading(source):
        harmonics = lights.spherical_harmonics(environment, arguments.bands)
    probe = lights.prefilter(environment, lobe, arguments.size, arguments.levels)
    stem = f"{arguments.name or source.stem}_{lobe.name}"
    files = {f"{stem}.{arguments.container}": probe.encode(arguments.container)}
    report = {
        "version": 1,
        "lobe": lobe.name,
        "size": probe.levels[0].shape[1],
        "parameter": probe.parameter,
        "values": probe.values,
        "spherical_harmonics": harmonics.tolist(),
    }
    with writing_in(folder):
        earlier = outputs.read_record(folder / f"{stem}.json", _as_report) or {}
        record = outputs.record_of(folder, files, source, earlier, [])
        if not arguments.name:
            outputs.check_source(folder, source.stem, earlier, record)
        files[f"{stem}.json"] = outputs.encode_record(report | record)
        listed = outputs.listing_of(earlier, []) | {f"{stem}.json": None}
        outputs.publish(folder, files, listed, arguments.files)
    values = ", ".join(f"{value:.3g}" for value in probe.values)
    print(f"{folder / next(iter(files))}: its levels have {probe.parameter} {values}")
    return 0
