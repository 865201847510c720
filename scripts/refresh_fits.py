"""Writes what the default recipe gives into fits/, for every topic or for those named."""

import json
import sys
from pathlib import Path

from shadefit.bake import Recipe, topics
from shadefit.bake.products import facts_of, headers_of
from shadefit.io.files import write_files

FITS = Path(__file__).resolve().parents[1] / "fits"


def main() -> None:
    files = {}
    for header in headers_of(Recipe.parse({name: {} for name in sys.argv[1:] or topics.NAMES})):
        files[FITS / "constants" / f"{header.name}.json"] = (
            json.dumps(facts_of(header), indent=1) + "\n"
        )
        for language in ("hlsl", "glsl"):
            files[FITS / language / f"{header.name}.{language}"] = header.emit(language)
    write_files({path: text.encode() for path, text in files.items()})


if __name__ == "__main__":
    main()
