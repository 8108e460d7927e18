"""How OpenCV and DIPlib do rank filters, morphology and filters that keep edges, for peers.py."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from peer_libraries import Array, Job, Peer

# Beyond this DIPlib's median takes many seconds for each call.
MOST_PIXELS_FOR_DIPLIB = 41 * 41


@dataclass
class NeighbourhoodTask:
    case: dict[str, Any]
    image: Array

    @property
    def footprint(self) -> Array:
        if "side" in self.case:
            return np.ones((self.case["side"],) * (3 if self.case["depth"] > 1 else 2), np.uint8)
        steps = np.arange(-self.case["radius"], self.case["radius"] + 1)
        return np.asarray(np.hypot(*np.ix_(steps, steps)) <= self.case["radius"], np.uint8)

    def check(self, result: Array, _with_border: bool = True) -> None:
        """At the middle, where the libraries' borders do not differ."""
        family, footprint = self.case["family"], self.footprint
        place = tuple(length // 2 for length in self.image.shape[: footprint.ndim])
        window = tuple(
            slice(at - n // 2, at + n // 2 + 1) for at, n in zip(place, footprint.shape, strict=True)
        )
        values = self.image[window][footprint != 0]
        if family in ("median", "maximum"):
            is_right = np.array_equal(result[place], (np.median if family == "median" else np.max)(values, 0))
        else:
            is_right = np.array_equal(result[place], result[place].clip(values.min(0), values.max(0)))
        if not is_right or np.array_equal(result, self.image):
            raise ValueError(f"at {place} it gave {result[place]}")


def opencv_neighbourhoods() -> list[Peer]:
    import cv2

    def job(task: NeighbourhoodTask) -> Job | None:
        case, image, out = task.case, task.image, np.zeros_like(task.image)
        options = {"dst": out, "borderType": cv2.BORDER_REPLICATE}
        family = case["family"] if case["depth"] == 1 else None
        if family == "median" and "side" in case and (case["side"] <= 5 or image.dtype == np.uint8):
            run = partial(cv2.medianBlur, image, case["side"], out)
        elif family in ("maximum", "opening"):
            kind = cv2.MORPH_OPEN if family == "opening" else cv2.MORPH_DILATE
            run = partial(cv2.morphologyEx, image, kind, task.footprint, **options)
        elif family == "bilateral":
            widths = 2 * case["radius"] + 1, case["sigma_range"], case["sigma"]
            run = partial(cv2.bilateralFilter, image, *widths, **options)
        elif family == "guided" and hasattr(cv2, "ximgproc"):
            run = partial(cv2.ximgproc.guidedFilter, image, image, case["side"] // 2, case["epsilon"], out)
        else:
            return None
        return Job(run, lambda: out)

    version = f"OpenCV {cv2.__version__} on {cv2.getNumThreads()} threads"
    return [Peer("OpenCV filters", version, False, job, "neighbourhood")]


def diplib_neighbourhoods() -> list[Peer]:
    import diplib as dip

    def job(task: NeighbourhoodTask) -> Job | None:
        family, footprint, out = task.case["family"], task.footprint, np.zeros_like(task.image)
        channels = 2 if task.case["channels"] > 1 else None
        source, target = dip.Image(task.image, channels), dip.Image(out, channels)
        if family == "opening":
            # It makes an image of its own anyway, and cannot when given NumPy's.
            target = dip.Image()
        else:
            target.Protect()
        shape = (list(footprint.shape), "rectangular") if footprint.all() else (dip.Image(footprint != 0),)
        if family == "median" and footprint.sum() <= MOST_PIXELS_FOR_DIPLIB:
            return Job(partial(dip.MedianFilter, source, out=target, kernel=dip.Kernel(*shape)), lambda: out)
        if family in ("maximum", "opening"):
            function = dip.Opening if family == "opening" else dip.Dilation
            return Job(partial(function, source, out=target, se=dip.SE(*shape)), lambda: np.asarray(target))
        return None

    version = f"DIPlib {dip.__version__} on {dip.GetNumberOfThreads()} threads"
    return [Peer("DIPlib filters", version, False, job, "neighbourhood")]
