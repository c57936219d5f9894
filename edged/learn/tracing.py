"""Turns a numpy function into a TFLite graph with int8 weights.

A classifier is written once, in numpy. Called on arrays it is trained and validated; called on `Traced`
stand-ins it records each step as an operator. Matrices become int8, and sums between them stay float.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import NDArray

from edged.learn.flatbuffer import Graph, Operator, Tensor

_ELEMENTWISE = {
    "add": "ADD",
    "subtract": "SUB",
    "multiply": "MUL",
    "divide": "DIV",
    "maximum": "MAXIMUM",
    "minimum": "MINIMUM",
    "exp": "EXP",
    "log": "LOG",
    "sqrt": "SQRT",
    "square": "SQUARE",
    "tanh": "TANH",
}
_REDUCTIONS = {"add": "SUM", "maximum": "REDUCE_MAX"}


def trace(function: Callable[..., Mapping[str, Any]], inputs: Mapping[str, tuple[int, ...]]) -> Graph:
    """Record `function`, given the name and shape of each float input. It returns its outputs by name."""
    graph = Graph()
    stand_ins = {name: Traced(graph, Tensor(np.ones(shape, np.float32))) for name, shape in inputs.items()}
    with np.errstate(all="ignore"):  # the example values only carry shapes
        outputs = function(**stand_ins)
    graph.inputs = {name: traced.index for name, traced in stand_ins.items()}
    graph.outputs = {name: traced.index for name, traced in outputs.items()}
    return graph


def softmax(scores: Any) -> Any:
    if isinstance(scores, Traced):
        return scores.emit("SOFTMAX", [scores], Tensor(scores.value), "SoftmaxOptions", Beta=1.0)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


class Traced(NDArrayOperatorsMixin):
    """A tensor that answers the part of numpy's interface that our classifiers use, for one scan."""

    def __init__(self, graph: Graph, tensor: Tensor) -> None:
        self.graph, self.tensor, self.index = graph, tensor, len(graph.tensors)
        self.value, self.shape = tensor.value, tensor.value.shape
        graph.tensors.append(tensor)

    def constant(self, value: Any) -> "Traced":
        if isinstance(value, Traced):
            return value
        exact = np.asarray(value).dtype == np.int32
        return Traced(self.graph, Tensor(np.asarray(value, np.int32 if exact else np.float32), constant=True))

    def emit(
        self,
        code: str,
        inputs: Sequence[Any],
        output: Tensor,
        options_table: str | None = None,
        version: int = 1,
        **options: Any,
    ) -> "Traced":
        sources = [-1 if source is None else self.constant(source).index for source in inputs]
        result = Traced(self.graph, output)
        self.graph.operators.append(Operator(code, sources, [result.index], options_table, options, version))
        return result

    def __getitem__(self, index: tuple[slice, NDArray[np.intp]]) -> "Traced":
        places = index[1].astype(np.int32)
        return self.emit("GATHER", [self, places], Tensor(self.value[index]), "GatherOptions", Axis=1)

    def reshape(self, *shape: int) -> "Traced":
        value = self.value.reshape(shape)
        return self.emit("RESHAPE", [self, np.array(value.shape, np.int32)], Tensor(value))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        if method == "reduceat":
            return self._sum_runs(inputs[1])
        examples = [source.value if isinstance(source, Traced) else source for source in inputs]
        result = Tensor(np.asarray(getattr(ufunc, method)(*examples, **options), np.float32))
        if method == "reduce":
            axis = np.array([options["axis"]], np.int32)
            code = _REDUCTIONS[ufunc.__name__]
            return self.emit(code, [self, axis], result, "ReducerOptions", KeepDims=options["keepdims"])
        if ufunc is np.maximum and np.isscalar(inputs[1]) and inputs[1] == 0:
            return self.emit("RELU", [self], result)
        if ufunc is np.subtract and isinstance(inputs[1], np.ndarray):  # only ADD broadcasts quickly
            return self + -inputs[1]
        if ufunc is not np.matmul:
            return self.emit(_ELEMENTWISE[ufunc.__name__], inputs, result)
        return self._dense(inputs[1], result)

    def sum(self, axis: int, keepdims: bool = False) -> Any:
        return self.__array_ufunc__(np.add, "reduce", self, axis=axis, keepdims=keepdims)

    def max(self, axis: int, keepdims: bool = False) -> Any:
        return self.__array_ufunc__(np.maximum, "reduce", self, axis=axis, keepdims=keepdims)

    def __array_function__(self, function: Any, types: Any, args: Any, kwargs: Any) -> Any:
        if function is np.hstack:
            result = Tensor(np.hstack([part.value for part in args[0]]))
            return self.emit("CONCATENATION", args[0], result, "ConcatenationOptions", Axis=1)
        return NotImplemented

    def _dense(self, weights: NDArray[Any], result: Tensor) -> Any:
        # A scale for each output, applied afterwards: not every runtime reads per-channel scales here.
        spans = np.maximum(np.abs(weights).max(axis=0), 1e-12)
        rounded = np.round(127 * weights / spans).astype(np.int8).T
        inputs = [self, Traced(self.graph, Tensor(rounded, constant=True, scale=1 / 127)), None]
        options = "FullyConnectedOptions"
        return self.emit("FULLY_CONNECTED", inputs, result, options, 9, AsymmetricQuantizeInputs=True) * spans

    def _sum_runs(self, starts: NDArray[np.intp]) -> "Traced":
        runs = np.searchsorted(starts, np.arange(self.value.size), side="right").astype(np.int32) - 1
        sums = Tensor(np.ones(len(starts), np.float32))
        return self.emit("SEGMENT_SUM", [self.reshape(-1), runs], sums).reshape(1, -1)
