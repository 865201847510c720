"""Fits as JSON. The formula is stored whole, so a file outlives changes to the library's own."""

import hashlib
import json
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from .. import _core
from .schema import Schema, check_version

VERSION = 2

_Index = Annotated[int, Field(ge=0, le=100_000)]


class _Input(Schema):
    name: str
    low: float
    high: float
    open_low: bool = False
    open_high: bool = False


class _Step(Schema):
    op: str
    operands: list[_Index] = []
    value: float = 0.0
    name: str = ""


class _SavedFit(Schema):
    format: Literal["shadefit fit"]
    version: Literal[1, 2]
    name: str
    summary: str
    provenance: Literal["published", "reconstructed", "ours"]
    source: str
    inputs: list[_Input]
    params: dict[str, float]
    relative: bool
    max_error: float
    rms_error: float
    # Version 1 had none of these six.
    precision: Literal["float", "half"] = "float"
    proven_error: float | None = None
    held_out_error: float | None = None
    remarks: list[str] = []
    digest: str = ""
    #: For a recipe's search: a hash of its target and its settings.
    made_from: str = ""
    # The first steps are the inputs, then the parameters: by name, or else in the order above.
    steps: list[_Step]
    outputs: list[_Index]
    preview_inputs: list[list[float]]
    preview_target: list[list[float]]


def _digest(saved: _SavedFit) -> str:
    """Of all that the stated errors rest on, so that an edit to any of it is noticed."""
    facts = saved.model_dump(
        exclude={"name", "summary", "provenance", "source", "digest", "made_from"}
    )
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()[:16]


def encode(fit: _core.Fit, made_from: str = "") -> bytes:
    steps = [dict(zip(_Step.model_fields, step, strict=True)) for step in fit.model.steps]
    fields = {
        "format": "shadefit fit",
        "version": VERSION,
        "name": fit.name,
        "summary": fit.about.summary,
        "provenance": fit.about.provenance.name,
        "source": fit.about.source,
        "inputs": [
            {"name": x.name} | {key: getattr(x.range, key) for key in list(_Input.model_fields)[1:]}
            for x in fit.inputs
        ],
        "params": dict(zip(fit.parameter_names, fit.constants.tolist(), strict=True)),
        "relative": fit.relative,
        "max_error": fit.max_error,
        "rms_error": fit.rms_error,
        "precision": fit.precision.name,
        "proven_error": fit.proven_error,
        "held_out_error": fit.held_out_error,
        "remarks": fit.remarks,
        "made_from": made_from,
        "steps": steps,
        "outputs": fit.model.outputs,
        "preview_inputs": [column.tolist() for column in fit.preview.x],
        "preview_target": [column.tolist() for column in fit.preview.y],
    }
    # Formatters sort an object's keys.
    for step, name in zip(steps[len(fit.inputs) :], fit.parameter_names, strict=False):
        step["name"] = name
    parsed = _SavedFit.parse(fields)
    saved = parsed.model_dump(exclude_defaults=True) | {"digest": _digest(parsed)}
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in saved.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def _parameter_names(saved: _SavedFit) -> list[str]:
    names = [step.name for step in saved.steps[len(saved.inputs) :][: len(saved.params)]]
    if not any(names):
        return list(saved.params)
    if sorted(names) != sorted(saved.params):
        raise ValueError(f"its params must be {', '.join(names)}, as its steps name them")
    return names


def _fit_of(saved: _SavedFit) -> _core.Fit:
    names = _parameter_names(saved)
    steps = [(s.op, s.operands, s.value, "" if s.op == "input" else s.name) for s in saved.steps]
    return _core.Fit(
        saved.name,
        _core.About(saved.summary, _core.Provenance.__members__[saved.provenance], saved.source),
        [
            _core.Variable(x.name, _core.Range(x.low, x.high, x.open_low, x.open_high))
            for x in saved.inputs
        ],
        names,
        np.array([saved.params[name] for name in names]),
        _core.Tape(len(saved.inputs) + len(saved.params), steps, saved.outputs),
        saved.relative,
        saved.max_error,
        saved.rms_error,
        _core.Table(list(np.array(saved.preview_inputs)), list(np.array(saved.preview_target))),
        _core.Precision.__members__[saved.precision],
        saved.proven_error,
        saved.held_out_error,
        saved.remarks,
    )


def _parsed(content: bytes) -> _SavedFit:
    data = json.loads(content)
    check_version(data, VERSION)
    return _SavedFit.parse(data)


def origin_of(content: bytes) -> tuple[str, bool]:
    """Its `made_from`, and whether it has been edited since it was saved."""
    saved = _parsed(content)
    return saved.made_from, saved.digest != _digest(saved)


def decode(content: bytes) -> _core.Fit:
    """A file that was edited, or is from version 1, is checked again on its stored points."""
    saved = _parsed(content)
    columns = saved.preview_inputs, saved.preview_target
    if tuple(map(len, columns)) != (len(saved.inputs), len(saved.outputs)) or (
        len({len(column) for part in columns for column in part}) > 1
    ):
        raise ValueError("its preview needs columns of one length, for each input and output")
    fit = _fit_of(saved)
    return fit if saved.digest == _digest(saved) else fit.rechecked()
