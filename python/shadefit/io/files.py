"""Safe writing, and errors that name the file."""

import contextlib
import contextvars
import functools
import logging
import os
import secrets
import sys
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]
Bytes = bytes | bytearray
#: A file's content, where joining it would double the memory.
Pieces = list[Bytes]

_log = logging.getLogger("shadefit")
_locked: contextvars.ContextVar[tuple[Path, ...]] = contextvars.ContextVar("locked", default=())
_watchers: list[set[Path]] = []
_WRITES = os.O_WRONLY | os.O_RDWR


def note_read(path: PathLike) -> None:
    """Tells `files_read` of a file that something other than Python opened."""
    sys.audit("shadefit.read", path)


@functools.cache
def _watch_reads() -> None:
    # An audit hook sees what users' own Python code opens, too. It cannot be removed again.
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        is_read = event == "shadefit.read" or (event == "open" and not arguments[2] & _WRITES)
        if is_read and _watchers and isinstance(arguments[0], str | os.PathLike):
            _watchers[-1].add(Path(arguments[0]).absolute())

    sys.addaudithook(hook)


@contextlib.contextmanager
def files_read() -> Iterator[set[Path]]:
    """Collects the files that any thread tries to read."""
    _watch_reads()
    _watchers.append(set())
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


@contextlib.contextmanager
def reading(path: PathLike) -> Iterator[Path]:
    """Prefixes the file's name to any ValueError raised while it is being read."""
    note_read(path)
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


def remove(path: Path, why: str) -> None:
    """The commands print what this logs."""
    path.unlink()
    _log.info("removed %s, %s", path, why)


def _lock(folder: Path, held: contextlib.ExitStack) -> bool:
    """Waits for other runs. Some network drives cannot lock a folder."""
    if sys.platform == "win32":
        import hashlib
        import msvcrt
        import tempfile
        import time

        # Windows locks only files, so one in the temporary folder stands for this folder.
        key = hashlib.sha256(os.fsencode(os.path.normcase(folder))).hexdigest()[:16]
        stand_in = Path(tempfile.gettempdir(), f"shadefit-{key}.lock")
        file = held.enter_context(stand_in.open("ab"))
        while True:
            with contextlib.suppress(PermissionError):
                msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
                return True
            time.sleep(0.05)
    else:
        import fcntl

        with contextlib.suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            held.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            return True
        return False


@contextlib.contextmanager
def writing_in(*folders: Path) -> Iterator[None]:
    """Makes the folders, and keeps other runs out of them. A failure leaves no new, empty one."""
    real = sorted({folder.expanduser().resolve() for folder in folders} - set(_locked.get()))
    new = {each for folder in real for each in (folder, *folder.parents) if not each.exists()}
    with contextlib.ExitStack() as held:
        held.callback(_locked.reset, _locked.set((*_locked.get(), *real)))
        try:
            for folder in real:
                folder.mkdir(parents=True, exist_ok=True)
                # A run holds the lock for as long as it has temporary files.
                for path in folder.glob(".shadefit-*.tmp") if _lock(folder, held) else ():
                    with contextlib.suppress(OSError):
                        remove(path, "which a killed run left")
            yield
        except BaseException:
            for folder in sorted(new, reverse=True):
                with contextlib.suppress(OSError):
                    folder.rmdir()
            raise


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
    # A link stays a link.
    real = {path: path.resolve() for path in contents}
    staged = {r: r.with_name(f".shadefit-{secrets.token_hex(6)}.tmp") for r in real.values()}
    with writing_in(*(path.parent for path in staged)):
        try:
            for path, content in contents.items():
                try:
                    _write(staged[real[path]], content)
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
