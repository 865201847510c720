"""Searched formulas, kept beside the recipe so that a rebake is quick and gives the same code."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from .._custom.targets import Target
from .._fit import Fit
from ..io import saved_fit
from ..io.files import check_writable, note_read, reading, write_file

_PROBES = 4096


class NotSearchedError(Exception):
    """A check met a formula that a bake would search for. Its argument is the file."""


def identity_of(data: Target) -> Any:
    """What a target computes, however its file is formatted or commented."""
    if data.tape:
        return [step[:3] for step in data.tape.steps], data.tape.outputs
    columns = [*(data.x or []), *(data.y or [])]
    if data.function:
        ends = np.array(list(data.domain.values()))
        points = np.random.Generator(np.random.PCG64(0)).uniform(
            ends[:, 0], ends[:, 1], (_PROBES, len(ends))
        )
        columns = data.function(list(points.T))
    return np.array(columns, np.float32).tolist()


@dataclass(frozen=True)
class Keeper:
    folder: Path
    may_search: bool = True

    def found(self, name: str, facts: Any, search: Callable[[Fit | None], Fit]) -> Fit:
        """The kept formula if it came from these facts. If not, it is the start of a new search."""
        path = self.folder / f"{name}.found.json"
        origin = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]
        earlier = None
        if path.exists():
            with reading(path):
                made_from, is_edited = saved_fit.origin_of(path.read_bytes())
                if made_from != origin and (is_edited or not made_from):
                    raise ValueError("it is yours, and a new search would replace it: move it away")
            earlier = Fit.load(path)
            if made_from == origin:
                return earlier
        if not self.may_search:
            raise NotSearchedError(str(path))
        check_writable(path)
        write_file(path, saved_fit.encode(search(earlier)._core, made_from=origin))
        note_read(path)
        return Fit.load(path)
