"""Draws the README's picture."""

from pathlib import Path

import numpy as np

from shadefit.preview import Aniso, Fuzz, Lighting, Picture, Skin, Wet, render

PICTURE = Path(__file__).resolve().parents[1] / "docs" / "preview.png"

if __name__ == "__main__":
    pictures = [
        render(Fuzz(crush=1.5), "cloth", Lighting(light=1.5), 256),
        render(Skin(), lighting=Lighting(-1.3, 0.4, 1.3, ambient=0.02), size=256),
        render(Wet(), size=256),
        render(Aniso(), lighting=Lighting(light=0.5), size=256),
    ]
    Picture(np.hstack([picture.radiance for picture in pictures])).save(PICTURE)
