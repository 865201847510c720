"""Fits as JSON. The formula is stored whole, so a file outlives changes to the library's own."""

import json
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from .. import _core
from .schema import Schema, check_version

VERSION = 1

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
    version: Literal[1]
    name: str
    summary: str
    provenance: Literal["published", "reconstructed", "ours"]
    source: str
    inputs: list[_Input]
    params: dict[str, float]
    relative: bool
    max_error: float
    rms_error: float
    # The first steps are the inputs, then the parameters.
    steps: list[_Step]
    outputs: list[_Index]
    preview_inputs: list[list[float]]
    preview_target: list[list[float]]


def encode(fit: _core.Fit) -> bytes:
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
        "steps": [dict(zip(_Step.model_fields, step, strict=True)) for step in fit.model.steps],
        "outputs": fit.model.outputs,
        "preview_inputs": [column.tolist() for column in fit.preview.x],
        "preview_target": [column.tolist() for column in fit.preview.y],
    }
    saved = _SavedFit.parse(fields).model_dump(exclude_defaults=True)
    lines = (f" {json.dumps(key)}: {json.dumps(value)}" for key, value in saved.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()


def decode(content: bytes) -> _core.Fit:
    data = json.loads(content)
    check_version(data, VERSION)
    saved = _SavedFit.parse(data)
    steps = [(step.op, step.operands, step.value, step.name) for step in saved.steps]
    fit = _core.Fit(
        saved.name,
        _core.About(saved.summary, _core.Provenance.__members__[saved.provenance], saved.source),
        [
            _core.Variable(x.name, _core.Range(x.low, x.high, x.open_low, x.open_high))
            for x in saved.inputs
        ],
        list(saved.params),
        np.array(list(saved.params.values())),
        _core.Tape(len(saved.inputs) + len(saved.params), steps, saved.outputs),
        saved.relative,
        saved.max_error,
        saved.rms_error,
        _core.Table(list(np.array(saved.preview_inputs)), list(np.array(saved.preview_target))),
    )
    fit.formula()  # Raises now, not at first use, if the steps make no formula.
    return fit
