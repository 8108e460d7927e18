import inspect
import operator
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import Node, Pipeline, nodes

X = glconv.input()
# On small integers, all of these are exact.
BINARY = [
    *(operator.add, operator.sub, operator.mul, np.minimum, np.maximum, np.subtract),
    *(operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne),
    lambda a, b: a // (abs(b) + 1),
    lambda a, b: a % (-abs(b) - 1),
    lambda a, b: (a > 0) & (b < 2),
    lambda a, b: ~np.greater(a, 1) | (b > 0),
    lambda a, b: (a % 5) ** 2 - np.floor(b / 4),
]


@pytest.mark.parametrize("seed", range(30))
def test_arithmetic_equals_numpys(seed: int, device: glconv.Device) -> None:
    rng = np.random.default_rng(seed)
    image, other, held = rng.integers(-4, 5, (3, 6, 7, 3)).astype(float)
    constants = [3, -2.0, np.float32(2), np.int64(-1), np.array([1.0, -2, 3]), held]
    leaves = [(glconv.input("other"), other), (glconv.parameter("k", 0), 3.0), *((c, c) for c in constants)]
    node: Any = X + 0 * leaves[0][0] + 0 * leaves[1][0]
    expected = image
    for _ in range(6):
        function, turn = BINARY[rng.integers(len(BINARY))], rng.choice([1, -1])
        leaf, value = leaves[rng.integers(len(leaves))]
        node = function(*(node, leaf)[::turn])
        expected = function(*(expected, value)[::turn]).astype(float)
    result = Pipeline(device).then(node)(image.astype(np.float32), other=other.astype(np.float32), k=3)
    assert_array_equal(result, expected)


@pytest.mark.parametrize("ufunc", [np.sqrt, np.exp, np.log, np.arcsin, np.tanh, np.rint, np.absolute])
def test_numpys_functions_make_nodes(ufunc: np.ufunc) -> None:
    row = np.linspace(0.1, 0.9, 8)
    assert_allclose(Pipeline().then(2 ** ufunc(X) / 3)(row), 2 ** ufunc(row) / 3, rtol=1e-12)


def test_a_node_has_no_value() -> None:
    for misuse in (
        bool,
        list,
        np.asarray,
        np.add.reduce,
        lambda x: 0 < x < 1,
        lambda x: x[1:],
        lambda x: x + None,
    ):
        with pytest.raises(TypeError):
            misuse(X)
    with pytest.raises(glconv.InvalidArgument, match="did you mean 'sigma'"):
        nodes.gaussian(X, sigm=2)
    with pytest.raises(TypeError, match="has to be a node"):
        Pipeline().then(a=X, b=3)


def test_every_function_of_the_table_is_there() -> None:
    for row in glconv._core.functions():
        function = getattr(nodes, row.name)
        assert row.name in dir(nodes) and row.summary in function.__doc__
        if row.name not in ("min", "max"):
            assert list(inspect.signature(function).parameters) == [one.name for one in row.parameters]
    assert inspect.signature(nodes.resize).parameters["antialias"].default is True


def test_arguments_are_pythons(rng: np.random.Generator) -> None:
    image, kernel = rng.random((8, 12, 3)), rng.random((3, 4))

    def run(node: Node) -> Any:
        return Pipeline().then(node)(image)

    assert_allclose(
        run(nodes.convolve(X, kernel, anchor=(0, 3))), glconv.convolve(image, kernel, anchor=(0, 3))
    )
    assert_allclose(run(nodes.box(X, size=(1, 5))), glconv.convolve(image, np.full(5, 0.2)))
    assert run(nodes.resize(X, size=(3, 5))).shape == (3, 5, 3)
    assert run(nodes.resize(X, scale=(0.5, 2))).shape == (4, 24, 3)
    assert run(nodes.convert(X, np.int16)).dtype == np.int16
    assert_allclose(run(nodes.color_matrix(X, kernel[:2, :3])), image @ kernel[:2, :3].T)
    assert_allclose(run(nodes.lookup(X[..., 0], [[1, 0], [3, 4]])), [1, 0] + image[..., :1] * [2, 4])
    assert_array_equal(run(nodes.max(X[-1], image[..., 0], 0.5)), image[..., ::2].max(2).clip(0.5))
    assert_array_equal(run(nodes.fill(X, X[0] >= 0, (np.nan, 1, 2)))[0, 0], [np.nan, 1, 2])


def test_a_shader_reads_images_by_name(gl: glconv.Device, rng: np.random.Generator) -> None:
    a, b, c, d = rng.random((4, 6, 7), np.float32)
    shader = glconv.Shader("vec4 pixel(ivec2 at) { return source(at) + second(at) * gain(at) - dark(at); }")
    pipeline = Pipeline(gl).shader(shader, b, gain=glconv.input("flat"), dark=d)
    assert_allclose(pipeline(a, flat=c), a + b * c - d, atol=1e-6)
