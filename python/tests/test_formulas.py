"""Formulas as text, and the calls of pipelines with several inputs, outputs and parameters."""

import pickle
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import glconv
from glconv import Pipeline

EXAMPLES = Path(__file__).parents[2] / "examples/formulas"
SUM_AND_DIFFERENCE = (
    "other = input(); k = parameter(1); plus = in + k * other; minus = in - other; plus, minus"
)


def blur(image: np.ndarray, sigma: float, radius: int | None = None) -> np.ndarray:
    radius = radius or glconv.kernels.gaussian(sigma).shape[0] // 2
    return ndimage.gaussian_filter(image, sigma, mode="nearest", radius=radius)


def slopes(image: np.ndarray) -> list[np.ndarray]:
    return [ndimage.sobel(image, axis, mode="nearest") for axis in (1, 0)]


def gradient(image: np.ndarray) -> np.ndarray:
    return np.hypot(*slopes(image))


def harris(image: np.ndarray) -> np.ndarray:
    gx, gy = slopes(image)
    xx, xy, yy = (
        ndimage.uniform_filter(product, 3, mode="nearest") for product in (gx * gx, gx * gy, gy * gy)
    )
    return xx * yy - xy**2 - 0.04 * (xx + yy) ** 2


def local_contrast(image: np.ndarray) -> np.ndarray:
    detail = image - blur(image, 3)
    return detail / (np.sqrt(blur(detail**2, 3)) + 1)


def bloom(image: np.ndarray) -> np.ndarray:
    bright = np.maximum(image - 180, 0)
    return np.clip(image + 0.8 * blur(bright, 2) + 0.6 * blur(bright, 8), 0, 255)


def gabor_energy(image: np.ndarray) -> np.ndarray:
    even, odd = glconv.kernels.gabor_pair(4, 8, 30, zero_mean=True, unit_gain=True)
    return np.abs(ndimage.convolve(image, even.weights + 1j * odd.weights, mode="nearest"))


def ssim(image: np.ndarray, other: np.ndarray) -> np.ndarray:
    a, b, aa, bb, ab = (blur(one, 1.5, 5) for one in (image, other, image**2, other**2, image * other))
    c1, c2 = 2.55**2, 7.65**2
    return (
        (2 * a * b + c1) * (2 * (ab - a * b) + c2) / ((a * a + b * b + c1) * (aa - a * a + bb - b * b + c2))
    )


@pytest.mark.parametrize("definition", [gradient, harris, local_contrast, bloom, gabor_energy, ssim])
def test_an_example_equals_its_definition(
    definition: Callable[..., np.ndarray], device: glconv.Device, rng: np.random.Generator
) -> None:
    pipeline = Pipeline.parse((EXAMPLES / f"{definition.__name__}.txt").read_text(), device)
    images = rng.integers(0, 256, (len(pipeline.inputs), 40, 56)).astype(np.float32)
    expected = definition(*images.astype(float))
    further = dict(zip(pipeline.inputs[1:], images[1:], strict=True))
    result = pipeline(images[0], **further)
    assert_allclose(result, expected, rtol=0, atol=2e-5 * np.abs(expected).max())
    assert_array_equal(Pipeline.parse(pipeline.text, device)(images[0], **further), result, strict=True)


def test_several_inputs_and_outputs(device: glconv.Device, rng: np.random.Generator) -> None:
    a, b = rng.integers(0, 99, (2, 9, 11)).astype(np.float32)
    pipeline = Pipeline.parse(SUM_AND_DIFFERENCE, device)
    assert (pipeline.inputs, pipeline.outputs) == (("in", "other"), ("plus", "minus"))
    assert pipeline.result_layout(a.shape, a.dtype, other=b).minus == (a.shape, a.dtype)
    both = pickle.loads(pickle.dumps(pipeline(a, other=b, k=2)))
    assert_array_equal([both.plus, both.minus], [a + 2 * b, a - b])

    there = pipeline(device.upload(a), other=b)
    assert_array_equal([there.plus.download(), there.minus.download()], [a + b, a - b])
    outs = (np.empty(a.shape, ">i2"), there.plus)
    assert pipeline(a, outs, other=device.upload(b)).plus is outs[0]
    assert_array_equal([outs[0], outs[1].download()], [a + b, a - b])

    expected = [a + b, a - b]
    pipeline(a, out=(a, b), other=b)
    assert_array_equal([a, b], expected)


