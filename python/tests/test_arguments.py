import pickle
from functools import partial
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import glconv
from glconv import Kernel, kernels

IMAGE = np.ones((20, 20), np.float32)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (partial(kernels.gaussian, (2, 3)), "sigma"),
        (partial(kernels.box, 2.5), "size"),
        (partial(kernels.disk, "2,whole=1"), "radius"),
        (partial(kernels.disk, "2um", pixel_size="wat"), "pixel_size"),
        (partial(Kernel, [[1, None]]), "weights"),
        (partial(glconv.convolve, IMAGE, "box", scale="2"), "scale"),
        (partial(glconv.convolve, IMAGE, "box", border=(1, 2)), "border"),
        (partial(glconv.convolve, IMAGE, "box", anchor=(0.5, 1)), "anchor"),
        (partial(glconv.convolve, IMAGE, "box", dtype="wat"), "dtype"),
        (partial(glconv.gemm, IMAGE, IMAGE, alpha="2"), "alpha"),
        (partial(glconv.pyramid, IMAGE, 2.5), "levels"),
        (partial(glconv.stereo, IMAGE, IMAGE, max_disparity=None), "max_disparity"),
        (partial(glconv.richardson_lucy, IMAGE, "box", background="sky"), "background"),
        (partial(glconv.median, IMAGE, effort=1), "effort"),
        (partial(glconv.Pipeline, missing=0), "missing"),
        (partial(glconv.Gaze, 1, "2"), "y"),
        (partial(glconv.ndimage.gaussian_filter, IMAGE, "wide"), "sigma"),
    ],
)
def test_errors_name_the_argument(call: Any, name: str) -> None:
    with pytest.raises((TypeError, ValueError), match=f"^(a kernel's )?{name}\\b"):
        call()


@pytest.mark.parametrize(
    ("made", "text"),
    [
        (kernels.gaussian(), "gaussian"),
        (kernels.gaussian(fwhm="0.3um", fwhm_z=2, pixel_size="0.1um"), "gaussian:fwhm=0.3um,fwhm_z=2"),
        (kernels.elliptical_gaussian(3, fwhm_across=2), "elliptical-gaussian:sigma=3,fwhm_across=2"),
        (kernels.box(("0.5um", 3), pixel_size="0.1um"), "box:size=3x0.5um"),
        (kernels.disk(2.5, whole=True), "disk:radius=2.5,whole=1"),
        (kernels.moffat(fwhm=3), "moffat:fwhm=3"),
        (kernels.sobel(transpose=True), "sobel:transpose=1"),
        (kernels.lowpass(4, ppd=32), "lowpass:cutoff=4,ppd=32"),
    ],
)
def test_generators_take_what_their_text_takes(made: Kernel, text: str) -> None:
    assert made == Kernel(text, "0.1um")


def test_a_gazes_fields_can_be_set(rng: np.random.Generator) -> None:
    image, gaze = rng.random((40, 50), np.float32), glconv.Gaze(0, 0)
    pipeline = glconv.Pipeline().gaze_blur(gaze)
    pipeline(image)
    gaze.x, gaze.y, gaze.radius, gaze.slope, gaze.max_sigma = 30, 10, 5, 0.2, 4
    with pytest.raises(ValueError, match="slope"):
        gaze.slope = -1
    with pytest.raises(AttributeError):
        gaze.raduis = 3
    assert_array_equal(pipeline(image), glconv.Pipeline().gaze_blur(glconv.Gaze(30, 10, 5, 0.2, 4))(image))
    assert pickle.loads(pickle.dumps(gaze)).slope == 0.2
