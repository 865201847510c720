"""Formulas as MaterialX nodes. Each is a graph of standard nodes, so it needs no source file."""

import math
import xml.etree.ElementTree as ET
from collections.abc import Callable, Sequence

from .. import _core

#: A node's name, or a number.
Value = str | float

_TYPES = {1: "float", 2: "vector2", 3: "vector3", 4: "vector4"}
_UNARY = {"abs": "absval", "log": "ln", "saturate": "clamp"} | {
    name: name for name in ("floor", "sqrt", "exp", "sin", "cos", "acos")
}
_BINARY = {"pow": "power"} | {
    name: name for name in ("add", "subtract", "multiply", "divide", "min", "max")
}


class _Graph:
    def __init__(self, element: ET.Element) -> None:
        self._element = element

    def node(self, category: str, kind: str = "float", **inputs: Value) -> str:
        sources = {name: self._source(value) for name, value in inputs.items()}
        name = f"{category}_{len(self._element)}"
        node = ET.SubElement(self._element, category, name=name, type=kind)
        for port, source in sources.items():
            ET.SubElement(node, "input", {"name": port, "type": "float", **source})
        return name

    def _source(self, value: Value) -> dict[str, str]:
        if isinstance(value, str):
            return {"nodename": value}
        # MaterialX prints six decimals into a shader, which would turn a small guard into 0.
        if abs(value) < 0.1 and round(value, 6) != value:
            scale = 10.0 ** -math.floor(math.log10(abs(value)))
            return {"nodename": self.node("divide", in1=value * scale, in2=scale)}
        return {"value": f"{value:.9g}"}

    def lanes_of(self, name: str, lanes: int) -> list[Value]:
        nodes: list[Value] = []
        for lane in range(lanes):
            nodes.append(self.node("extract" if lanes > 1 else "dot"))
            node = self._element[-1]
            ET.SubElement(node, "input", name="in", type=_TYPES[lanes], interfacename=name)
            if lanes > 1:
                ET.SubElement(node, "input", name="index", type="integer", value=str(lane))
        return nodes

    def step(self, op: str, operands: Sequence[Value]) -> str:
        a, b, c = [*operands, 0.0, 0.0][:3]
        if op in _UNARY:
            return self.node(_UNARY[op], "float", **{"in": a})
        if op in _BINARY:
            return self.node(_BINARY[op], in1=a, in2=b)
        composed: dict[str, Callable[[], str]] = {
            "negate": lambda: self.step("multiply", [a, -1.0]),
            "inverse_sqrt": lambda: self.step("divide", [1.0, self.step("sqrt", [a])]),
            "exp2": lambda: self.step("pow", [2.0, a]),
            "log2": lambda: self.step("multiply", [self.step("log", [a]), 1 / math.log(2)]),
            "atan2": lambda: self.node("atan2", iny=a, inx=b),
            "less": lambda: self.node("ifgreater", value1=b, value2=a, in1=1.0, in2=0.0),
            "less_equal": lambda: self.node("ifgreater", value1=a, value2=b, in1=0.0, in2=1.0),
            "select": lambda: self.node("ifgreater", value1=a, value2=0.0, in1=b, in2=c),
        }
        return composed[op]()

    def vector_of(self, lanes: Sequence[Value]) -> str:
        if len(lanes) == 1:
            return self.node("dot", "float", **{"in": lanes[0]})
        inputs = {f"in{index + 1}": lane for index, lane in enumerate(lanes)}
        return self.node(f"combine{len(lanes)}", _TYPES[len(lanes)], **inputs)


def _add_formula(root: ET.Element, name: str, formula: _core.Formula) -> None:
    about = " ".join(formula.describe())
    definition = ET.SubElement(
        root, "nodedef", name=f"ND_{name}", node=name, nodegroup="math", doc=about
    )
    element = ET.SubElement(root, "nodegraph", name=f"NG_{name}", nodedef=f"ND_{name}")
    graph = _Graph(element)
    values: list[Value] = []
    for argument in formula.arguments:
        zero = ", ".join([f"{argument.default or 0:g}"] * argument.lanes)
        ET.SubElement(
            definition, "input", name=argument.name, type=_TYPES[argument.lanes], value=zero
        )
        values += graph.lanes_of(argument.name, argument.lanes)
    for op, operands, number, _ in formula.tape.steps[len(values) :]:
        values.append(number if op == "constant" else graph.step(op, [values[i] for i in operands]))
    outputs = iter(formula.tape.outputs)
    for field, lanes in formula.results:
        # An output may not share its name with an input.
        port = {"name": f"out_{field}" if field else "out", "type": _TYPES[lanes]}
        source = graph.vector_of([values[next(outputs)] for _ in range(lanes)])
        ET.SubElement(definition, "output", port)
        ET.SubElement(element, "output", port, nodename=source)


def encode_materialx(header: _core.Header, prefix: str) -> str:
    """A node for each function that the header opens with, unless it reads a texture."""
    root = ET.Element("materialx", version="1.39")
    for formula in header.formulas:
        if not formula.textures and (formula.name in header.start_with or not header.start_with):
            _add_formula(root, _core.emitted_name(prefix, header.name, formula.name), formula)
    ET.indent(root)
    return ET.tostring(root, "unicode", xml_declaration=True) + "\n"
