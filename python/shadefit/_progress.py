"""Progress bars, which appear only once work has run long enough to need one."""

import sys
import time
from collections.abc import Iterable
from typing import Any, TypeVar

Item = TypeVar("Item")

_PATIENCE_SECONDS = 2.0


def _bar(items: Any = None, **options: Any) -> Any:
    from tqdm import tqdm

    # Terminals and notebooks get a bar; build logs do not.
    hidden = False if "ipykernel" in sys.modules else None
    return tqdm(items, leave=False, disable=hidden, **options)


def progress(items: Iterable[Item], label: str) -> Iterable[Item]:
    """The items, with a bar while they are used."""
    bar: Iterable[Item] = _bar(items, desc=label, delay=_PATIENCE_SECONDS / 4)
    return bar


class CallProgress:
    """The bar of one call into C++, which drives it."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _PATIENCE_SECONDS
        self._bar: Any = None

    def show(self, share: float) -> None:
        if self._bar is None and time.monotonic() >= self._due:
            self._bar = _bar(total=1.0, desc="shadefit", bar_format="{l_bar}{bar}| {elapsed}")
        if self._bar is not None:
            self._bar.n = share
            self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
