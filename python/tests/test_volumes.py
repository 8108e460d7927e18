"""Arrays with named axes. SciPy, working in float64, is the reference."""

import pickle
import tracemalloc
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage, signal

import glconv
from glconv import Kernel, Pipeline

Generator = np.random.Generator
LENGTHS = {"t": 2, "s": 2, "c": 3, "z": 6, "y": 7, "x": 9}
AXES = ["zyx", "xyz", "zyxc", "czyx", "zcyx", "tczyx", "xtcyz", "stzyx"]


def noise(rng: Generator, axes: str) -> Any:
    return rng.random([LENGTHS[axis] for axis in axes], np.float32)


def expected(image: Any, axes: str, kernel: Any) -> Any:
    own = "zyx"[-kernel.ndim :]
    weights = np.einsum(f"{own}->{''.join(axis for axis in axes if axis in own)}", kernel)
    weights = np.expand_dims(weights, [place for place, axis in enumerate(axes) if axis not in own])
    return ndimage.convolve(image.astype(float), weights, mode="nearest").astype(np.float32)


def test_kernels_of_three_axes(rng: Generator) -> None:
    weights, (pile, column, row) = rng.random((2, 3, 4)), ([1, 2], [1, 0, 3], [1, 2, 3, 4])
    product = Kernel.separable(column, row, pile)
    assert_array_equal(product, np.einsum("z,y,x->zyx", pile, column, row))
    assert_array_equal(Kernel(weights).flipped(), np.flip(weights))
    assert_array_equal(Kernel(weights).transposed(), weights.transpose(0, 2, 1))
    for kernel in (product, Kernel(weights), Kernel(weights[:1]), Kernel.separable(column, row, [2])):
        assert kernel.ndim == 3
        assert pickle.loads(pickle.dumps(kernel)) == kernel


@pytest.mark.parametrize("axes", AXES)
def test_a_kernel_runs_along_z_y_and_x_alone(axes: str, device: glconv.Device, rng: Generator) -> None:
    image = noise(rng, axes)
    for kernel in (rng.random((3, 5, 3)), rng.random((3, 5))):
        right, pipeline = expected(image, axes, kernel), Pipeline(device).convolve(kernel)
        there = glconv.convolve(device.upload(image, axes=axes), kernel)
        assert (there.axes, there.shape) == (axes, image.shape)
        assert pipeline.result_layout(image.shape, image.dtype, axes=axes) == (image.shape, np.float32)
        for result in (
            glconv.convolve(image, kernel, axes=axes.upper(), device=device),
            glconv.correlate(image, np.flip(kernel), axes=axes, device=device),
            pipeline(image, axes=axes),
            pipeline(device.upload(image, axes=axes), out=np.empty_like(image)),
            there.download(),
        ):
            assert_allclose(result, right, rtol=1e-5, strict=True)


@pytest.mark.parametrize("axes", ["tyx", "cyx", "tcyx", "ytx"])
def test_stacks_without_z(axes: str, rng: Generator) -> None:
    image, kernel = noise(rng, axes), rng.random((3, 5))
    assert_allclose(glconv.convolve(image, kernel, axes=axes), expected(image, axes, kernel), rtol=1e-5)
    deepens = Pipeline.parse("s = parameter(0); gaussian(in, sigma=1, sigma_z=s)")
    for call in (
        lambda: glconv.convolve(image, np.ones((3, 3, 3)), axes=axes),
        lambda: deepens(image, axes=axes, s=1),
    ):
        with pytest.raises(ValueError, match="no z"):
            call()


