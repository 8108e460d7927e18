import dask.array as da
import numpy as np
import pytest
from dask.core import get_deps
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose, assert_array_equal

import glconv
import glconv.dask
from glconv import Pipeline
from glconv.dask import map_overlap

BORDERS: list[str | float] = ["replicate", "zero", 7.5, "symmetric", "reflect101", "wrap"]


@pytest.mark.parametrize("seed", range(48))
def test_chunks_equal_the_one_piece_result(seed: int) -> None:
    rng = np.random.default_rng(seed)
    pipeline = Pipeline("cpu")
    for border in [BORDERS[seed % 6], *(BORDERS[i] for i in rng.integers(6, size=seed // 6 % 3))]:
        kernel = rng.integers(1, 4, rng.integers(1, 6, 2))
        pipeline.convolve(
            kernel, border=border, anchor=tuple(rng.choice([0, n - 1, n // 2]) for n in kernel.shape)
        )
    shape = [*rng.integers(2, 30, 2), 3][: rng.choice([1, 2, 2, 3])]
    image = rng.integers(0, 9, shape).astype(float)
    lazy = map_overlap(
        pipeline, da.from_array(image, chunks=tuple(rng.integers(n // 4, n) + 1 for n in shape))
    )
    assert_allclose(lazy.compute(scheduler="sync"), pipeline(image), rtol=1e-12, strict=True)


@pytest.mark.parametrize("seed", range(24))
def test_named_axes_in_any_chunks_equal_the_one_piece_result(seed: int) -> None:
    rng = np.random.default_rng(seed)
    axes = ["tczyx", "zyx", "czyx", "".join(rng.permutation([*"tczyx"]))][seed % 4]
    shape = [rng.integers(1, 4) if axis in "tc" else rng.integers(7, 13) for axis in axes]
    image, pipeline = rng.integers(0, 9, shape).astype(float), Pipeline("cpu")
    for depth in rng.permutation([rng.integers(2, 5), rng.integers(1, 3)]):
        kernel = rng.integers(1, 4, (depth, *rng.integers(1, 4, 2)))
        pipeline.convolve(
            kernel, border=BORDERS[seed % 6], shape=["same", "same", "full", "valid"][seed // 6]
        )
    chunks = tuple(rng.integers(n // 4, n) + 1 for n in shape)
    lazy = map_overlap(pipeline, da.from_array(image, chunks=chunks), axes=axes)
    assert_allclose(lazy.compute(scheduler="sync"), pipeline(image, axes=axes), rtol=1e-12, strict=True)


@pytest.mark.parametrize("axes", ["tczyx", "tcyx"])
@pytest.mark.parametrize(
    "text", ["box(in - dark, size=3) * held", "in / mean(in + dark)", "max(in + dark)", "luma(in) + dark"]
)
def test_stacks_with_further_inputs_and_statistics(text: str, axes: str, rng: np.random.Generator) -> None:
    image, (dark, held) = rng.random((2, 3, 4, 8, 9)[-len(axes) :]), rng.random((2, 8, 9))
    image = image if "z" in axes else image[:, :3]
    pipeline = Pipeline.parse(f"dark = input(); held = input(); {text}", "cpu")
    pipeline.bind(**{"held": held} if "held" in text else {})
    lazy = map_overlap(
        pipeline, da.from_array(image, chunks=(1, 1, 1, 5, 5)[-len(axes) :]), axes=axes, dark=dark
    )
    assert_allclose(lazy.compute(), pipeline(image, axes=axes, dark=dark), rtol=1e-12, strict=True)


@pytest.mark.parametrize("axes", ["tzyx", "styx"])
@pytest.mark.parametrize("text", ["in + noise(in)", "mean(in) + noise(in)", "in + noise(in + dark)"])
def test_noise_goes_by_the_number_of_the_plane(text: str, axes: str) -> None:
    image, dark = np.zeros((3, 4, 8, 9)), np.zeros((8, 9))
    pipeline = Pipeline.parse(f"dark = input(); dark + {text}", "cpu")
    expected = pipeline(image.reshape(12, 8, 9), axes="zyx", dark=dark).reshape(image.shape)
    assert len(np.unique(expected[..., 0, 0])) == 12
    assert_array_equal(expected[0, 0], pipeline(dark, dark=dark))
    assert_array_equal(pipeline(image, axes=axes, dark=dark), expected)
    lazy = map_overlap(pipeline, da.from_array(image, chunks=(2, 3, 5, 5)), axes=axes, dark=dark)
    assert_array_equal(lazy.compute(), expected)


def test_a_chunk_reads_only_the_planes_that_it_needs() -> None:
    read = set()

    def planes(block_id: tuple[int, ...]) -> np.ndarray:
        read.add(block_id[:2])
        return np.ones((1, 4, 8, 8))

    image = da.map_blocks(planes, chunks=((1,) * 3, (4,) * 9, (8,), (8,)), meta=np.empty((0,) * 4))
    lazy = map_overlap(Pipeline().convolve(np.ones((3, 3, 3))), image, axes="tzyx")
    assert_array_equal(lazy[1, 16:20].compute(), 27)
    assert read == {(1, 3), (1, 4), (1, 5)}


@pytest.mark.parametrize("dtype", ["u2", "f4"])
def test_masked_chunks_come_back_masked(dtype: str, rng: np.random.Generator) -> None:
    image = np.ma.masked_less(rng.integers(0, 999, (6, 12, 14)).astype(dtype), 99)
    pipeline = Pipeline("cpu").convolve("box:size=3x3x3")
    lazy, expected = da.from_array(image, chunks=(2, 7, 7), asarray=False), pipeline(image)
    for result in (
        map_overlap(pipeline, lazy).compute(),
        map_overlap(pipeline, image).compute(),
        pipeline(lazy),
    ):
        assert_array_equal(result.mask, image.mask)
        assert_allclose(result.filled(0), expected.filled(0), rtol=1e-5, atol=dtype == "u2", strict=True)
    with pytest.raises(TypeError, match="lose the array's mask"):
        map_overlap(Pipeline.parse("in > 5"), lazy, axes="zyx")


def test_the_pipeline_is_taken_as_it_was() -> None:
    pipeline = Pipeline().convolve("box")
    lazy = map_overlap(pipeline, da.full((20, 20, 4), 9, dtype=np.uint8, chunks=7), alpha=True)
    pipeline.convolve([2])
    assert lazy.dtype == np.uint8
    assert_array_equal(lazy.compute(), np.full((20, 20, 4), 9, np.uint8), strict=True)


@pytest.mark.parametrize(
    "text",
    [
        'convolve(in, "box", shape=full, border=wrap)',
        "box(in, size=5, shape=valid)",
        "resize(in, scale=0.37, method=lanczos)",
        "box(resize(in, scale=[2.5 0.5], method=cubic), size=3)",
        "in * x - y / height + noise(in, seed=3)",
        "gaze_blur(in, x=9, y=30, slope=0.05, max_sigma=2)",
        "laplacian_pyramid(in, 1)",
        "luma(in)",
        "in / max(in)",
        "sample(in, width - 1 - x, y / 2)",
        "mean(in)",
        "sum(in, channels=each)",
        "a = sobel(in); b = in[0]; a, b",
        "a = pyramid_down(in); b = pyramid_down(a); c = in * 2; a, b, c",
        "a = in - 1; b = min(in); a, b",
    ],
)
def test_any_formula_equals_the_one_piece_result(text: str, rng: np.random.Generator) -> None:
    image, pipeline = rng.random((45, 52, 3), np.float32), Pipeline.parse(text, "cpu")
    lazy, whole = map_overlap(pipeline, da.from_array(image, chunks=(16, 20, 2))), pipeline(image)
    for part, expected in zip(lazy, whole, strict=True) if isinstance(whole, tuple) else [(lazy, whole)]:
        assert (part.shape, part.dtype) == (expected.shape, expected.dtype)
        assert part.npartitions > 1 or part.ndim < 2
        assert_allclose(part.compute(), expected, rtol=1e-5, atol=1e-5, strict=True)


def test_further_inputs_held_images_and_parameters(rng: np.random.Generator) -> None:
    image, other, third, bound = rng.random((4, 40, 50))
    text = "b = input(); c = input(); d = input(); k = parameter(1); box(in * b, size=3) + k * c - d"
    pipeline = Pipeline.parse(text, "cpu").bind(d=bound).fill(7, other > 0.8).map_blur(third)
    given = {"b": da.from_array(other, chunks=(7, 33)), "c": third, "k": 3}
    lazy = map_overlap(pipeline, da.from_array(image, chunks=13), **given)
    assert_allclose(lazy.compute(), pipeline(image, b=other, c=third, k=3), rtol=1e-12, strict=True)
    assert pipeline.parameters == {"k": 1}
    with pytest.raises(ValueError, match="lacks the input 'c'"):
        map_overlap(pipeline, image, b=other)


def tasks_and_edges(lazy: da.Array) -> int:
    dependencies, _ = get_deps(dict(lazy.dask))
    return len(dependencies) + sum(map(len, dependencies.values()))


@pytest.mark.parametrize(
    "text", ["gaussian(in, sigma=1, border=wrap)", "resize(in, scale=0.5)", "in - mean(in)"]
)
def test_the_graph_grows_as_the_chunks_do(text: str) -> None:
    few, many = (map_overlap(Pipeline.parse(text), da.ones((side, side), chunks=16)) for side in (128, 256))
    assert tasks_and_edges(many) < 4.5 * tasks_and_edges(few)


def runs(lazy: da.Array) -> int:
    return sum(key[0].startswith("glconv-") for key in lazy.dask)


def test_what_needs_a_whole_image_runs_once() -> None:
    image, x = da.ones((64, 64), chunks=16), glconv.input()
    assert runs(map_overlap(Pipeline().then(x - glconv.nodes.mean(x)), image)) == 1
    assert runs(map_overlap(Pipeline().then(x - glconv.nodes.mean(np.ones((64, 64)))), image)) == 1
    assert runs(map_overlap(Pipeline().then(glconv.nodes.lookup(x, glconv.Node([3, 4]))), image)) == 16
    assert runs(map_overlap(Pipeline().convolve("box:size=41"), image)) <= 9


def test_two_worker_processes_each_on_its_own_device(gl: glconv.Device, rng: np.random.Generator) -> None:
    def devices_in_use() -> list[str]:
        import gc

        pipelines = [item for item in gc.get_objects() if type(item).__name__ == "Pipeline"]
        return [step.device.kind for pipeline in pipelines for step in pipeline.last_run.steps[:1]]

    image = rng.random((90, 120), np.float32)
    pipeline = Pipeline().convolve("gaussian:sigma=1", border="wrap").convolve("sobel", border="reflect101")
    cluster = LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    with cluster, Client(cluster) as client:
        # Any worker, then each alone. The chunks differ, so that no result is taken from an earlier run.
        for turn, workers in enumerate([None, *client.nthreads()]):
            lazy = map_overlap(pipeline, da.from_array(image, chunks=30 + turn), devices=["cpu", "gl"])
            result = client.compute(lazy, workers=workers, allow_other_workers=False, sync=True)
            assert_allclose(result, pipeline(image), atol=1e-4, strict=True)
        assert sorted(client.run(devices_in_use).values()) == sorted([["cpu"], [gl.info.kind]])


def test_outputs_of_different_sizes_that_read_different_inputs(rng: np.random.Generator) -> None:
    image, other = rng.random((2, 40, 40), np.float32)
    pipeline = Pipeline.parse("o = input(); a = pyramid_down(in); b = in + o; a, b")
    lazy = map_overlap(pipeline, da.from_array(image, chunks=20), o=other)
    for result, expected in zip(lazy, pipeline(image, o=other), strict=True):
        assert_allclose(result.compute(), expected, atol=1e-6, strict=True)