def test_the_values_of_a_call_are_its_own() -> None:
    pipeline, ones = Pipeline.parse("k = parameter(1, low=0); m = parameter(0); in * k + m"), np.ones((8, 8))

    def scaled(k: int) -> list[float]:
        return [pipeline(ones, k=k)[0, 0], pipeline(ones)[0, 0]]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(scaled, range(200))) == [[k, 1] for k in range(200)]
    for refused in (lambda: pipeline(ones, m=5, k=-1), lambda: pipeline.set(m=5, k=-1)):
        with pytest.raises(glconv.InvalidArgument, match="parameter k"):
            refused()
    with pytest.raises(glconv.InvalidArgument, match="the output is"):
        pipeline(ones, np.ones((2, 2)), m=5)
    assert pipeline.parameters == {"k": 1, "m": 0}
    assert pipeline.set(k=3)(ones)[0, 0] == 3


def test_parameters_that_limit_one_another_change_together(rng: np.random.Generator) -> None:
    image = rng.random((20, 20))
    band = Pipeline.parse("a = parameter(0.1); b = parameter(0.2); bandpass(in, low=a, high=b)")
    expected = Pipeline.parse("bandpass(in, low=0.3, high=0.4)")(image)
    assert_allclose(band(image, a=0.3, b=0.4), expected, atol=1e-12)
    assert_allclose(band.set(a=0.3, b=0.4).on("cpu")(image), expected, atol=1e-12)


def test_names_of_the_calls_own_keywords() -> None:
    pipeline = Pipeline.parse("out = input(); alpha = parameter(0); mix(in, out, alpha)")
    assert pipeline([0.0], named={"out": [8.0], "alpha": 0.25}) == [2]


def test_statistics_are_numbers(device: glconv.Device, rng: np.random.Generator) -> None:
    image = rng.integers(0, 256, (9, 11, 3), np.uint8)
    pipeline = Pipeline.parse("top = max(in); sums = sum(in, channels=each); top, sums", device)
    for given in (image, device.upload(image)):
        top, sums = pipeline(given)
        assert isinstance(top, np.generic) and top == image.max()
        assert_array_equal(sums, image.sum((0, 1)))
    top, sums = pipeline(image, out=(np.zeros(()), np.zeros(3)))
    assert (top, *sums) == (image.max(), *image.sum((0, 1)))
    assert Pipeline.parse("max(in)", device).then("in / 2")(image).shape == ()
    assert Pipeline.parse("resize(in, size=1x1)", device)(image).shape == (1, 1, 3)


@pytest.mark.parametrize(
    ("text", "given", "expected"),
    [
        ("luma(in)", (4, 5, 3), (4, 5)),
        ("in[1]", (4, 5, 2), (4, 5)),
        ("in + 1", (4, 5, 1), (4, 5, 1)),
        ("merge(in, in)", (4, 5), (4, 5, 2)),
    ],
)
def test_shapes_follow_the_channels(
    text: str, given: tuple[int, ...], expected: tuple[int, ...], device: glconv.Device
) -> None:
    pipeline = Pipeline.parse(text, device)
    assert pipeline(np.ones(given)).shape == pipeline(device.zeros(given)).shape == expected
    assert pipeline.result_layout(given, np.float32)[0] == expected


def test_alpha_goes_for_inputs_with_as_many_channels(device: glconv.Device, rng: np.random.Generator) -> None:
    a, b = rng.random((2, 4, 5, 4), np.float32)
    pipeline = Pipeline.parse("b = input(); m = input(); alpha(in) * alpha(b) * m", device)
    out = pipeline(a, np.empty((4, 5), np.float32), b=b, m=a[..., 0], alpha=True)
    assert_allclose(out, a[..., 3] * b[..., 3] * a[..., 0], rtol=1e-6)
    box = Pipeline(device, verify=True).convolve("box")
    assert_array_equal(box(a, np.empty_like(a), alpha=True), box(a, alpha=True))


def test_mistakes_are_named() -> None:
    with pytest.raises(glconv.InvalidArgument, match=r":2:5: .*did you mean 'gaussian'"):
        Pipeline.parse("a = in\n1 + gausian(a, sigma=1)")
    pipeline, image = Pipeline.parse(SUM_AND_DIFFERENCE), np.ones((3, 3))
    with pytest.raises(glconv.InvalidArgument, match="other"):
        pipeline(image)
    with pytest.raises(glconv.InvalidArgument, match="'othr'; it has other, k"):
        pipeline(image, othr=image)
    with pytest.raises(TypeError, match="k takes one number"):
        pipeline(image, other=image, k=image)
    with pytest.raises(glconv.InvalidArgument, match="2 outputs"):
        pipeline(image, image, other=image)
    with pytest.raises(glconv.InvalidArgument, match="several outputs"):
        pipeline.then("in")
