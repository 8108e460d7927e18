"""SciPy, working in float64, is the reference."""

from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap", "grid-mirror", "grid-constant", "grid-wrap"]
TYPES = ["f4", "f4", "f8", ">f4", "u1", "u2", "i2", "i4", "i1", "u4", "i8"]
LINEAR = [
    f"{name}{line}"
    for name in ("convolve", "correlate", "gaussian_filter", "uniform_filter")
    for line in ("", "1d")
]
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
        weights = rng.normal(size=rng.integers(1, 7, count))
        # The weights go with the sorted axes, and the origins with the axes as they are given.
        return given | {"weights": weights, "origin": random_origin(rng, min(weights.shape))}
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


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("name", LINEAR)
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


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("axis", [0, 1])
def test_stripes_have_no_slope_along_them(dtype: str, axis: int, rng: Generator) -> None:
    stripes = np.repeat(np.expand_dims(rng.normal(size=70).astype(dtype), axis), 70, axis)
    scharr = np.moveaxis(np.outer([-1, 0, 1], [0.3, 1, 0.3]), 0, axis)
    assert not ndimage.sobel(stripes, axis).any()
    assert not ndimage.prewitt(stripes, axis).any()
    assert not glconv.convolve(stripes, scharr, variant="cpu/stencil").any()


def test_nan_reaches_only_what_it_touches() -> None:
    assert_array_equal(ndimage.uniform_filter([3, np.nan, 3, 3, 3], 2), [3, np.nan, np.nan, 3, 3])
    assert_array_equal(
        ndimage.uniform_filter([3.0, 3, 3], 3, mode="constant", cval=np.nan), [np.nan, 3, np.nan]
    )


def strided(array: Any, rng: Generator) -> Any:
    """The same values with their axes in any order in memory, some reversed and some with gaps."""
    order, steps = rng.permutation(array.ndim), rng.choice([1, 1, 1, -1, 2], array.ndim)
    room = np.empty((array.shape * np.abs(steps))[order], array.dtype).transpose(np.argsort(order))
    view = room[tuple(slice(None, None, step) for step in steps)]
    view[...] = array
    return view


@pytest.mark.parametrize(
    "shape",
    [(20011,), (3000, 3), (2, 2100), (700, 13, 13), (9, 7, 8, 40), (70, 90, 2), (3, 4, 5, 6, 7), (1, 90, 1)],
)
def test_any_shape_and_layout(shape: tuple[int, ...], rng: Generator) -> None:
    for dtype in ("u1", "i2", "f4", "f8") * 3:
        values = rng.uniform(0, 200, shape).astype(dtype)
        image, output = strided(values, rng), strided(np.empty(shape, dtype), rng)
        axes, mode = rng.permutation(len(shape))[: rng.integers(1, 4)].tolist(), str(rng.choice(MODES))
        size = int(rng.choice([2, 5, 31, 300]))
        ndimage.uniform_filter(image, size, output, mode, axes=axes)
        expected = scipy.ndimage.uniform_filter(values, size, float, mode, axes=axes)
        assert_allclose(output, expected, rtol=0, atol={"f4": 2e-3, "f8": 2e-11}.get(dtype, 0.502))
        ndimage.median_filter(image, 3, None, output, mode, axes=axes)
        assert_array_equal(output, scipy.ndimage.median_filter(values, 3, mode=mode, axes=axes))


@pytest.mark.parametrize("mode", MODES[:5])
def test_lines_far_longer_than_the_array(mode: str, rng: Generator) -> None:
    image = rng.integers(0, 100, (1, 9, 12), np.int32)
    for name, arguments in (
        ("gaussian_filter", {"sigma": 40}),
        ("correlate1d", {"weights": rng.normal(size=90), "origin": -44}),
    ):
        options = arguments | {"mode": mode, "cval": 3, "output": float}
        assert_allclose(
            getattr(ndimage, name)(image, **options),
            getattr(scipy.ndimage, name)(image, **options),
            atol=1e-11,
        )


