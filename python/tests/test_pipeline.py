import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import glconv
from glconv import Pipeline

GAIN = "uniform float gain = 1.0; vec4 pixel(ivec2 at) { return gain * source(at); }"


def test_steps_run_in_order_without_rounding(rng: np.random.Generator) -> None:
    image = rng.integers(0, 256, (20, 30, 3), np.uint8)
    pipeline = Pipeline(verify=True).convolve("box").correlate("sobel", border="wrap")
    expected = glconv.correlate(glconv.convolve(image, "box", dtype=np.float32), "sobel", border="wrap")
    assert_allclose(pipeline(image), expected, atol=1e-3, strict=True)
    assert pipeline.result_layout(image.shape, image.dtype) == (image.shape, np.float32)
    assert pipeline.reach == (2, 2, 2, 2, True)
    assert len(pipeline.last_run.steps) == 2


def test_settings() -> None:
    clipping = Pipeline(dtype=np.uint8, count_clipped=True).convolve([1, 0, -1])
    assert_array_equal(clipping(np.uint8([200, 200, 10, 10])), 0)
    assert clipping.last_run.clipped == 2
    assert Pipeline(linear_light=True).convolve([0.5, 0.5])(np.uint8([0, 255]))[0] == 188


def test_arrays_stay_on_the_device(device: glconv.Device, rng: np.random.Generator) -> None:
    image = rng.random((12, 16), np.float32)
    blur, there = Pipeline(device.selector).convolve("box"), device.upload(image)
    result = glconv.convolve(blur(there), "box")
    assert isinstance(result, glconv.DeviceArray) and (result.shape, result.dtype) == (
        image.shape,
        image.dtype,
    )
    assert_allclose(np.asarray(result), blur(blur(image)), rtol=1e-5)
    blur(there[2:6, -5:], out=there[2:6, -5:])
    blur(image[2:6, -5:], out=image[2:6, -5:])
    assert_allclose(there.download(), image, rtol=1e-5)
    assert_array_equal(pickle.loads(pickle.dumps(there)).download(), there.download())
    assert_allclose(blur(there, out=np.empty_like(image)), blur(image), rtol=1e-5)
    with pytest.raises(ValueError, match="all be on the device"):
        glconv.convolve(there, "box", out=image)
    with pytest.raises(IndexError, match="no step"):
        there[::2]


def test_pickles_hold_every_step_and_present_values(gl: glconv.Device, rng: np.random.Generator) -> None:
    image, mask = rng.random((16, 16), np.float32), rng.random((16, 16)) > 0.5
    live, gaze, shader = glconv.LiveKernel([1]), glconv.Gaze(0, 0, slope=0.1), glconv.Shader(GAIN)
    pipeline = Pipeline(dtype=np.float64).convolve(live).fill(3, mask).copy(image, ~mask.T).gaze_blur(gaze)
    pipeline.map_blur(image).shader(shader).convert(np.float32, 2, 1).correlate([1, 2], anchor=(0, 0))
    before = pipeline(image)
    live.set([2])
    gaze.look_at(9, 9)
    shader.set(gain=3)
    mask[...] = False
    after = pipeline(image)
    assert not np.allclose(before, after)
    assert_array_equal(pickle.loads(pickle.dumps(pipeline))(image), after, strict=True)


def test_a_refused_step_leaves_the_pipeline_as_it_was(gl: glconv.Device) -> None:
    pipeline = Pipeline(gl)
    with pytest.raises(glconv.Error, match=r"mine\.glsl"):
        pipeline.shader(glconv.Shader("vec4 pixel(ivec2 at) { return nothing; }", "mine.glsl"))
    assert_array_equal(pipeline.on("cpu")([1, 2]), [1, 2])
