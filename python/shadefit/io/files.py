"""Safe writing, and errors that name the file."""

import contextlib
import os
import secrets
from collections.abc import Iterator, Mapping
from pathlib import Path

PathLike = str | os.PathLike[str]
Bytes = bytes | bytearray
#: A file's content, where joining it would double the memory.
Pieces = list[Bytes]


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Prefixes the file's name to any ValueError raised while it is being read."""
    try:
        yield Path(path)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def _write(path: Path, content: bytes | Pieces) -> None:
    if isinstance(content, list):
        with path.open("wb") as file:
            file.writelines(content)
    else:
        path.write_bytes(content)


def write_files(contents: Mapping[Path, bytes | Pieces]) -> None:
    """Write each file beside its destination, and rename them only once all are written.

    A failure or Ctrl-C before then leaves the earlier files whole.
    """
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            try:
                if path.is_dir():
                    raise IsADirectoryError(0, "it is a folder")
                path.parent.mkdir(parents=True, exist_ok=True)
                staged[path] = path.with_name(f".shadefit-{secrets.token_hex(6)}.tmp")
                _write(staged[path], content)
            except OSError as error:
                raise type(error)(f"cannot write {path}: {error.strerror}") from None
        _rename_all(staged)
    finally:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)


def _rename_all(staged: dict[Path, Path]) -> None:
    try:
        for path, temporary in staged.items():
            temporary.replace(path)
    except KeyboardInterrupt:
        # Half old and half new would be worse than either.
        _rename_all({path: file for path, file in staged.items() if file.exists()})
        raise


def write_file(path: PathLike, content: bytes) -> None:
    write_files({Path(path): content})
