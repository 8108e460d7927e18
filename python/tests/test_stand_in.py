"""What goes to SciPy, and what accelerate() takes from it."""

import importlib
import inspect
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import pytest
import scipy.ndimage
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal
from scipy.ndimage import gaussian_filter
from skimage import feature, filters, metrics, restoration

import glconv
from glconv import _stand_in, ndimage


def places() -> set[str]:
    return {route.where for route in glconv.calls(clear=True)}


@pytest.mark.parametrize("name", _stand_in.own_functions)
def test_signature_is_scipys(name: str) -> None:
    module, function = name.split(".")

    def described(package: str) -> list[Any]:
        found = getattr(importlib.import_module(f"{package}.{module}"), function)
        assert pickle.loads(pickle.dumps(found)) is found
        return [(one.name, one.kind, one.default) for one in inspect.signature(found).parameters.values()]

    assert described("glconv") == described("scipy")


def test_other_names_are_scipys() -> None:
    assert set(ndimage.__all__) == set(scipy.ndimage.__all__)
    assert ndimage.label is scipy.ndimage.label
    assert glconv.signal.butter is scipy.signal.butter


def test_what_glconv_cannot_do_goes_to_scipy(rng: np.random.Generator) -> None:
    image, heights = rng.random((6, 7)), rng.random((3, 3))
    glconv.calls(clear=True)
    assert_array_equal(
        ndimage.grey_erosion(image, structure=heights), scipy.ndimage.grey_erosion(image, structure=heights)
    )
    assert glconv.calls() == {glconv.Route("ndimage.grey_erosion", "scipy", "the structure is not flat"): 1}
    assert_array_equal(ndimage.correlate1d([1.0, 2], [np.inf]), [np.inf, np.inf])
    with pytest.raises(glconv.Unsupported, match="not flat"):
        ndimage.grey_erosion(np.ma.masked_less(image, 0.5), structure=heights)


def test_scipy_is_not_needed() -> None:
    program = """
import sys; sys.modules["scipy"] = None
from glconv import ndimage, signal
from glconv.ndimage import *
print(median_filter([1, 9, 2], 3), signal.convolve([1, 2], [1, 1]), hasattr(ndimage, "label"))
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "[1 2 2] [1 3 2] False\n"


def test_accelerate_reaches_every_name_and_thread_and_then_leaves(rng: np.random.Generator) -> None:
    image = rng.random((20, 30))
    bound, signature = partial(gaussian_filter, image, 2), inspect.signature(gaussian_filter)
    expected = bound()
    places()
    switch = glconv.accelerate()
    with pytest.raises(KeyError), glconv.accelerate():
        raise KeyError
    with ThreadPoolExecutor() as pool:
        assert_allclose(pool.submit(bound).result(), expected, rtol=1e-13)
    assert inspect.signature(gaussian_filter) == signature
    assert places() == {"glconv"}
    switch.stop()
    assert_array_equal(bound(), expected)
    assert places() == set()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("gaussian_filter", (np.arange(40, dtype=np.uint8) ** 2, 1.3)),
        ("sobel", (np.eye(5, dtype=np.uint8),)),
        ("gaussian_laplace", (np.eye(5, dtype=np.int16) * 99, 1)),
        ("uniform_filter", (np.array([1, np.nan, 3, 4, 5, 6]), 2)),
        ("median_filter", (np.array([[1, np.nan, 3, 4, 5, 6]]), 3)),
        ("median_filter", (np.array([1, 7, 3, 9, 2, 6]), None, [1, 0, 1, 1])),
        ("median_filter", (2**60 + np.arange(7), 3)),
        ("laplace", (np.full((5, 5), np.finfo(np.float32).min / 4),)),
        ("minimum_filter", (np.arange(5, dtype=np.uint8), 3, None, None, "constant", -1.5)),
        ("correlate", (np.array([1e30, 1, 1]), [1e-20, 1])),
        ("gaussian_filter", (np.ones(4), -1)),
        ("maximum_filter", (np.ma.masked_equal([1, 7, 2], 7), 3)),
    ],
)
def test_accelerate_keeps_scipys_results_where_glconv_differs(name: str, arguments: tuple[Any, ...]) -> None:
    function = getattr(scipy.ndimage, name)
    expected = function(*arguments)
    with glconv.accelerate():
        assert_array_equal(function(*arguments), expected, strict=True)


def test_accelerate_keeps_scipys_errors() -> None:
    with glconv.accelerate(), pytest.raises(RuntimeError) as raised:
        gaussian_filter(np.ones(3), 1, mode="wat")
    assert not isinstance(raised.value, glconv.Error)


@pytest.mark.parametrize(
    "job",
    [
        partial(feature.blob_log, max_sigma=6, threshold=0.05),
        partial(feature.canny, sigma=2),
        feature.corner_harris,
        filters.median,
        filters.sobel,
        partial(filters.sato, sigmas=(1, 3)),
        lambda image: metrics.structural_similarity(image, image.T, data_range=1),
        partial(restoration.richardson_lucy, psf=np.ones((5, 5)) / 25, num_iter=5),
    ],
)
def test_scikit_image_gives_the_same(job: Any, rng: np.random.Generator) -> None:
    image = gaussian_filter(40.0 * (rng.random((96, 96)) < 0.003), 3) + 0.05 * rng.random((96, 96))
    expected = job(image)
    places()
    with glconv.accelerate():
        assert_allclose(job(image), expected, rtol=1e-9, atol=1e-12)
    assert places() == {"glconv"}


@pytest.mark.parametrize("accelerates", [False, True])
def test_any_byte_but_0_is_a_plain_true(accelerates: bool) -> None:
    mask = np.full((9, 9), 255, np.uint8).view(bool)
    library: Any = scipy if accelerates else glconv
    with glconv.accelerate():
        assert library.signal.convolve2d(mask, np.ones((3, 3))).max() == 9
        assert library.ndimage.binary_opening(mask).view(np.uint8).max() == 1
    assert glconv.convolve(mask, np.ones((3, 3))).max() == 9
