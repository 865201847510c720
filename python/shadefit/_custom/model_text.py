"""A model that is written as text, as in "a * exp2(b * x)"."""

import ast
import re
from typing import Any

import numpy as np

_LONGEST_MODEL = 10_000
#: Python's compiler recurses over the tree, and a long sum is a deep one.
_MOST_NODES = 1500

_VOCABULARY: dict[str, Any] = {
    **{name: value for name, value in vars(np).items() if isinstance(value, np.ufunc)},
    **{"min": np.minimum, "max": np.maximum, "where": np.where, "clamp": np.clip, "pi": np.pi},
    "saturate": lambda x: np.clip(x, 0, 1),
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "frac": lambda x: x - np.floor(x),
    **dict.fromkeys(("lerp", "mix"), lambda a, b, t: a + t * (b - a)),
}
_NODES = (
    *(ast.Expression, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name),
    *(ast.Constant, ast.Load, ast.operator, ast.unaryop, ast.cmpop),
)


def identifiers(titles: list[str]) -> list[str]:
    """ "Angle (deg)" becomes angle_deg. Titles that would clash or vanish become x1, x2..."""
    names = [re.sub(r"[^a-z0-9]+", "_", title.lower()).strip("_") for title in titles]
    usable = len(set(names)) == len(names) and all(name[:1].isalpha() for name in names)
    return names if usable else [f"x{index + 1}" for index in range(len(names))]


def parse_model(text: str, titles: list[str]) -> tuple[Any, dict[str, float]]:
    """The expression as a function. Each name that is not an input or a function is a parameter."""
    if len(text) > _LONGEST_MODEL:
        raise ValueError(f"--model has {len(text)} characters, but the limit is {_LONGEST_MODEL}")
    inputs = identifiers(titles)
    # An input may also be written as its title, even if that is one of Python's words, as lambda is.
    known = dict(zip([*titles, *inputs], [f"_{name}" for name in inputs * 2], strict=True))
    text = re.sub(r"(?<![\w.])[^\W\d]\w*", lambda word: known.get(word[0], word[0]), text)
    hidden = [known[name] for name in inputs]
    try:
        tree = ast.parse(text.strip().replace("^", "**"), mode="eval")
    except SyntaxError as error:
        raise ValueError(f"--model is not an expression: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError("--model is nested too deeply") from None
    nodes = list(ast.walk(tree))
    if not all(isinstance(node, _NODES) for node in nodes):
        raise ValueError("--model may hold only numbers, names, arithmetic and function calls")
    if len(nodes) > _MOST_NODES:
        raise ValueError(f"--model has {len(nodes)} parts, but the limit is {_MOST_NODES}")
    for node in (node for node in nodes if isinstance(node, ast.Constant)):
        if type(node.value) not in (int, float):
            raise ValueError(f"--model holds {node.value!r}, which is not a real number")
        # Python's whole numbers have no limit, so 9**9**9 would take hours.
        node.value = float(repr(node.value))
    names = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    for call in (node.func for node in nodes if isinstance(node, ast.Call)):
        if isinstance(call, ast.Name) and call.id not in _VOCABULARY:
            raise ValueError(f"--model calls {call.id.lstrip('_')}, which is not a known function")
    if not set(names) & set(hidden):
        raise ValueError(f"--model uses none of the inputs, which are called {', '.join(inputs)}")
    params = {name: 1.0 for name in names if name not in hidden and name not in _VOCABULARY}
    code = compile(tree, "--model", "eval")

    def model(*values: Any) -> Any:
        scope = _VOCABULARY | dict(zip([*hidden, *params], values, strict=True))
        try:
            return eval(code, {"__builtins__": {}}, scope)
        except OverflowError:
            raise ValueError("--model cannot be evaluated: a constant in it overflows") from None
        except (TypeError, ArithmeticError) as error:
            raise ValueError(f"--model cannot be evaluated: {error}") from None

    return model, params
