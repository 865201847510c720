"""The one rule for which files a command may replace or remove.

A file is the command's only while a record lists it, with the hash that it still has. The record is
a manifest or a report beside the file, or for a single file a seal inside it.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from .files import Pieces, write_files, writing_in

Parsed = TypeVar("Parsed")
#: Each file's hash, by its path in the folder. The first release's reports kept none.
Listing = Mapping[str, str | None]

#: What a writer puts where `sealed` will put the file's hash.
SEAL = {"shadefit_sha256": "0" * 64}

_TEXT_SUFFIXES = (
    *(".hlsl", ".ush", ".glsl", ".gdshaderinc", ".wgsl", ".metal", ".h", ".osl", ".mtlx"),
    *(".html", ".json"),
)


def digest_of(name: str, content: bytes | Pieces) -> str:
    digest = hashlib.sha256()
    for piece in content if isinstance(content, list) else [content]:
        # Version control on Windows changes line ends, which is no edit.
        digest.update(piece.replace(b"\r\n", b"\n") if name.endswith(_TEXT_SUFFIXES) else piece)
    return digest.hexdigest()


def digest_on_disk(path: Path) -> str | None:
    return digest_of(path.name, path.read_bytes()) if path.is_file() else None


def _refusal(path: Path, is_listed: bool) -> ValueError:
    cause = "was changed after shadefit wrote it" if is_listed else "is not from an earlier run"
    return ValueError(
        f"{path} {cause}, and would be replaced: move or delete it, or write elsewhere"
    )


def publish(
    folder: Path,
    files: Mapping[str, bytes | Pieces],
    listed: Listing,
    inputs: Collection[Path] = (),
) -> None:
    """Writes all of the files or none. The record comes last among them."""
    with writing_in(*((folder / name).parent for name in files)):
        changed = {}
        for name, content in files.items():
            found = digest_on_disk(folder / name)
            # An unchanged file keeps its date, so that builds do not recompile their shaders.
            if found and found == digest_of(name, content):
                continue
            if found and (name not in listed or listed[name] not in (None, found)):
                raise _refusal(folder / name, name in listed)
            changed[folder / name] = content
        write_files(changed, inputs)


def read_record(path: Path, parse: Callable[[Any], Parsed]) -> Parsed | None:
    if not path.is_file():
        return None
    try:
        return parse(json.loads(path.read_bytes()))
    except (ValueError, LookupError, TypeError):
        raise ValueError(
            f"{path} is another program's: move it, or choose another folder"
        ) from None


def encode_record(record: Mapping[str, Any]) -> bytes:
    text = json.dumps(record, indent=1, ensure_ascii=False) + "\n"
    # Under an ASCII locale, a name from the command line holds its bytes as surrogates.
    return text.encode(errors="surrogateescape").decode(errors="replace").encode()


def listing_of(report: Mapping[str, Any], unhashed: Iterable[str]) -> dict[str, str | None]:
    """Of a material's report. One that keeps no hashes stands for the `unhashed` files."""
    return dict(report.get("sha256", dict.fromkeys(unhashed)))


def record_of(
    folder: Path,
    files: Mapping[str, bytes | Pieces],
    source: Path | None,
    earlier: Mapping[str, Any],
    unhashed: Iterable[str],
) -> dict[str, Any]:
    """The keys that a material's report gains in a folder. Its earlier files stay listed."""
    kept = {k: v for k, v in listing_of(earlier, unhashed).items() if (folder / k).is_file()}
    digests = kept | {name: digest_of(name, content) for name, content in files.items()}
    if source is None:
        return {"source": None, "sha256": digests}
    source, folder = source.resolve(), folder.resolve()
    place = os.path.relpath(source, folder) if source.anchor == folder.anchor else source
    return {"source": Path(place).as_posix(), "sha256": digests}


def check_source(
    folder: Path, name: str, earlier: Mapping[str, Any], now: Mapping[str, Any]
) -> None:
    """A name that was only taken from a file must not replace what another input gave."""
    for key in ("source", "kind"):
        if key in earlier and earlier[key] != now[key]:
            raise ValueError(
                f"{folder} holds a material called {name!r} whose {key} is {earlier[key]}: give "
                f"this one another --name, or --name {name} to replace it"
            )


def sealed(content: bytes) -> bytes:
    """With its own hash in place of the `SEAL` that it holds."""
    ((key, blank),) = SEAL.items()
    digest = hashlib.sha256(content).hexdigest().encode()
    return re.sub(rb"(%s\W+)%s" % (key.encode(), blank.encode()), lambda m: m[1] + digest, content)


def check_sealed(path: Path, unsealed_mark: bytes) -> None:
    """Before replacing a single file. The first release's have no seal, but have this mark."""
    content = path.read_bytes() if path.is_file() else b""
    ((key, blank),) = SEAL.items()
    pattern = rb"(%s\W+)[0-9a-f]{64}" % key.encode()
    blanked, seals = re.subn(pattern, lambda m: m[1] + blank.encode(), content)
    if content and (sealed(blanked) != content if seals else unsealed_mark not in content):
        raise _refusal(path, seals > 0)
