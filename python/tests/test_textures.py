"""Textures of moderngl and pyglet, in the windows' contexts that those make."""

import os
import pickle
import threading

import numpy as np
import pytest
from scipy import ndimage

import glconv

pytestmark = pytest.mark.skipif("DISPLAY" not in os.environ, reason="needs a display, such as xvfb-run's")

KERNEL = np.array([[4, 0, 0], [1, 2, 0], [0, 3, 6]]) / 16


@pytest.fixture
def context():
    import moderngl

    made = moderngl.create_context(standalone=True)
    yield made
    made.release()


@pytest.fixture
def pyglet():
    import pyglet

    window = pyglet.window.Window(64, 48, visible=False)
    yield pyglet
    window.close()


def convolved(image):
    return ndimage.convolve(image, KERNEL[:, :, None], mode="nearest")


def test_a_rendered_float_texture_is_filtered_into_bytes(context):
    scene, shown = context.texture((21, 13), 4, dtype="f2"), context.texture((21, 13), 4)
    frame = context.framebuffer([scene])
    frame.use()
    frame.clear(0.25, 0.5, 0.75, 1)
    frame.clear(1, 0, 0, 1, viewport=(3, 2, 5, 4))
    drawn = np.frombuffer(scene.read(), np.float16).reshape(13, 21, 4)[::-1].astype(float)

    device = glconv.Device.adopt_current_context()
    assert device is glconv.Device.adopt_current_context()
    source, target = device.wrap_texture(scene, "bottom_up"), device.wrap_texture(shown.glo, "bottom_up")
    assert (source.shape, source.dtype, source.alpha) == ((13, 21, 4), np.float32, True)
    glconv.Pipeline(device).convolve(KERNEL)(source, target)
    got = np.frombuffer(shown.read(), np.uint8).reshape(13, 21, 4)[::-1]
    np.testing.assert_allclose(got, 255 * convolved(drawn), atol=0.502)

    context.clear(0, 1, 0, 1)
    assert context.error == "GL_NO_ERROR"
    np.testing.assert_array_equal(source.download()[5, 5], [0, 1, 0, 1])


def test_free_functions_take_textures_of_any_type(context):
    device = glconv.Device.adopt_current_context()
    counts = np.random.default_rng(1).integers(0, 65536, (9, 11), np.uint16)
    texture = device.wrap_texture(context.texture((11, 9), 1, counts.tobytes(), dtype="u2"))
    np.testing.assert_array_equal(glconv.median(texture), ndimage.median_filter(counts, 3, mode="nearest"))
    depths = np.linspace(0, 1, 6, dtype=np.float32).reshape(2, 3)
    depth = device.wrap_texture(context.depth_texture((3, 2), depths.tobytes()), "transposed")
    np.testing.assert_allclose(depth, depths.T, atol=2e-7)


@pytest.mark.parametrize("by_shape", [True, False])
def test_after_prepare_frames_set_nothing_up(context, by_shape):
    device = glconv.Device.adopt_current_context()
    scene, shown = (device.wrap_texture(context.texture((40, 30), 1)) for _ in range(2))
    gaze = glconv.Gaze(0, 0)
    pipeline = glconv.Pipeline.parse("s = parameter(1, low=0.6, high=1.2); gaussian(in, sigma=s)", device)
    pipeline.gaze_blur(gaze)
    assert (pipeline.prepare((30, 40)) if by_shape else pipeline.prepare(scene, out=shown)) is pipeline
    before = device.counters
    for frame in range(100):
        gaze.look_at(frame, 10)
        pipeline(scene, shown, s=0.6 + 0.006 * frame)
    assert device.counters == before
    assert before.programs_built > 0


def test_what_is_gone_gives_errors(context):
    device = glconv.Device.adopt_current_context()
    texture = context.texture((4, 4), 3)
    wrapped = device.wrap_texture(texture)
    errors = []

    def elsewhere():
        with pytest.raises(glconv.Error) as caught:
            wrapped.download()
        errors.append(str(caught.value))

    thread = threading.Thread(target=elsewhere)
    thread.start()
    thread.join()
    assert "not current" in errors[0]
    with pytest.raises(TypeError, match="cannot be pickled"):
        pickle.dumps(wrapped)
    with pytest.raises(TypeError, match="not a Framebuffer"):
        device.wrap_texture(context.framebuffer([texture]))
    texture.release()
    with pytest.raises(glconv.InvalidArgument, match="has been deleted"):
        wrapped.download()


def test_a_pyglet_picture_is_upright_even_in_an_atlas(pyglet):
    picture = np.random.default_rng(2).integers(0, 256, (9, 14, 4), np.uint8)
    data = pyglet.image.ImageData(14, 9, "RGBA", picture[::-1].tobytes())
    atlas = pyglet.image.atlas.TextureAtlas(64, 32)
    atlas.add(data)
    device = glconv.Device.adopt_current_context()
    result = pyglet.image.Texture.create(14, 9)
    for texture in (data.get_texture(), atlas.add(data, border=2)):
        source = device.wrap_texture(texture, alpha=False)
        glconv.convolve(source, KERNEL, out=device.wrap_texture(result))
        got = np.frombuffer(result.get_image_data().get_bytes(), np.uint8).reshape(9, 14, 4)[::-1]
        np.testing.assert_allclose(got, convolved(picture.astype(float)), atol=0.502)
    with pytest.raises(ValueError, match="flipped or rotated"):
        device.wrap_texture(result.get_transform(flip_y=True))


def test_windows_that_share_textures_are_devices_of_their_own(pyglet):
    first = glconv.Device.adopt_current_context()
    image = first.upload(np.ones((2, 2), np.float32))
    other = pyglet.window.Window(32, 32, visible=False)
    assert glconv.Device.adopt_current_context() is not first
    with pytest.raises(glconv.Error, match="not current"):
        image.download()
    other.close()
