"""Every release's pickles must load. `pickles/` holds some, with an image and their results on it."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import Pipeline, nodes

STORED = Path(__file__).parent / "pickles"


@pytest.mark.parametrize("name", ["chain", "live"])
def test_pickles_of_the_first_release(name: str) -> None:
    with np.load(STORED / "results.npz") as results:
        image, expected = results["image"], results[name]
    pipeline = pickle.loads((STORED / f"{name}.pickle").read_bytes())
    assert_allclose(pipeline(image), expected, rtol=0, atol=1e-5 * np.abs(expected).max(), strict=True)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline))(image), pipeline(image))


def graph() -> Pipeline:
    """What graph.pickle holds."""
    x, k = glconv.input(), glconv.parameter("k", 1)
    pipeline = Pipeline.parse("dark = input(); in - dark", dtype=np.float32).bind(dark=[[1.0, 2, 3]])
    shifted = nodes.convolve(x, [[1, 0]], anchor=(0, 1), border=9)
    return pipeline.then(a=k * x * np.array([[1, 0, 2]]), b=shifted + glconv.input("other")).set(k=2)


def test_a_graph_pickles_and_copies() -> None:
    pipeline = graph()
    stored = pickle.loads((STORED / "graph.pickle").read_bytes())
    twins = [stored, pickle.loads(pickle.dumps(pipeline)), copy.copy(pipeline), copy.deepcopy(pipeline)]
    pipeline.set(k=5)
    for twin in twins:
        a, b = twin([[5, 7, 9]], other=[[10, 10, 10]])
        assert_array_equal([a, b], np.float32([[[8, 0, 24]], [[15, 16, 19]]]), strict=True)


def test_a_long_chain_of_shared_nodes_pickles() -> None:
    node = glconv.input()
    for _ in range(1100):
        node = (node + node) * 0.5
    assert Pipeline("cpu").then(pickle.loads(pickle.dumps(node)))([3.0]) == [3]


def test_a_later_version_is_refused() -> None:
    load, (version, *rest) = glconv.input().__reduce__()
    with pytest.raises(glconv.Unsupported, match="later glconv"):
        load(version + 1, *rest)
