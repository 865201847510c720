"""Draws the pictures of the README, and of the pages on lights, effects and previews."""

import io
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from shadefit import preview
from shadefit.io.files import write_file

DOCS = Path(__file__).resolve().parents[1] / "docs"


def save(name: str, rows: list[list[preview.Picture]]) -> None:
    radiance = np.vstack([np.hstack([picture.radiance for picture in row]) for row in rows])
    stream = io.BytesIO()
    Image.fromarray(preview.Picture(radiance).srgb()).save(
        stream, "PNG" if name.endswith(".png") else "JPEG", quality=90, subsampling=0, optimize=True
    )
    write_file(DOCS / name, stream.getvalue())


def main() -> None:
    materials: list[Any] = [
        (preview.Fuzz(crush=1.2), "cloth", preview.Lighting(light=1.7, ambient=0.35)),
        (preview.Skin(), "sphere", preview.Lighting(-1.15, 0.45, 1.3, 0.12)),
        (preview.Wet(), "sphere", None),
        (preview.Aniso(), "sphere", None),
    ]
    scenes = preview.Eye(), preview.Rain(), preview.Ripples(), preview.Layers()
    effects = [preview.render(scene, size=256) for scene in scenes]
    save(
        "preview.png",
        [[preview.render(look, shape, light, 256) for look, shape, light in materials], effects],
    )
    save("pictures/effects.jpg", [effects])
    pairs = [preview.compare(look, shape, light, 192) for look, shape, light in materials]
    for pair in pairs:
        print(np.abs(pair.shader.radiance - pair.truth.radiance).sum() / pair.truth.radiance.sum())
    save("pictures/preview.jpg", [[p.shader for p in pairs], [p.truth for p in pairs]])
    roads = [preview.WetRoad(*wetness) for wetness in ((0, 0), (0.72, 0), (0.86, 0.45))]
    save("pictures/lights.jpg", [[preview.render(road, size=320) for road in roads]])


if __name__ == "__main__":
    main()