@pytest.mark.parametrize("dtype", ["f8", "c16"])
@pytest.mark.parametrize(
    "name", ["sobel", "prewitt", "laplace", "gaussian_laplace", "gaussian_gradient_magnitude"]
)
def test_derivatives(name: str, dtype: str, rng: Generator) -> None:
    for rank in (1, 2, 3, 4) * 3:
        image = rng.normal(size=(*rng.integers(2, 9, rank), 2)).view(complex)[..., 0]
        image = image if dtype == "c16" else image.real
        options: dict[str, Any] = {"mode": str(rng.choice(MODES)), "cval": 2.5}
        if name in ("sobel", "prewitt"):
            options |= {"axis": int(rng.integers(rank)), "mode": rng.choice(MODES, rank).tolist()}
        else:
            options["axes"] = rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist()
        if name.startswith("gaussian"):
            options |= {"sigma": rng.uniform(0.5, 2), "truncate": 3}
        assert_allclose(
            getattr(ndimage, name)(image, **options),
            getattr(scipy.ndimage, name)(image, **options),
            atol=1e-11,
            strict=True,
        )


def test_unsigned_edges_are_the_smoothed_rises() -> None:
    image = np.array([[0, 0, 9], [9, 0, 0], [0, 0, 200]], np.uint8)
    assert ndimage.sobel(image, mode="nearest")[:, 1].tolist() == [27, 209, 255]


@pytest.mark.parametrize("name", ["convolve", "correlate", "convolve1d", "correlate1d"])
def test_complex_data(name: str, rng: Generator) -> None:
    image = rng.normal(size=(9, 22)).view(complex)
    weights = rng.normal(size=8 if name.endswith("1d") else (3, 8)).view(complex)
    for values, taps, cval in ((image, weights, 1 - 2j), (image, weights.real, 1j), (image.real, weights, 3)):
        expected = getattr(scipy.ndimage, name)(values, taps, mode="constant", cval=cval)
        assert_allclose(
            getattr(ndimage, name)(values, taps, mode="constant", cval=cval), expected, strict=True
        )


def test_bool_results_say_whether_the_rounded_sum_is_not_zero() -> None:
    mask = np.array([0, 0, 1, 0, 0, 0], bool)
    assert_array_equal(
        ndimage.correlate1d(mask, [256, 0.4, -1]), np.array([0, 1, 0, 1, 0, 0], bool), strict=True
    )


def test_no_filtering_is_an_exact_copy() -> None:
    assert ndimage.gaussian_filter([2**60 + 1], 0).tolist() == [2**60 + 1]


def test_empty_arrays() -> None:
    assert ndimage.gaussian_filter(np.ones((0, 4)), 1).shape == (0, 4)


@pytest.mark.parametrize(
    ("change", "error", "cause"),
    [
        ({"weights": np.ones((2, 2))}, ValueError, r"weights.ndim \(2\) must match"),
        ({"cval": "none"}, TypeError, "cval must be a real number"),
        ({"axes": (0, 1, 1)}, ValueError, "axes must be unique"),
        ({"axes": (0, 1, 3)}, ValueError, "axes: 3 is out of range"),
        ({"output": "wat"}, TypeError, "output must be an array or a type"),
        ({"mode": "symmetric"}, ValueError, "unknown mode"),
        ({"origin": (0, 0, 1)}, ValueError, "origin 1 lies outside"),
        ({"origin": (0, 0)}, ValueError, "2 values for 3 axes"),
        ({"output": np.ones(27)}, ValueError, "shape"),
    ],
)
def test_wrong_arguments_are_named(change: dict[str, Any], error: type[Exception], cause: str) -> None:
    with pytest.raises(error, match=cause):
        ndimage.convolve(**{"input": np.ones((3, 3, 3)), "weights": np.ones((1, 2, 2)), **change})
