from typing import Any

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import signal


def random_array(rng: np.random.Generator, shape: Any) -> Any:
    dtype = np.dtype(rng.choice(["u1", "i2", "i8", "f4", "f8", "c8", "c16"]))
    values = rng.uniform(0, 9, shape) + 1j * rng.uniform(0, 9, shape)
    return (values if dtype.kind == "c" else values.real).astype(dtype)


def check(name: str, *arguments: Any, **options: Any) -> None:
    try:
        expected = getattr(scipy.signal, name)(*arguments, **options)
    except ValueError:
        with pytest.raises(glconv.InvalidArgument, match="in1"):
            getattr(signal, name)(*arguments, **options)
        return
    # SciPy transforms each input in its own precision.
    is_single = any(np.asarray(array).real.dtype == np.float32 for array in arguments)
    tolerance = (1e-5 if is_single else 1e-12) * np.abs(expected).max()
    assert_allclose(
        getattr(signal, name)(*arguments, **options), expected, rtol=0, atol=tolerance, strict=True
    )


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("name", ["convolve", "correlate", "fftconvolve", "oaconvolve"])
def test_any_rank(name: str, mode: str, rng: np.random.Generator) -> None:
    for _ in range(50):
        rank = rng.integers(1, 5)
        shapes = rng.integers(1, 30 // rank, (2, rank))
        options = {}
        if name.startswith(("fft", "oa")) and rng.random() < 0.6:
            options["axes"] = rng.permutation(rank)[: rng.integers(1, rank + 1)].tolist()
            for axis in set(range(rank)) - set(options["axes"]):
                shapes[:, axis] = np.where(rng.random(2) < 0.3, 1, rng.integers(1, 4))
        check(name, random_array(rng, shapes[0]), random_array(rng, shapes[1]), mode, **options)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("name", ["convolve2d", "correlate2d"])
def test_boundaries(name: str, mode: str, rng: np.random.Generator) -> None:
    for boundary in ("fill", "wrap", "symm") * 15:
        first, second = random_array(rng, rng.integers(5, 12, 2)), random_array(rng, rng.integers(1, 8, 2))
        check(
            name,
            first,
            second,
            mode,
            boundary,
            2 + 1j if first.dtype.kind == "c" or second.dtype.kind == "c" else 2,
        )


def test_medians(rng: np.random.Generator) -> None:
    for dtype in ("u1", "i8", "f4"):
        volume = rng.uniform(0, 99, (7, 9, 30)).astype(dtype)
        check("medfilt", volume)
        check("medfilt", volume[0, 0], 11)
        check("medfilt2d", volume[0], (3, 7))


def test_integers_are_exact() -> None:
    assert signal.convolve([2**40 + 1, 3], [1025, 1]).tolist() == [1025 * (2**40 + 1), 2**40 + 3076, 3]
    assert signal.convolve([2**60 + 1], [3]).tolist() == [3 * 2**60 + 3]


def test_a_nan_or_a_bright_sample_stays_local(rng: np.random.Generator) -> None:
    values, taps = np.ones(200_000), rng.random(2001)
    values[[50_000, 150_000]] = np.nan, 1e30
    result = signal.fftconvolve(values, taps, "same")
    assert_array_equal(np.flatnonzero(np.isnan(result)), np.arange(49_000, 51_001))
    assert_allclose(result[151_001:199_000], taps.sum(), rtol=1e-12)


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize("lengths", [(9001, 2500), (3000, 3000), (2100, 7777)])
def test_weights_as_long_as_the_signal(mode: str, lengths: tuple[int, int], rng: np.random.Generator) -> None:
    first, second = (rng.integers(-99, 99, length) for length in lengths)
    assert_array_equal(
        signal.correlate(first, second, mode), scipy.signal.correlate(first, second, mode, "direct")
    )


@pytest.mark.parametrize("mode", ["reflect", "mirror", "nearest", "wrap", "constant"])
def test_long_weights_keep_borders_and_the_reach_of_nan(mode: str, rng: np.random.Generator) -> None:
    stereo, weights = rng.random((7000, 2), np.float32), rng.random(2201)
    stereo[3500, 0] = np.nan
    options = {"axis": 0, "mode": mode, "cval": 3, "origin": 40}
    expected = scipy.ndimage.correlate1d(stereo, weights, **options)
    assert_allclose(glconv.ndimage.correlate1d(stereo, weights, **options), expected, rtol=1e-5)


def test_a_volume_correlates_with_another_of_its_size(rng: np.random.Generator) -> None:
    first, second = rng.normal(size=(2, 18, 20, 22))
    assert_allclose(signal.correlate(first, second), scipy.signal.correlate(first, second), atol=1e-11)
