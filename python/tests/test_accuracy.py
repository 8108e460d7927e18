"""Jobs on which an FFT's rounding errors, spread over the image, would be wrong results."""

import dask.array as da
import numpy as np
import pytest
import scipy.ndimage

import glconv
import glconv.dask
from glconv import ndimage

SHAPE = (512, 512)


def disc(radius):
    y, x = np.mgrid[-radius : radius + 1, -radius : radius + 1]
    return (x * x + y * y <= radius * radius).astype(float)


def three_dots():
    image = np.zeros(SHAPE)
    image[[100, 250, 400], [120, 380, 200]] = 1
    return image


@pytest.mark.parametrize("sigma", [7, 8, 10])
def test_blurred_dots_are_never_negative_whatever_ran_before(sigma):
    ndimage.gaussian_filter(np.random.default_rng(0).random((400, 700)), sigma)
    glconv.tune(three_dots(), glconv.kernels.gaussian(sigma), device="cpu")
    blurred = ndimage.gaussian_filter(three_dots(), sigma)
    assert blurred.min() == 0
    assert np.sum((blurred == scipy.ndimage.maximum_filter(blurred, 3)) & (blurred > 0)) == 3


def test_a_square_reaches_no_farther_than_the_kernel():
    image = np.zeros(SHAPE)
    image[200:210, 300:310] = 1
    assert np.sum(ndimage.convolve(image, disc(5)) > 0) == 360


def test_one_blur_can_be_divided_by_another():
    values = np.random.default_rng(0).uniform(280, 300, SHAPE)
    weights = np.ones(SHAPE)
    weights[150:350, 150:350] = 0
    with np.errstate(invalid="ignore"):
        mean = ndimage.convolve(values * weights, disc(7)) / ndimage.convolve(weights, disc(7))
    assert np.isnan(mean[157:343, 157:343]).all()
    assert np.isnan(mean).sum() == 186 * 186
    assert 280 <= np.nanmin(mean) <= np.nanmax(mean) <= 300


def test_a_no_data_strip_stays_within_the_kernels_reach():
    heights = np.random.default_rng(0).uniform(1990, 2010, SHAPE).astype(np.float32)
    heights[:, :20] = -3.4e38
    result = glconv.Pipeline(verify=True).convolve("disk:radius=7")(heights)
    assert np.abs(result[:, 27:] - 2000).max() < 10


def test_a_bright_disc_leaves_the_dark_alone():
    image = np.full(SHAPE, 0.01, np.float32)
    image[224:289, 224:289][disc(32) > 0] = 6e4
    dark = scipy.ndimage.maximum_filter(image, footprint=disc(7)) < 1
    np.testing.assert_allclose(ndimage.convolve(image, disc(7))[dark], 1.49, rtol=1e-5)


def test_counts_are_whole():
    image = np.zeros(SHAPE, np.float32)
    image[100:400, 100:400] = 1
    assert np.sum(ndimage.convolve(image, disc(7)) == 149) == 81796


def test_float64_results_are_summed_in_float64():
    image = np.random.default_rng(0).integers(0, 65536, SHAPE, np.uint16)
    ones = np.ones(31, np.int64)
    exact = scipy.ndimage.convolve1d(image.astype(np.int64), ones, 0, mode="nearest")
    exact = scipy.ndimage.convolve1d(exact, ones, 1, mode="nearest")
    np.testing.assert_array_equal(glconv.convolve(image, np.ones((31, 31)), dtype=np.float64), exact)


@pytest.mark.parametrize("seed", range(3))
def test_chunks_keep_the_rule_beside_a_bright_band(seed):
    random = np.random.default_rng(seed)
    image = random.uniform(0.5, 1.5, (700, 600)).astype(np.float32)
    image[60:135] *= 1e6
    image[400:, 300:] = 0
    kernel = random.random((31, 31))
    chunks = da.from_array(image, chunks=tuple(random.integers(150, 400, 2)))
    result = glconv.dask.map_overlap(glconv.Pipeline("cpu").convolve(kernel), chunks).compute()
    exact = scipy.ndimage.convolve(image.astype(float), kernel, mode="nearest")
    peaks = scipy.ndimage.maximum_filter(image, 31, mode="nearest")
    assert (np.abs(result - exact) <= np.minimum(1e-5 * kernel.sum() * peaks, 1e-4 * exact)).all()
