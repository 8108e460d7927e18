"""The rank filters and morphology equal SciPy's exactly."""

from typing import Any

import numpy as np
import pytest
import scipy.ndimage
from numpy.testing import assert_array_equal

import glconv
from glconv import ndimage

MODES = ["reflect", "constant", "nearest", "mirror", "wrap"]
RANKS = ["rank_filter", "median_filter", "percentile_filter", "minimum_filter", "maximum_filter"]
GREY = ["grey_erosion", "grey_dilation", "grey_opening", "grey_closing", "white_tophat", "black_tophat"]
REPEATED = ["binary_erosion", "binary_dilation", "binary_opening", "binary_closing"]


def random_window(rng: np.random.Generator, rank: int) -> tuple[Any, dict[str, Any]]:
    axes = rng.permutation(rank)[: rng.integers(1, min(rank, 3) + 1)].tolist()
    footprint = rng.random(rng.integers(1, 6, len(axes))) < rng.choice([0.6, 1])
    footprint.flat[rng.integers(footprint.size)] = True
    # Otherwise SciPy's dilations shift along the wrong axis, and may crash.
    if not all(length % 2 for length in footprint.shape):
        axes.sort()
    shortest = min(footprint.shape)
    return footprint, {"axes": axes, "origin": int(rng.integers(shortest)) - shortest // 2}


def check(name: str, image: Any, options: dict[str, Any]) -> None:
    glconv.calls(clear=True)
    expected = getattr(scipy.ndimage, name)(image, **options)
    assert_array_equal(getattr(ndimage, name)(image, **options), expected, strict=True, err_msg=str(options))
    assert glconv.calls() == {(f"ndimage.{name}", "glconv", ""): 1}


@pytest.mark.parametrize("name", [*RANKS, *GREY, "morphological_gradient", "morphological_laplace"])
def test_grey(name: str, rng: np.random.Generator) -> None:
    for _ in range(40):
        types = ["u1", "i1", "u2", "i4", "i8", "f4", "f8", *["?"] * (not name.startswith("morph"))]
        image = rng.uniform(-2, 9, rng.integers(6, 15, rng.integers(1, 5))).clip(0).astype(rng.choice(types))
        footprint, options = random_window(rng, image.ndim)
        # On one axis SciPy ignores holes.
        image = image[:, None] if image.ndim == 1 and not footprint.all() else image
        options |= {"size": footprint.shape} if footprint.all() else {"footprint": footprint}
        options |= {"mode": str(rng.choice(MODES)), "cval": int(rng.integers(2))}
        if name == "rank_filter":
            options["rank"] = int(rng.integers(-footprint.sum(), footprint.sum()))
        if name == "percentile_filter":
            options["percentile"] = rng.uniform(-100, 100)
        check(name, image, options)


def test_boxes_take_a_mode_for_each_of_any_number_of_axes(rng: np.random.Generator) -> None:
    image = rng.random((5, 6, 7, 8, 4))
    check("maximum_filter", image, {"size": (2, 3, 4, 5, 3), "mode": MODES, "cval": 0.9})
    check("minimum_filter", image, {"size": 3})
    check("minimum_filter1d", image, {"size": 4, "axis": 1, "origin": -2})
    check("maximum_filter1d", image, {"size": 1})
    check("maximum_filter1d", rng.random(200_000), {"size": 70_001})


@pytest.mark.parametrize("name", [*REPEATED, "binary_propagation", "binary_fill_holes", "binary_hit_or_miss"])
def test_binary(name: str, rng: np.random.Generator) -> None:
    for _ in range(60):
        shape = rng.integers(6, 20, rng.integers(1, 4))
        image = (rng.random(shape) < rng.choice([0.05, 0.5, 0.95])).astype(rng.choice(["?", "u1", "f4"]))
        structure, options = random_window(rng, image.ndim)
        if name == "binary_hit_or_miss":
            check(
                name, image, {"structure1": structure, "origin1": options["origin"], "axes": options["axes"]}
            )
            continue
        if name in REPEATED:
            options |= {"iterations": int(rng.integers(7)), "brute_force": True}
        # Without its anchor, a structure may never settle.
        if not options.get("iterations"):
            structure[tuple(length // 2 + options["origin"] for length in structure.shape)] = True
        if name != "binary_fill_holes":
            options |= {
                "mask": rng.random(shape) < 0.8 if rng.random() < 0.5 else None,
                "border_value": rng.integers(2),
            }
        check(name, image, options | {"structure": structure})


def test_nan_spreads_and_a_mask_is_kept() -> None:
    values = np.array([1, 5, np.nan, 2, 8, 3])
    assert_array_equal(ndimage.median_filter(values, 3), [1, np.nan, np.nan, np.nan, 3, 3])
    assert ndimage.maximum_filter(np.ma.masked_invalid(values), 3).tolist() == [5, 5, None, 8, 8, 8]


def test_a_top_hat_may_overwrite_its_input() -> None:
    values = np.array([1, 1, 7, 1, 1], np.uint8)
    assert ndimage.white_tophat(values, 3, output=values).tolist() == [0, 0, 6, 0, 0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({}, "give a size or a footprint"),
        ({"footprint": np.zeros((3, 3))}, "footprint is empty"),
        ({"size": 0}, "size must be 1 or more"),
        ({"size": 3, "rank": 9}, "rank cannot be 9"),
    ],
)
def test_wrong_arguments_are_named(options: dict[str, Any], cause: str) -> None:
    with pytest.raises(glconv.InvalidArgument, match=cause):
        ndimage.rank_filter(np.ones((4, 4)), **{"rank": 1, **options})


def test_three_filtered_axes_among_five_in_any_layout(rng: np.random.Generator) -> None:
    for _ in range(40):
        image = (
            rng.integers(0, 99, rng.integers(3, 8, 5))
            .astype(np.float32)[..., 1:]
            .transpose(rng.permutation(5))
        )
        options = {"axes": sorted(rng.permutation(5)[:3].tolist())}
        check("median_filter", image, options | {"size": 3})
        check("laplace", image, options)


@pytest.mark.parametrize("mode", MODES)
def test_boxes_may_be_far_larger_than_the_array(mode: str, rng: np.random.Generator) -> None:
    for size in (8, 21, 48, 257, 1001):
        options = {
            "size": size,
            "mode": mode,
            "cval": 0.01,
            "origin": int(rng.integers(-size // 2 + 1, size // 2)),
        }
        check("minimum_filter", rng.random((40, 9, 3)), options)


@pytest.mark.parametrize("name", ["binary_dilation", "binary_erosion"])
def test_many_iterations_stop_where_they_should(name: str, rng: np.random.Generator) -> None:
    for iterations in (160, 200, 10**6):
        image = (rng.random((300, 240)) < 3e-5) == (name == "binary_dilation")
        structure = rng.random((3, 3)) < 0.6
        structure[1, 1] = True
        options = {"structure": structure, "iterations": iterations, "border_value": rng.integers(2)}
        check(name, image, options | {"mask": rng.random(image.shape) < 0.9})


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "f8"])
def test_rows_of_any_length_around_a_vector(dtype: str, rng: np.random.Generator) -> None:
    modes = ["reflect", "mirror", "nearest", "wrap", "constant"]
    for width in range(1, 71):
        image = rng.integers(0 if dtype == "u1" else -99, 99, (4, width)).astype(dtype)
        options: dict[str, Any] = {"size": (3, 5), "mode": modes[width % 5], "cval": 7}
        expected = scipy.ndimage.minimum_filter(image, **options)
        if image.dtype.kind == "f":
            image[1, rng.integers(width)] = np.nan
            expected[scipy.ndimage.maximum_filter(np.isnan(image), **(options | {"cval": 0}))] = np.nan
        assert_array_equal(ndimage.minimum_filter(image, **options), expected)
