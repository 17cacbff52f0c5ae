"""Compares OpenCV's functions on OpenCL with its own code for the CPU.

OpenCV falls back to that code without a word. So this reads Gantry's remarks, which name each
kernel when it is first launched, and each function must launch one.

Run it as `OPENCV_OPENCL_DEVICE=:CPU: GANTRY_DUMP=remarks gantry run -- python
ult/clients/opencv_filters.py`.
"""

import os
import tempfile
from collections.abc import Callable
from typing import Any

import cv2  # type: ignore[import-not-found, unused-ignore]
import numpy as np

TURN = cv2.getRotationMatrix2D((300, 200), 10, 1)
TILT = np.array([[1, 0.1, 5], [0.05, 0.9, 3], [1e-4, 2e-4, 1]])
SQUARE = np.ones((5, 5), np.uint8)

# Each takes a grey, a colour and a floating-point picture.
FUNCTIONS: dict[str, Callable[[Any, Any, Any], Any]] = {
    "addWeighted": lambda g, c, f: cv2.addWeighted(c, 0.3, c, 0.6, 4),
    "bilateralFilter": lambda g, c, f: cv2.bilateralFilter(g, 5, 30, 3),
    "boxFilter": lambda g, c, f: cv2.boxFilter(c, -1, (7, 7)),
    "Canny": lambda g, c, f: cv2.Canny(g, 30, 90),
    "CLAHE": lambda g, c, f: cv2.createCLAHE().apply(g),
    "cornerHarris": lambda g, c, f: cv2.cornerHarris(f, 3, 3, 0.04),
    "cvtColor to HSV": lambda g, c, f: cv2.cvtColor(c, cv2.COLOR_BGR2HSV),
    "cvtColor to Lab": lambda g, c, f: cv2.cvtColor(c, cv2.COLOR_BGR2Lab),
    "dft": lambda g, c, f: cv2.dft(f, flags=cv2.DFT_COMPLEX_OUTPUT),
    "equalizeHist": lambda g, c, f: cv2.equalizeHist(g),
    "erode": lambda g, c, f: cv2.erode(g, SQUARE),
    "fastNlMeansDenoising": lambda g, c, f: cv2.fastNlMeansDenoising(g, None, 9, 3, 7),
    "filter2D": lambda g, c, f: cv2.filter2D(c, -1, SQUARE / 25),
    "GaussianBlur": lambda g, c, f: cv2.GaussianBlur(g, (7, 7), 0),
    "integral": lambda g, c, f: cv2.integral(g),
    "log": lambda g, c, f: cv2.log(f),
    "sumElems": lambda g, c, f: cv2.sumElems(c),
    "medianBlur": lambda g, c, f: cv2.medianBlur(g, 5),
    "minMaxLoc": lambda g, c, f: cv2.minMaxLoc(f)[:2],
    "pyrDown": lambda g, c, f: cv2.pyrDown(c),
    "resize": lambda g, c, f: cv2.resize(c, (401, 277), interpolation=cv2.INTER_AREA),
    "Sobel": lambda g, c, f: cv2.Sobel(g, cv2.CV_16S, 1, 0),
    "warpAffine": lambda g, c, f: cv2.warpAffine(g, TURN, (640, 480)),
    "warpPerspective": lambda g, c, f: cv2.warpPerspective(c, TILT, (640, 480)),
}


def on_device(function: Callable[..., Any], pictures: list[Any]) -> tuple[Any, int]:
    """Give the result on OpenCL, and how many kernels were launched for the first time."""
    with tempfile.TemporaryFile() as remarks:
        errors = os.dup(2)
        os.dup2(remarks.fileno(), 2)
        try:
            result = function(*map(cv2.UMat, pictures))
            result = result.get() if isinstance(result, cv2.UMat) else result
        finally:
            os.dup2(errors, 2)
            os.close(errors)
        remarks.seek(0)
        return result, len({line for line in remarks if line.startswith(b"; remarks")})


def main() -> None:
    """Raise `AssertionError` unless each function launches kernels and agrees."""
    noise = np.random.default_rng(1).integers(0, 256, (480, 640, 3), dtype=np.uint8)
    colour = cv2.GaussianBlur(noise, (5, 5), 0)
    grey = colour[:, :, 0].copy()
    pictures = [grey, colour, (grey.astype(np.float32) + 1) / 256]
    for name, function in FUNCTIONS.items():
        found, kernels = on_device(function, pictures)
        wanted = np.asarray(function(*pictures), dtype=np.float64)
        error = np.abs(found - wanted).sum() / np.abs(wanted).sum()
        print(f"{name}: {kernels} kernels, mean relative error {error:.1e}")
        # The two round whole-number pixels differently.
        limit = 5e-3 if np.asarray(found).dtype == np.uint8 else 1e-5
        assert kernels > 0 and error < limit, name


if __name__ == "__main__":
    main()