def test_axes_that_are_not_named(device: glconv.Device, rng: Generator) -> None:
    volume, flat = noise(rng, "zyx"), rng.random((3, 3))
    for image in (volume, noise(rng, "yxc")):
        for given in (image, device.upload(image)):
            for kernel in (rng.random((3, 3, 3)), flat[None]):
                right = expected(image, "zyx", kernel)
                assert_allclose(glconv.convolve(given, kernel), right, rtol=1e-5)
                assert_allclose(Pipeline(device).convolve(kernel)(given), right, rtol=1e-5)
            for axes in ("zyx", "yxc"):
                if device.selector == "gl" and axes == "yxc" and image is volume and given is not image:
                    with pytest.raises(glconv.Unsupported, match="at most four channels"):
                        glconv.convolve(given, flat, axes=axes)
                    continue
                assert_allclose(
                    glconv.convolve(given, flat, axes=axes), expected(image, axes, flat), rtol=1e-5
                )
    for given in (volume, device.upload(volume)):
        for call in (
            Pipeline(device).convolve(flat),
            lambda image: glconv.resize(image, scale=2),
            glconv.Node,
        ):
            with pytest.raises(ValueError, match=r'axes="zyx".*axes="yxc"'):
                call(given)
        assert_array_equal(Pipeline(device).convert(np.float32, 2)(given), 2 * volume)
        assert_array_equal(glconv.convert(given, scale=2), 2 * volume)


def test_many_channels_stay_on_a_device_under_another_letter(device: glconv.Device, rng: Generator) -> None:
    image, kernel = rng.random((6, 4, 7, 9), np.float32), rng.random((3, 3, 3))
    there = glconv.convolve(device.upload(image, axes="wzyx"), kernel)
    assert_allclose(there, expected(image, "czyx", kernel), rtol=1e-5)


def test_shapes_and_anchors_in_three_dimensions(rng: Generator) -> None:
    image, kernel = rng.random((2, 6, 7, 9)), rng.random((2, 3, 4))
    for shape in ("full", "valid"):
        right = signal.convolve(image, kernel[None], shape)
        assert_allclose(glconv.conv2(image, kernel, shape, axes="tzyx"), right)
        assert_allclose(glconv.conv2(image[0], kernel, shape), right[0])
    right = signal.convolve(image, kernel[None])[:, :6, 2:9, 1:10]
    options: Any = {"anchor": (0, 2, 1), "border": "zero"}
    assert_allclose(glconv.convolve(image, kernel, axes="czyx", **options), right)
    assert_allclose(glconv.convolve(image[0], kernel, **options), right[0])
    assert Pipeline().convolve(kernel, **options).reach_in_planes == (1, 0)


@pytest.mark.parametrize("axes", ["zyx", "zyxc", "tczyx"])
def test_outputs_of_any_strides_may_overlap_the_input(axes: str, rng: Generator) -> None:
    kernel = rng.random((3, 3, 3))
    for view in (np.s_[:], np.s_[::-1], np.s_[..., ::-1]):
        image = noise(rng, axes)
        right, out = expected(image, axes, kernel), image[view]
        assert glconv.convolve(image, kernel, axes=axes, out=out) is out
        assert_allclose(out, right, rtol=1e-5)
    swapped = np.empty(image.shape, ">f4")
    assert_allclose(
        Pipeline().convolve(kernel)(image, swapped, axes=axes), expected(image, axes, kernel), rtol=1e-5
    )
    with pytest.raises(ValueError, match="the result"):
        glconv.convolve(image, kernel, axes=axes, out=image[1:])


def test_a_hyperstack_is_not_copied() -> None:
    image, out = np.ones((2, 2, 2, 20, 120, 120), np.float32)[..., 5:-5]
    tracemalloc.start()
    glconv.convolve(image[::-1], "box:size=3x3x3", axes="tczyx", out=out)
    Pipeline().convolve("box")(image.T, out.T, axes="xyzct")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10


def test_results_gain_and_lose_axes(device: glconv.Device, rng: Generator) -> None:
    image = noise(rng, "tczyx")
    pipeline = Pipeline.parse("a = in[1]; b = max(in); c = sum(in, channels=each); a, b, c", device)
    for given in (image, device.upload(image, axes="tczyx")):
        green, peaks, sums = pipeline(given, axes="tczyx")
        assert_array_equal(green, image[:, 1])
        assert_array_equal(peaks, image.max((1, 3, 4)))
        assert_allclose(sums, image.sum((3, 4)), rtol=1e-5)
        planes = glconv.split(given, axes="tczyx")
        assert_array_equal(glconv.merge(planes, axes="tzyx"), np.moveaxis(image, 1, -1), strict=True)


