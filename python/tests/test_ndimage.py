"""SciPy, working in float64, is the reference."""

import inspect
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

from glconv import _core, ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-mirror", "grid-constant", "grid-wrap"]
TYPES = ["f4", "f4", "f8", ">f4", "u1", "u2", "i2", "i4", "i1", "u4", "i8"]
Generator = np.random.Generator


def random_origin(rng: Generator, length: int) -> int:
    return int(rng.integers(length)) - length // 2


def random_arguments(rng: Generator, name: str, rank: int) -> dict[str, Any]:
    def each(draw: Any) -> Any:
        """One value, or one for each axis."""
        return draw() if name.endswith("1d") or rng.random() < 0.4 else [draw() for _ in range(count)]

    axes = [
        int(axis) - rank * int(rng.integers(2)) for axis in rng.permutation(rank)[: rng.integers(1, rank + 1)]
    ]
    given: dict[str, Any] = (
        {"axis": axes[0]} if name.endswith("1d") else {"axes": axes} if rng.random() < 0.6 else {}
    )
    count = len(given.get("axes", range(rank)))
    given |= {"mode": str(rng.choice(MODES)), "cval": float(rng.choice([0, 7.5]))}
    if name in ("convolve", "correlate"):
        given.get("axes", []).sort(key=lambda axis: axis % rank)
        shape = rng.permutation([*rng.integers(1, 7, 3), 1][:count])
        return given | {"weights": rng.normal(size=shape), "origin": [random_origin(rng, n) for n in shape]}
    if name in ("convolve1d", "correlate1d"):
        length = int(rng.integers(1, 12))
        return given | {"weights": rng.normal(size=length), "origin": random_origin(rng, length)}
    given["mode"] = each(lambda: str(rng.choice(MODES)))
    if name.startswith("uniform"):
        size = each(lambda: int(rng.integers(1, 9)))
        origin = [random_origin(rng, n) for n in size] if isinstance(size, list) else random_origin(rng, size)
        return given | {"size": size, "origin": origin}
    given["sigma"] = each(lambda: rng.uniform(0.4, 3) * (name.endswith("1d") or rng.random() < 0.85))
    given["order"] = each(lambda: int(rng.choice([0, 0, 0, 1, 2, 3])))
    given["radius"] = each(lambda: None if rng.random() < 0.7 else int(rng.integers(0, 7)))
    return given | {"truncate": rng.uniform(1, 5)}


def gain(name: str, arguments: dict[str, Any], rank: int) -> float:
    """The sum of the weights' magnitudes, which the rounding error is in proportion to."""
    impulse = np.pad(np.ones((1,) * rank), 15 if rank < 4 else 6)
    response = getattr(scipy.ndimage, name)(impulse, **arguments | {"mode": "constant", "cval": 0})
    return max(float(np.abs(response).sum()), 1)


@pytest.mark.parametrize("name", ndimage.__all__)
def test_signature_is_scipys(name: str) -> None:
    def described(module: Any) -> list[Any]:
        parameters = inspect.signature(getattr(module, name)).parameters.values()
        return [(parameter.name, parameter.kind, parameter.default) for parameter in parameters]

    assert described(ndimage) == described(scipy.ndimage)


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("name", ndimage.__all__)
def test_random_cases_match_scipy(name: str, seed: int) -> None:
    rng = np.random.default_rng([seed, *name.encode()])
    shape = rng.integers(3, 14, rng.choice([1, 2, 2, 3, 3, 4]))
    shape[rng.integers(len(shape))] *= rng.choice([1, 12])
    image = rng.uniform(0, 120, shape).astype(rng.choice(TYPES), order=rng.choice(["C", "C", "F"]))
    arguments = random_arguments(rng, name, image.ndim)
    output = [None, None, str(rng.choice(TYPES)), np.empty(shape, rng.choice(TYPES)), image][rng.integers(5)]
    dtype = np.dtype(getattr(output, "dtype", output) or image.dtype)

    expected = getattr(scipy.ndimage, name)(image.astype(float), **arguments)
    tolerance = 120 * gain(name, arguments, image.ndim) * (1e-12 if dtype == np.float64 else 1e-5)
    if dtype.kind != "f":
        expected, tolerance = expected.clip(np.iinfo(dtype).min, np.iinfo(dtype).max), tolerance + 0.5
    result = getattr(ndimage, name)(image, output=output, **arguments)
    assert (result.shape, result.dtype.name) == (image.shape, dtype.name)
    assert_allclose(result, expected, rtol=0, atol=tolerance)


