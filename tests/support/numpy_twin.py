"""A formula's own arithmetic in NumPy: one ufunc a step, on whole arrays."""

import numpy as np

_SPECIAL = {
    "negate": np.negative,
    "saturate": lambda a: np.clip(a, 0, 1),
    "inverse_sqrt": lambda a: 1 / np.sqrt(a),
    "min": np.minimum,
    "max": np.maximum,
    "select": np.where,
}


def numpy_twin(formula):
    """A function from each lane of the arguments to each lane of the results."""
    tape = formula.tape
    steps, outputs = tape.steps, tape.outputs
    last_use = {operand: i for i, step in enumerate(steps) for operand in step[1]}

    def run(*lanes):
        values = dict(enumerate(lanes))
        for i, (op, operands, constant, _) in enumerate(steps):
            if op not in ("input", "constant"):
                value = (_SPECIAL.get(op) or getattr(np, op))(*(values[k] for k in operands))
                # A NumPy scalar would widen float32 arrays.
                values[i] = value if np.ndim(value) else float(value)
            values.setdefault(i, constant)
            for k in set(operands) - set(outputs):
                if last_use[k] == i:
                    del values[k]
        return [values[k] for k in outputs]

    return run