def test_further_inputs_go_with_every_place_that_they_lack(device: glconv.Device, rng: Generator) -> None:
    image, pipeline = noise(rng, "tczyx"), Pipeline.parse("o = input(); in - o", device)
    for axes in ("yx", "zyx", "czyx", "tczyx"):
        other = noise(rng, axes)
        assert_array_equal(pipeline(image, o=other, axes="tczyx"), image - other)
        assert_array_equal(pipeline(image, o=device.upload(other, axes=axes), axes="tczyx"), image - other)
        if "t" not in axes:
            held = pickle.loads(pickle.dumps(pipeline.on(device).bind(o=other, axes=axes)))
            assert_array_equal(held(image, axes="tczyx"), image - other)
    other = noise(rng, "tyx")
    for given in (other, device.upload(other, axes="tyx")):
        assert_array_equal(
            pipeline(image, o=given, axes={"in": "tczyx", "o": "tyx"}), image - other[:, None, None]
        )
    with pytest.raises(ValueError, match="does not go with"):
        pipeline(image, o=np.tile(image, (2, 1, 1, 1, 1)), axes="tczyx")


def test_device_arrays_keep_their_axes(device: glconv.Device, rng: Generator) -> None:
    image = noise(rng, "tczyx")
    there = pickle.loads(pickle.dumps(device.upload(image, axes="tczyx")))
    assert_array_equal(there[1:, :, 2:5, :-1].download(), image[1:, :, 2:5, :-1], strict=True)
    glconv.convolve(there[:1], [[2]], out=there[1:])
    assert_array_equal(there, [image[0], 2 * image[0]])
    with pytest.raises(ValueError, match="axes are tczyx"):
        glconv.convolve(there, "box", axes="ctzyx")
    with pytest.raises(IndexError, match="all channels"):
        there[:, 1:]


def test_the_other_direct_calls(rng: Generator) -> None:
    image, kernels = noise(rng, "czyx"), rng.random((2, 3, 3, 3))
    right = [expected(image, "czyx", kernel) for kernel in kernels]
    assert_allclose(glconv.filter_bank(image, kernels, axes="czyx"), right, rtol=1e-5)
    doubled = image.repeat(2, 2).repeat(2, 3)
    assert_array_equal(
        glconv.resize(image, out=np.empty_like(doubled), method="nearest", axes="czyx"), doubled
    )
    assert_allclose(
        glconv.pyramid(image, 2, axes="czyx")[1][1, 2], glconv.pyramid(image[1, 2], 2)[1], rtol=1e-5
    )
    bright = image[0] > 0.5
    assert_array_equal(glconv.copy(image, bright, axes="czyx"), image * bright)
    assert_array_equal(glconv.copy(image, bright, out=-image, axes="czyx"), np.where(bright, image, -image))
    assert_array_equal(glconv.fill(image.copy(), 7, bright, axes="czyx"), np.where(bright, 7, image))
    assert_array_equal(glconv.fill(image, (1, 2, 3), axes="czyx").mean((1, 2, 3)), [1, 2, 3])


def test_lengths_with_units(rng: Generator) -> None:
    image, text = noise(rng, "zyx"), "gaussian:sigma=0.2um,sigma_z=0.3um"
    right = glconv.convolve(image, "gaussian:sigma=2,sigma_z=1")
    for size in (("0.3um", "100nm", "0.1um"), {"x": "0.1um", "y": "0.1um", "z": "300nm"}):
        assert_allclose(glconv.convolve(image, text, pixel_size=size), right, rtol=1e-5)
        assert_allclose(
            pickle.loads(pickle.dumps(Pipeline(pixel_size=size).convolve(text)))(image), right, rtol=1e-5
        )
    assert Kernel("gaussian:sigma=1arcsec", pixel_size="0.5arcsec").shape == (17, 17)


def test_tune_takes_volumes(rng: Generator) -> None:
    for kernel, given in (
        ("box:size=3x3x3", {"size": (6, 20, 20)}),
        ("box", {"image": noise(rng, "tzyx"), "axes": "tzyx"}),
    ):
        report = glconv.tune(kernel, device="cpu", seconds=0, **given)
        assert next(variant for variant in report.variants if variant.name == report.best).status == "passed"
