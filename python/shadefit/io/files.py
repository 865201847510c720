"""Safe writing, and errors that name the file."""

import contextlib
import os
import secrets
from collections.abc import Collection, Iterator, Mapping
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
    except UnicodeDecodeError:
        raise ValueError(f"{path}: it is not UTF-8 text") from None
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path}: {error}") from None


def _write(path: Path, content: bytes | Pieces) -> None:
    if isinstance(content, list):
        with path.open("wb") as file:
            file.writelines(content)
    else:
        path.write_bytes(content)


def check_writable(path: Path, is_folder: bool = False) -> None:
    """For a quick error before slow work. A read-only file is one that version control has locked."""
    path = path.expanduser()
    nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
    if nearest.is_dir() != (is_folder or nearest != path):
        cause = "a folder" if nearest.is_dir() else "not a folder"
    elif not os.access(nearest, os.W_OK):
        cause = "read-only"
    else:
        return
    raise OSError(f"cannot write {path}: {'it' if nearest == path else nearest} is {cause}")


def write_files(contents: Mapping[Path, bytes | Pieces], inputs: Collection[Path] = ()) -> None:
    """Write each file beside its destination, and rename them only once all are written.

    A failure or Ctrl-C before then leaves the earlier files whole. None of `inputs` may change.
    """
    contents = {path.expanduser(): content for path, content in contents.items()}
    for path, content in contents.items():
        check_writable(path)
        pieces = content if isinstance(content, list) else [content]
        is_input = path.exists() and any(each.exists() and each.samefile(path) for each in inputs)
        if is_input and path.read_bytes() != b"".join(pieces):
            raise ValueError(f"{path} is an input, and would be replaced: write to another folder")
    new_folders = {f for path in contents for f in path.absolute().parents if not f.exists()}
    staged: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            try:
                # A link stays a link.
                real = path.resolve()
                real.parent.mkdir(parents=True, exist_ok=True)
                staged[real] = real.with_name(f".shadefit-{secrets.token_hex(6)}.tmp")
                _write(staged[real], content)
            except OSError as error:
                raise type(error)(f"cannot write {path}: {error.strerror}") from None
        _rename_all(staged)
    except BaseException:
        for temporary in staged.values():
            temporary.unlink(missing_ok=True)
        for folder in sorted(new_folders, reverse=True):
            with contextlib.suppress(OSError):
                folder.rmdir()
        raise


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
