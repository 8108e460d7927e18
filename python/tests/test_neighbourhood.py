import dask.array as da
import numpy as np
import pytest
from numpy.random import Generator
from numpy.testing import assert_allclose, assert_array_equal
from scipy import ndimage

import glconv
import glconv.dask

MODES = {
    "replicate": "nearest",
    "symmetric": "reflect",
    "reflect101": "mirror",
    "wrap": "wrap",
    3: "constant",
}
TYPES = [np.uint8, np.uint16, np.int16, np.int32, np.float32, np.float64]


def random_case(rng: Generator) -> tuple[np.ndarray, np.ndarray, dict, dict]:
    rank = rng.choice([1, 2, 2, 2, 3])
    longest = (40, 12, 5)[rank - 1]
    footprint = rng.random(rng.integers(2, longest, rank)) < rng.choice([0.5, 1, 1])
    footprint.flat[footprint.size // 2] = True
    dtype = TYPES[rng.integers(len(TYPES))]
    image = rng.normal(100, 30, rng.integers(longest, 5 * longest, rank)).clip(0, 255).astype(dtype)
    border = list(MODES)[rng.integers(len(MODES))]
    return image, footprint, {"footprint": footprint, "border": border}, {"mode": MODES[border], "cval": 3}


def test_rank_filters_equal_scipys(rng: Generator) -> None:
    for _ in range(60):
        image, footprint, ours, theirs = random_case(rng)
        theirs["footprint"] = footprint
        percent, rank = rng.uniform(0, 100), rng.integers(-footprint.sum(), footprint.sum())
        # SciPy's own way for one dimension ignores the holes of a footprint.
        if image.ndim == 1:
            image, theirs["footprint"] = image[None], footprint[None]
        result = glconv.median(image, **ours)
        assert result.dtype == image.dtype
        assert_array_equal(result, ndimage.median_filter(image, **theirs))
        assert_array_equal(
            glconv.percentile(image, percent, **ours), ndimage.percentile_filter(image, percent, **theirs)
        )
        assert_array_equal(glconv.rank(image, rank, **ours), ndimage.rank_filter(image, rank, **theirs))


@pytest.mark.parametrize(
    ("name", "scipys"),
    [
        ("minimum", "minimum_filter"),
        ("maximum", "maximum_filter"),
        ("erode", "grey_erosion"),
        ("dilate", "grey_dilation"),
        ("opening", "grey_opening"),
        ("closing", "grey_closing"),
    ],
)
def test_morphology_equals_scipys(name: str, scipys: str, rng: Generator) -> None:
    for _ in range(20):
        image, footprint, ours, theirs = random_case(rng)
        result = getattr(glconv, name)(image, **ours)
        assert result.dtype == image.dtype
        assert_array_equal(result, getattr(ndimage, scipys)(image, footprint=footprint, **theirs))


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
@pytest.mark.parametrize("size", [3, 8])
def test_differences_of_morphology(size: int, dtype: type, device: glconv.Device, rng: Generator) -> None:
    image = rng.integers(0, 256, (37, 90)).astype(dtype)
    pairs = {"top_hat": "white_tophat", "black_hat": "black_tophat", "morphological_gradient": None}
    for name, scipys in pairs.items():
        result = getattr(glconv, name)(
            image, size, border="wrap" if size == 8 else "symmetric", device=device
        )
        expected = getattr(ndimage, scipys or name)(image, size, mode="wrap" if size == 8 else "reflect")
        assert result.dtype == dtype
        assert_array_equal(result, expected)


def test_local_maxima_are_peaks_and_not_plains(device: glconv.Device) -> None:
    image = np.zeros((20, 30), np.uint16)
    image[5, 5], image[5, 7], image[15, 29] = 9, 8, 1
    assert np.argwhere(glconv.local_maxima(image, 5, device=device)).tolist() == [[5, 5], [15, 29]]


def test_local_maxima_keep_what_is_missing(device: glconv.Device) -> None:
    masked = np.ma.masked_equal(np.array([[1, 5, 2, 99, 3, 9, 3]], np.uint8), 99)
    result = glconv.local_maxima(masked, device=device)
    assert result.dtype == np.uint8
    assert result.tolist() == [[0, 1, 0, None, 0, 1, 0]]
    result = glconv.local_maxima(masked.astype(np.float32).filled(np.nan), device=device)
    assert_array_equal(result, [[0, 1, np.nan, np.nan, np.nan, 1, 0]])


def test_differences_keep_the_type_of_an_image_with_alpha(rng: Generator) -> None:
    image = rng.integers(0, 256, (9, 11, 4)).astype(np.uint8)
    result = glconv.top_hat(image, alpha=True)
    assert result.dtype == np.uint8
    assert_array_equal(result, np.dstack([glconv.top_hat(image[..., :3]), image[..., 3]]))


def test_32_bit_integers_stay_exact_beside_a_border_that_they_cannot_hold() -> None:
    row = np.array([[2**31 - 1, 2**31 - 3, 2**24 + 1]], np.int32)
    assert glconv.minimum(row, border=np.inf).tolist() == [[2**31 - 3, 2**24 + 1, 2**24 + 1]]


def test_lengths_go_along_an_array_of_one_axis(rng: Generator) -> None:
    row = rng.integers(1, 256, 40).astype(np.uint8)
    expected = ndimage.median_filter(row, 5, mode="constant")
    assert_array_equal(glconv.median(row, 5, border=0), expected)
    assert_array_equal(glconv.median(row, (5,), border=0), expected)
    assert_array_equal(glconv.median(row, radius=2.5, border=0), expected)
    assert_array_equal(glconv.rank(row, 1), ndimage.median_filter(row, 3, mode="nearest"))
    assert_array_equal(
        glconv.maximum(row, 3, anchor=(0,)), ndimage.maximum_filter(row, 3, mode="nearest", origin=-1)
    )


def test_discs_balls_and_units(rng: Generator) -> None:
    volume = rng.integers(0, 60000, (9, 30, 31)).astype(np.uint16)
    z, y, x = np.ogrid[-1:2, -3:4, -3:4]
    disc, ball = (x * x + y * y <= 9), (x * x + y * y) / 9 + z * z <= 1
    expected = ndimage.median_filter(volume, footprint=ball, mode="nearest")
    assert_array_equal(glconv.median(volume, radius=3, radius_z=1), expected)
    lengths = {"radius": "0.3um", "radius_z": "0.3um", "pixel_size": ("0.3um", "0.1um", "0.1um")}
    assert_array_equal(glconv.median(volume, **lengths), expected)
    expected = ndimage.median_filter(volume, footprint=disc, mode="nearest")
    assert_array_equal(glconv.median(volume, radius=3, axes="zyx"), expected)


def test_missing_pixels(device: glconv.Device) -> None:
    row = np.array([5, 1, np.nan, 7, np.nan, np.nan, np.nan, 2], np.float32)
    nan = np.nan
    for missing, expected in {
        "spread": [5, nan, nan, nan, nan, nan, nan, nan],
        "interpolate": [5, 5, 7, 7, 7, nan, 2, 2],
        "keep": [5, 5, nan, 7, nan, nan, nan, 2],
    }.items():
        assert_array_equal(glconv.median(row, (1, 3), missing=missing, device=device), expected)
    masked = np.ma.masked_equal(np.array([[5, 1, 99, 7, 3]], np.uint8), 99)
    assert glconv.maximum(masked, 3, device=device).tolist() == [[5, 5, None, 7, 7]]


def test_masks_stay_masks(rng: Generator) -> None:
    mask = ndimage.gaussian_filter(rng.normal(size=(200, 300)), 6) > 0
    y, x = np.ogrid[-9:10, -9:10]
    result = glconv.opening(mask, radius=9)
    assert_array_equal(result, ndimage.grey_opening(mask, footprint=x * x + y * y <= 81, mode="nearest"))


def test_bad_footprints_are_named() -> None:
    image = np.zeros((8, 8), np.uint8)
    for options, message in [
        ({"footprint": np.zeros((3, 3))}, "footprint is empty"),
        ({"footprint": np.ones((3, 3, 3))}, "3-D"),
        ({"footprint": np.ones((3, 3, 3, 3))}, "3, 3, 3, 3"),
        ({"size": 3, "radius": 2}, "just one of"),
        ({"size": 0}, "size"),
        ({"size": np.ones((3, 3))}, "as footprint="),
        ({"radius": (2, 3)}, "one length"),
        ({"anchor": (3, 0)}, "anchor lies outside"),
    ]:
        with pytest.raises(ValueError, match=message):
            glconv.median(image, **options)
    with pytest.raises(glconv.InvalidArgument, match="9 pixels"):
        glconv.rank(image, 9)
    with pytest.raises(TypeError, match="sise"):
        glconv.median(image, sise=3)


def test_chunks_give_the_whole_result(rng: Generator) -> None:
    image = rng.integers(0, 256, (90, 70)).astype(np.uint8)
    pipeline = glconv.Pipeline.parse("top_hat(median(in, 4, border=wrap), radius=5)")
    assert_array_equal(
        glconv.dask.map_overlap(pipeline, da.from_array(image, (17, 23))).compute(), pipeline(image)
    )


def test_bilateral_follows_its_definition(device: glconv.Device, rng: Generator) -> None:
    image = rng.normal(100, 20, (20, 33, 3)).astype(np.float32)
    padded = np.pad(image.astype(float), ((3, 3), (3, 3), (0, 0)), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (7, 7), (0, 1))
    squared = np.add.outer(*[np.arange(-3, 4) ** 2] * 2)
    apart = ((windows - image[..., None, None]) ** 2).sum(2, keepdims=True)
    weights = np.exp(-squared / (2 * 1.5**2) - apart / (2 * 30**2)) * (squared <= 9)
    expected = (weights * windows).sum((3, 4)) / weights.sum((3, 4))
    assert_allclose(glconv.bilateral(image, 1.5, 30, device=device), expected, rtol=2e-5)


def test_guided_follows_its_definition(device: glconv.Device, rng: Generator) -> None:
    def mean(values: np.ndarray) -> np.ndarray:
        return ndimage.uniform_filter(values, 5, mode="nearest", axes=(0, 1))

    # The variances are tiny beside the squares that they are the differences of.
    image, guide = (
        rng.normal(30000, 5, (24, 31)).astype(np.float32),
        rng.normal(30000, 5, (24, 31, 3)).round(),
    )
    p, grey = image.astype(float), guide[..., 0]
    slope = (mean(grey * p) - mean(grey) * mean(p)) / (mean(grey * grey) - mean(grey) ** 2 + 10)
    expected = mean(slope) * grey + mean(mean(p) - slope * mean(grey))
    assert_allclose(
        glconv.guided(image, 10, 5, guide=grey.astype(np.uint16), device=device), expected, atol=3e-3
    )

    usual = mean(guide)
    spread = mean(guide[..., None] * guide[..., None, :]) - usual[..., None] * usual[..., None, :]
    shared = mean(guide * p[..., None]) - usual * mean(p)[..., None]
    slopes = np.linalg.solve(spread + 10 * np.eye(3), shared[..., None])[..., 0]
    expected = (mean(slopes) * guide).sum(2) + mean(mean(p) - (slopes * usual).sum(2))
    result = glconv.guided(image, 10, 5, guide=guide.astype(np.uint16), joint=True, device="cpu")
    assert_allclose(result, expected, atol=3e-3)


def test_guided_keeps_an_edge_and_smooths_the_rest(rng: Generator) -> None:
    clean = np.repeat([[40], [200]], 30, 0).repeat(60, 1)
    result = glconv.guided((clean + rng.normal(0, 3, clean.shape)).round().astype(np.uint8), 100)
    assert np.abs(result - clean).max() < 9
    assert result[:20].std() < 1


@pytest.mark.parametrize("joint", [False, True])
@pytest.mark.parametrize("border", [200, "constant=200"])
def test_guided_takes_a_constant_border_for_more_of_the_image(border: int | str, joint: bool) -> None:
    flat = np.full((6, 7), 200, np.uint8)
    assert_allclose(glconv.guided(flat, 10, 3, joint=joint, border=border, device="cpu"), 200, atol=1e-3)


def test_guided_shifts_nothing_under_an_even_size() -> None:
    ramp = np.add.outer(np.arange(20.0), np.arange(30.0))
    changing = glconv.Pipeline.parse("side = parameter(3); guided(in, epsilon=1e9, size=side)")
    for result in (glconv.guided(ramp, 1e9, 4), glconv.guided(ramp, 1e9, (2, 4)), changing(ramp, side=4)):
        assert_allclose(result[4:-4, 4:-4], ramp[4:-4, 4:-4])


def test_a_joint_guide_may_have_equal_channels(rng: Generator) -> None:
    grey = rng.integers(0, 65536, (20, 30)).astype(np.uint16)
    result = glconv.guided(grey, 3, 5, guide=np.dstack([grey] * 3), joint=True, device="cpu")
    assert_allclose(result, glconv.guided(grey, 1, 5, device="cpu"), atol=0.01)
