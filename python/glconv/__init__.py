"""Validated, tuned convolution for NumPy arrays, on OpenGL or on the CPU.

    >>> import glconv
    >>> glconv.conv2([1, 2, 3, 4], [1, 10])
    array([ 1., 12., 23., 34., 40.])

Arrays may be volumes with named `axes`, or masked. `richardson_lucy` and `wiener` deconvolve.
`median`, `opening`, `bilateral` and their like are the filters that are no plain sums.
`Pipeline` runs formulas, given as text or built from `glconv.nodes`. `glconv.dask` runs one on a Dask array.
`glconv.ndimage` and `glconv.signal` stand in for SciPy's, and `accelerate` makes other packages use them.
"""

from . import kernels, ndimage, nodes, signal
from ._accelerate import Acceleration, accelerate
from ._convolve import conv2, convolve, correlate, tune
from ._core import Error, InvalidArgument, Unsupported, WrongResult
from ._core import version as __version__
from ._deconvolve import richardson_lucy, wiener
from ._device import Device, DeviceArray, devices
from ._filter_bank import filter_bank
from ._gemm import gemm
from ._kernel import Kernel
from ._live import Gaze, LiveKernel, Shader
from ._neighbourhood import (
    bilateral,
    black_hat,
    closing,
    dilate,
    erode,
    guided,
    local_maxima,
    maximum,
    median,
    minimum,
    morphological_gradient,
    opening,
    percentile,
    rank,
    top_hat,
)
from ._node import Node, input, parameter
from ._pipeline import Pipeline, Reach
from ._pixel import convert, copy, fill, merge, split
from ._reports import DeviceCounters, DeviceInfo, RunReport, StepReport, TuneReport, VariantReport
from ._resize import pyramid, resize
from ._stand_in import Route, calls
from ._stereo import stereo

__all__ = [
    "Acceleration",
    "Device",
    "DeviceArray",
    "DeviceCounters",
    "DeviceInfo",
    "Error",
    "Gaze",
    "InvalidArgument",
    "Kernel",
    "LiveKernel",
    "Node",
    "Pipeline",
    "Reach",
    "Route",
    "RunReport",
    "Shader",
    "StepReport",
    "TuneReport",
    "Unsupported",
    "VariantReport",
    "WrongResult",
    "__version__",
    "accelerate",
    "bilateral",
    "black_hat",
    "calls",
    "closing",
    "conv2",
    "convert",
    "convolve",
    "copy",
    "correlate",
    "devices",
    "dilate",
    "erode",
    "fill",
    "filter_bank",
    "gemm",
    "guided",
    "input",
    "kernels",
    "local_maxima",
    "maximum",
    "median",
    "merge",
    "minimum",
    "morphological_gradient",
    "ndimage",
    "nodes",
    "opening",
    "parameter",
    "percentile",
    "pyramid",
    "rank",
    "resize",
    "richardson_lucy",
    "signal",
    "split",
    "stereo",
    "top_hat",
    "tune",
    "wiener",
]