@pytest.mark.parametrize("sigma", [1, (0, 1, 1), (1, 1, 0)])
def test_output_may_overlap_the_input(sigma: Any, rng: Generator) -> None:
    for view in (np.s_[:], np.s_[::-1]):
        stack = rng.random((4, 9, 8))
        expected = scipy.ndimage.gaussian_filter(stack, sigma)
        output = stack[view]
        assert ndimage.gaussian_filter(stack, sigma, output=output) is output
        assert_allclose(output, expected)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u4", "i8", "u8"])
def test_integers_round_and_saturate(dtype: str) -> None:
    result = ndimage.correlate1d([-1e30, 0.5, 1.5, 2.7, 1e30, np.nan], [1], output=dtype)
    assert result.tolist() == [np.iinfo(dtype).min, 0, 2, 3, np.iinfo(dtype).max, 0]


def test_flat_images_stay_flat() -> None:
    levels = np.broadcast_to(np.arange(256, dtype=np.uint8)[:, None, None], (256, 6, 6))
    assert_array_equal(ndimage.gaussian_filter(levels, (0, 2, 2)), levels, strict=True)


def test_nan_reaches_only_what_it_touches() -> None:
    assert_array_equal(ndimage.uniform_filter([3, np.nan, 3, 3, 3], 2), [3, np.nan, np.nan, 3, 3])
    assert_array_equal(
        ndimage.uniform_filter([3.0, 3, 3], 3, mode="constant", cval=np.nan), [np.nan, 3, np.nan]
    )


@pytest.mark.parametrize("sigma", [1, (0, 1, 1), (1, 0, 1), (1, 1, 0), (1, 0, 0)])
def test_a_volume_is_one_call(sigma: Any, rng: Generator, monkeypatch: pytest.MonkeyPatch) -> None:
    calls, run = [], _core.Convolver.run
    monkeypatch.setattr(_core.Convolver, "run", lambda *given: calls.append(run(*given)))
    volume = rng.random((20, 22, 24))
    assert_allclose(ndimage.gaussian_filter(volume, sigma), scipy.ndimage.gaussian_filter(volume, sigma))
    assert len(calls) == 1


def test_no_filtering_is_an_exact_copy() -> None:
    assert ndimage.gaussian_filter([2**60 + 1], 0).tolist() == [2**60 + 1]


def test_empty_arrays() -> None:
    assert ndimage.gaussian_filter(np.ones((0, 4)), 1).shape == (0, 4)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        (
            {"input": np.ones((3,) * 4), "weights": np.ones((2,) * 4)},
            NotImplementedError,
            "three axes at most",
        ),
        ({"weights": np.ones((2, 2)), "axes": (1, 0)}, NotImplementedError, "rising order"),
        ({"weights": np.ones((2, 2))}, ValueError, "cannot filter 3 axes"),
        ({"weights": np.full((1, 1, 1), 1j)}, TypeError, "complex"),
        ({"input": np.ones((3, 3, 3), complex)}, TypeError, "complex"),
        ({"input": np.ones((3, 3, 3), bool)}, TypeError, "cannot be bool"),
        ({"input": 1.0}, ValueError, "no axes"),
        ({"mode": "symmetric"}, ValueError, "unknown mode"),
        ({"origin": (0, 0, 1)}, ValueError, "origin 1 lies outside"),
        ({"origin": (0, 0)}, ValueError, "2 values for 3 axes"),
        ({"output": np.ones(27)}, ValueError, "shape"),
    ],
)
def test_what_is_not_supported_raises(change: dict[str, Any], error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        ndimage.convolve(**{"input": np.ones((3, 3, 3)), "weights": np.ones((1, 2, 2)), **change})
