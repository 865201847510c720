"""Writing a bake to a folder, and telling whether a folder is stale."""

import functools
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from .. import __version__
from .._products import Products
from ..io.files import PathLike, check_writable, reading, remove, writing_in
from ..io.outputs import digest_of, digest_on_disk, publish
from ..io.schema import Schema, check_version
from .kept import NotSearchedError
from .products import facts_of, files_of, headers_of
from .recipe import Options, Recipe

MANIFEST = "manifest.json"
REPORT = "report.html"
VERSION = 1


class _Manifest(Schema):
    format: Literal["shadefit manifest"]
    version: Literal[1]
    shadefit: str
    #: The subcommand that owns the folder.
    command: str = "bake"
    options: dict[str, Any]
    headers: list[dict[str, Any]]
    #: The SHA-256 of each file, by its path in the folder.
    files: dict[str, str]


def _manifest(
    options: Options, headers: list[Products], digests: Mapping[str, str], command: str = "bake"
) -> bytes:
    manifest = _Manifest(
        format="shadefit manifest",
        version=1,
        shadefit=__version__,
        command=command,
        options=options.model_dump(),
        headers=[facts_of(header) for header in headers],
        files=dict(sorted(digests.items())),
    )
    return (manifest.model_dump_json(indent=1) + "\n").encode()


def _earlier_files(folder: Path, command: str = "bake") -> dict[str, str]:
    """What the last bake into the folder wrote."""
    if not (folder / MANIFEST).is_file():
        return {}
    with reading(folder / MANIFEST) as path:
        try:
            data = json.loads(path.read_bytes())
            check_version(data, VERSION)
            manifest = _Manifest.parse(data)
        except ValueError as error:
            raise ValueError(
                f"not a manifest that can be replaced ({error}). Delete it, or bake elsewhere"
            ) from None
    if manifest.command != command:
        raise ValueError(
            f"{folder} holds the results of `shadefit {manifest.command}`, which would be lost: "
            "choose another folder"
        )
    inside = folder.resolve()
    return {
        name: digest
        for name, digest in manifest.files.items()
        if (folder / name).resolve().is_relative_to(inside)
    }


def _left_over(folder: Path, earlier: Mapping[str, str], now: Mapping[str, str]) -> list[str]:
    """Files that only an earlier recipe made. One that has been edited since is the user's."""
    return [
        name
        for name, digest in earlier.items()
        if name not in now and digest_on_disk(folder / name) == digest
    ]


def _contents(headers: list[Products], options: Options) -> dict[str, bytes]:
    return {name: text for header in headers for name, text in files_of(header, options).items()}


def bake(
    recipe: Recipe, folder: PathLike, previews: bool = False, report: bool = True
) -> list[Path]:
    """Bake into the folder, and return the files. If it fails, the folder is as it was."""

    def figures() -> Mapping[str, Any]:
        from .previews import previews_of

        return previews_of(recipe)

    make = functools.partial(headers_of, recipe)
    return write_folder(
        make, recipe.options, Path(folder), (figures if previews else dict) if report else None
    )


def write_folder(
    make: Callable[[], list[Products]],
    options: Options,
    folder: Path,
    make_figures: Callable[[], Mapping[str, Any]] | None = dict,
    command: str = "bake",
) -> list[Path]:
    """The makers do the slow work, and are called only once the folder is known to be usable.

    With no `make_figures` there is no report.
    """
    folder = folder.expanduser()
    check_writable(folder, is_folder=True)
    _earlier_files(folder, command)
    figures, headers = make_figures() if make_figures else None, make()
    files = _contents(headers, options)
    if figures is not None:
        from .report import render_report

        files[REPORT] = render_report(headers, figures).encode()
    digests = {name: digest_of(name, content) for name, content in files.items()}
    files[MANIFEST] = _manifest(options, headers, digests, command)
    with writing_in(folder):
        earlier = _earlier_files(folder, command)
        left_over = _left_over(folder, earlier, digests)
        publish(folder, files, {**earlier, MANIFEST: None})
        for name in left_over:
            # On a disk that ignores case, a renamed material's old name is the new file.
            if name.lower() not in map(str.lower, files):
                remove(folder / name, "which only an earlier run made")
    return [folder / name for name in files]


def stale_files(recipe: Recipe, folder: PathLike) -> list[str]:
    """The files that a bake would change, add or remove. It writes nothing."""
    folder = Path(folder).expanduser()
    earlier = _earlier_files(folder)
    if not earlier:
        return [MANIFEST]
    try:
        headers = headers_of(recipe, may_search=False)
    except NotSearchedError as error:
        return [str(error)]
    files = _contents(headers, recipe.options)
    digests = {name: digest_of(name, content) for name, content in files.items()}
    # The report's pictures vary with matplotlib's version, and its numbers are in the manifest.
    digests |= {REPORT: earlier[REPORT]} if REPORT in earlier else {}
    digests[MANIFEST] = digest_of(MANIFEST, _manifest(recipe.options, headers, digests))
    changed = [name for name, digest in digests.items() if digest_on_disk(folder / name) != digest]
    return changed + _left_over(folder, earlier, digests)
