#!/usr/bin/env python3
"""Simulates the files of microscopy.md and astronomy.md, runs their commands, and draws their pictures.

It works in the current folder. It needs SciPy, Astropy, tifffile and Pillow, and `glconv` on the path.
"""

import re
import subprocess
from pathlib import Path

import numpy as np
import tifffile
from astropy.io import fits
from numpy.typing import NDArray
from PIL import Image
from scipy.signal import fftconvolve

Array = NDArray[np.float64]
DOCS = Path(__file__).parents[1] / "docs"
CAMERA_OFFSET = 100
SKY = 200


def grid(shape: tuple[int, ...], steps: tuple[float, ...]) -> list[Array]:
    """The coordinates along each axis, from the middle."""
    lines = [(np.arange(length) - length // 2) * step for length, step in zip(shape, steps, strict=True)]
    return list(np.meshgrid(*lines, indexing="ij"))


def photographed(scene: Array, psf: Array, level: float, rng: np.random.Generator) -> Array:
    return np.asarray(rng.poisson(fftconvolve(scene, psf / psf.sum(), "same") + level), np.float64)


def microscope_psf(shape: tuple[int, ...], voxel: tuple[float, ...]) -> Array:
    z, y, x = grid(shape, voxel)
    variance = 0.13**2 * (1 + (z / 0.45) ** 2)
    return np.asarray(np.exp(-(x * x + y * y) / (2 * variance) - (z / 1.2) ** 2) / variance)


def save_stack(name: str, stack: NDArray[np.generic], voxel: tuple[float, ...], axes: str) -> None:
    metadata = {"axes": axes, "unit": "um", "spacing": voxel[0]}
    tifffile.imwrite(name, stack, imagej=True, resolution=(1 / voxel[2], 1 / voxel[1]), metadata=metadata)


def simulate_cells(rng: np.random.Generator) -> None:
    shape, voxel, fine = (32, 128, 192), (0.25, 0.1, 0.1), (0.125, 0.05, 0.05)
    z, y, x = grid(shape, voxel)
    membranes, spots = np.zeros(shape), np.zeros(shape)
    cells = [(-5.5, 0.5, 2.6), (0, -0.8, 2.3), (4.4, 0.6, 1.8), (2.5, 4.4, 1.7), (8.6, -3, 2.4)]
    for left, top, radius in cells:
        distance = np.sqrt((x - left) ** 2 + (y - top) ** 2 + z**2)
        membranes += 1500 * np.exp(-(((distance - radius) / 0.09) ** 2))
        spots += 40000 * ((distance < radius - 0.3) & (rng.random(shape) < 0.002))
    psf = microscope_psf((17, 31, 31), voxel)
    channels = [photographed(scene, psf, CAMERA_OFFSET, rng) for scene in (membranes, spots)]
    save_stack("cells.tif", np.stack(channels, axis=1).astype(np.uint16), voxel, "ZCYX")
    save_stack("bead.tif", microscope_psf((33, 61, 61), fine).astype(np.float32), fine, "ZYX")


def simulate_field(rng: np.random.Generator) -> None:
    shape, pixel = (192, 192), (0.2, 0.2)
    y, x = grid(shape, pixel)
    radius, angle = np.hypot(x, 1.4 * y), np.arctan2(1.4 * y, x)
    scene = 4000 * np.exp(-radius / 3) * (0.2 + np.cos(angle - 2.5 * np.log1p(radius)) ** 8)
    scene += (rng.random(shape) < 0.003) * 8000 * (1 + rng.pareto(1.2, shape))
    y, x = grid((21, 21), pixel)
    frame = photographed(scene, (1 + 4 * (2**0.4 - 1) * (x * x + y * y)) ** -2.5, SKY, rng)
    frame[rng.random(shape) < 0.005] = np.nan
    frame[30:, 120] = np.nan
    header = {
        "CTYPE1": "RA---TAN",
        "CTYPE2": "DEC--TAN",
        "CDELT1": -pixel[1] / 3600,
        "CDELT2": pixel[0] / 3600,
    }
    fits.writeto("field.fits", frame.astype(np.float32), fits.Header(header), overwrite=True)


def run_commands(page: str) -> None:
    for line in re.findall(r"^glconv .*", (DOCS / page).read_text(), re.MULTILINE):
        subprocess.run(["bash", "-c", line], check=True)


def draw(name: str, before: Array, after: Array) -> None:
    """Each has red, green and blue from 0 to 1."""
    both = np.hstack([before, np.ones((len(before), 2, 3)), after])
    picture = Image.fromarray(np.rint(255 * both.clip(0, 1)).astype(np.uint8))
    picture.resize((2 * picture.width, 2 * picture.height), Image.Resampling.NEAREST).save(
        name, optimize=True
    )


def plane_and_section(stack: Array) -> Array:
    section = stack[np.arange(0, len(stack), 0.4).astype(int), :, stack.shape[2] // 2]
    green, magenta = np.concatenate([stack[len(stack) // 2], section.swapaxes(0, 1)], axis=1).clip(0)
    return np.dstack([view / np.percentile(view, 99.9) for view in (magenta, green, magenta)])


def sky_view(frame: Array) -> Array:
    grey = np.arcsinh(frame / 150) / 5
    return np.where(np.isnan(grey)[..., None], (1.0, 0, 0), grey[..., None])


def main() -> None:
    rng = np.random.default_rng(1)
    simulate_cells(rng)
    run_commands("microscopy.md")
    stacks = tifffile.imread("cells.tif").astype(np.float64) - CAMERA_OFFSET, tifffile.imread("sharp.tif")
    draw("microscopy.png", *map(plane_and_section, stacks))
    simulate_field(rng)
    run_commands("astronomy.md")
    draw("astronomy.png", sky_view(fits.getdata("field.fits") - SKY), sky_view(fits.getdata("sharp.fits")))


if __name__ == "__main__":
    main()
