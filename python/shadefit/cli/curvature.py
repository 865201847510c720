"""Add the skin shader's packed curvature to a mesh."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    from ..io.engines import add_engine_option
    from ..io.units import UNITS_HELP
    from ..skin._curvature import BLUR

    parser.add_argument("mesh", type=Path, help="OBJ, PLY, glTF or GLB")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="FILE", help="GLB or PLY"
    )
    parser.add_argument(
        "--units", metavar="UNIT", help=f"{UNITS_HELP}; needed for OBJ and PLY (glTF: m)"
    )
    parser.add_argument(
        "--blur",
        type=float,
        default=BLUR,
        metavar="MM",
        help=f"along the surface (default: {BLUR:g})",
    )
    parser.add_argument(
        "--max-curvature",
        type=float,
        default=1.0,
        metavar="K",
        help="of byte 255, in 1/mm (default: 1)",
    )
    parser.add_argument(
        "--file-normals", action="store_true", help="follow the file's normals, not the geometry"
    )
    parser.add_argument(
        "--scattering",
        metavar="PROFILE",
        help="also write the bytes of scattered_light, for human, a measured material or a CSV file",
    )
    add_engine_option(parser)


def run(arguments: argparse.Namespace) -> int:
    import numpy as np

    from ..skin import Profile
    from ..skin.mesh_files import bake_curvature

    name, profile = arguments.scattering, None
    if name == "human":
        profile = Profile.deon_luebke()
    elif name:
        profile = Profile.from_csv(name) if Path(name).suffix else Profile.dipole(name)
    result = bake_curvature(
        arguments.mesh,
        arguments.output,
        arguments.units,
        arguments.blur,
        arguments.max_curvature,
        arguments.file_normals,
        profile,
        arguments.engine,
    )
    size = " x ".join(f"{np.ptp(axis):.4g}" for axis in result.vertices.T)
    print(
        f"{arguments.output}: {len(result.k1)} vertices, {size} mm; median k1 "
        f"{np.median(result.k1):.3g}/mm, {np.mean(result.k1 > arguments.max_curvature):.1%} above "
        f"{arguments.max_curvature:g}/mm"
    )
    return 0
