"""A formula's own arithmetic in Numba and in JAX, with vectors along a last axis as it has them."""

import functools

import jax
import jax.numpy as jnp
import numba
import numpy as np

_INFIX = {
    "add": "+", "subtract": "-", "multiply": "*", "divide": "/", "less": "<", "less_equal": "<=",
}  # fmt: skip
_SPELLINGS = {
    "negate": "-{}",
    "saturate": "minimum(maximum({}, f32(0)), f32(1))",
    "inverse_sqrt": "f32(1) / np.sqrt({})",
    "min": "minimum({}, {})",
    "max": "maximum({}, {})",
    "select": "where({}, {}, {})",
    "acos": "np.arccos({})",
    "atan2": "np.arctan2({}, {})",
    "pow": "{} ** {}",
    **{op: f"{{}} {symbol} {{}}" for op, symbol in _INFIX.items()},
}


def _statements(formula, index):
    """Lines that set v0, v1... `index` picks a point of an argument, as in "i" or "..."."""
    lanes = [
        f"a{n}[{index}, {k}]" if a.lanes > 1 else f"a{n}[{index}]"
        for n, a in enumerate(formula.arguments)
        for k in range(a.lanes)
    ]
    for i, (op, operands, constant, _) in enumerate(formula.tape.steps):
        call = _SPELLINGS.get(op, f"np.{op}({{}})").format(*(f"v{k}" for k in operands), "")
        yield f"v{i} = " + (
            lanes[i] if op == "input" else f"f32({constant})" if op == "constant" else call
        )


def _results(formula):
    outputs = iter(formula.tape.outputs)
    return [[f"v{next(outputs)}" for _ in range(count)] for _, count in formula.results]


def _defined(formula, lines, scope):
    names = ", ".join(f"a{n}" for n in range(len(formula.arguments)))
    exec(f"def twin({names}):\n" + "".join(f"    {line}\n" for line in lines), scope)
    return scope["twin"]


def in_numba(formula):
    """One parallel loop, with fast maths and no checks."""
    results = _results(formula)
    lines = [
        f"r{n} = np.empty({f'(len(a0), {len(r)})' if r[1:] else 'len(a0)'}, f32)"
        for n, r in enumerate(results)
    ]
    body = list(_statements(formula, "i")) + [
        f"r{n}[{f'i, {k}' if r[1:] else 'i'}] = {value}"
        for n, r in enumerate(results)
        for k, value in enumerate(r)
    ]
    lines += ["for i in prange(len(a0)):", *(f"    {line}" for line in body)]
    lines.append("return " + ", ".join(f"r{n}" for n in range(len(results))))
    scope = {"np": np, "f32": np.float32, "prange": numba.prange, "minimum": min, "maximum": max}
    scope["where"] = numba.njit(inline="always")(lambda test, a, b: a if test else b)
    return numba.njit(parallel=True, fastmath=True, error_model="numpy")(
        _defined(formula, lines, scope)
    )


def in_jax(formula, arrays):
    """A call with no arguments. The arrays are JAX's own already, so it pays for no copy."""
    packed = (
        f"np.stack(np.broadcast_arrays({', '.join(r)}), -1)" if r[1:] else r[0]
        for r in _results(formula)
    )
    lines = [*_statements(formula, "..."), f"return [{', '.join(packed)}]"]
    scope = {name: getattr(jnp, name) for name in ("minimum", "maximum", "where")}
    twin = jax.jit(_defined(formula, lines, scope | {"np": jnp, "f32": np.float32}))
    call = functools.partial(twin, *map(jnp.asarray, arrays))
    return lambda: jax.block_until_ready(call())
