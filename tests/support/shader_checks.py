"""Executes every function of a header and compares it with the core, in double."""

from dataclasses import dataclass

import numpy as np

from shadefit import _core
from shadefit.io.containers import Texture, encode_dds
from shadefit.io.lut_files import encode_for

from . import gpu
from .readers import read_dds, read_ktx2
from .shader_programs import call_statement, program, run_cpp

LANGUAGES = ("hlsl", "glsl", "wgsl", "cpp")
POINTS = 2048


@dataclass
class Batch:
    """Functions that run in one program, with the points and the answers for each."""

    formulas: list
    inputs: list
    exact: list
    uncertainty: list
    #: As float arrays, and as the bytes of their files.
    textures: list
    dds: list
    ktx2: list
    wrap: str

    def body(self, language, text, name_of):
        blocks, read, written = [], 0, 0
        for formula, inputs, exact in zip(self.formulas, self.inputs, self.exact, strict=True):
            blocks.append(
                call_statement(
                    language, text, formula, name_of,
                    lambda k, first=read: f"source[{(first + k) * POINTS}u + i]",
                    lambda k, x, first=written: f"results[{(first + k) * POINTS}u + i] = {x};",
                )
            )  # fmt: skip
            read, written = read + len(inputs), written + len(exact)
        return "\n".join(blocks)

    def images(self, language):
        """The files as users get them: DDS for one API and KTX2 for the others."""
        if language == "hlsl" or None in self.ktx2:
            return [read_dds(content) for content in self.dds]
        return [read_ktx2(content) for content in self.ktx2]


def _batch(formulas, luts):
    batch = Batch(formulas, [], [], [], [], [], [], "repeat")
    step = 0.0
    for argument in formulas[0].textures:
        if lut := luts.get(argument.name):
            # A lookup must not care about the wrap mode, so it gets the one that would show it.
            texels, dds, ktx2 = lut.texture, encode_for("a.dds", lut), encode_for("a.ktx2", lut)
            step = max(step, (lut.texel == "unorm8") / 255)
        else:
            texels = np.random.default_rng(0).random((*[8] * argument.lanes, 4)).astype(np.float16)
            dds, ktx2 = encode_dds(Texture.from_arrays([texels])), None
            batch.wrap = "repeat" if argument.repeats else "clamp-to-edge"
        batch.textures.append(np.ascontiguousarray(texels, np.float32))
        batch.dds.append(dds)
        batch.ktx2.append(ktx2)
    for formula in formulas:
        batch.inputs.append(formula.sample_domain(POINTS, seed=1))
        exact, uncertainty = formula.reference(batch.inputs[-1], batch.textures, step)
        batch.exact.append(np.array(exact))
        batch.uncertainty.append(np.array(uncertainty))
    return batch


def batches_of(formulas, luts=()):
    """`luts` feed the texture arguments that bear their names; others get random texels."""
    groups = [[f for f in formulas if not f.textures], *([f] for f in formulas if f.textures)]
    return [_batch(group, {lut.name: lut for lut in luts}) for group in groups if group]


def faults_in(batch, results):
    """A line for each function whose results are not those of the core."""
    faults, rows = [], iter(np.reshape(results, (-1, batch.exact[0].shape[1])))
    for formula, inputs, exact, uncertainty in zip(
        batch.formulas, batch.inputs, batch.exact, batch.uncertainty, strict=True
    ):
        got = np.array([next(rows) for _ in exact])
        error, size = np.abs(got - exact), np.maximum(1, np.abs(exact))
        # The uncertainty is the spread of 24 random roundings, so the worst case lies a few times out.
        wrong = ~(error <= 4 * uncertainty + 1e-6 * size)
        if wrong.any():
            lane, point = np.argwhere(wrong)[0]
            faults.append(
                f"{formula.name}: output {lane} is {got[lane, point]}, not {exact[lane, point]}, at "
                f"{[float(column[point]) for column in inputs]} ({wrong.sum()} such values)"
            )
        # Or a formula that float32 ruins would pass, by being uncertain everywhere.
        is_coarse = batch.textures or formula.half_steps
        if (share := np.mean(error <= (1e-2 if is_coarse else 1e-3) * size)) < 0.98:
            faults.append(f"{formula.name}: only {share:.1%} of its results are accurate")
    return faults


def execute(language, text, header_name, batch):
    body = batch.body(language, text, lambda name: _core.emitted_name("sf_", header_name, name))
    buffers = POINTS, np.concatenate(batch.inputs, dtype="f4"), POINTS * sum(map(len, batch.exact))
    if language == "cpp":
        volumes = [t if t.ndim == 4 else t[None] for t in batch.textures]
        return run_cpp(text, body, *buffers, volumes, batch.wrap == "repeat")
    images = batch.images(language)
    code = gpu.module_code(language, program(language, text, body, images))
    return gpu.run(code, *buffers, images, batch.wrap)


def assert_runs_everywhere(formula, luts=()):
    """For one formula's own header: that of a fit, say, or of a LUT's lookup."""
    (batch,) = batches_of([formula], luts)
    for language in LANGUAGES:
        results = execute(language, formula.emit(language), formula.name, batch)
        assert not faults_in(batch, results), language
