"""Adds, reduces and scans arrays with PyOpenCL, and compares the results with NumPy's.

Run it as `gantry run -- python ult/clients/pyopencl_arrays.py`.
"""

import sys
import warnings

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

# One item, sizes that no work-group divides, and enough for several passes of a scan.
SIZES = (1, 1000, 65_537, 1_000_003)


def check_size(queue: cl.CommandQueue, size: int) -> None:
    """Raise `AssertionError` unless every operation on `size` elements is right."""
    random = np.random.default_rng(size)
    left, right = random.random((2, size), dtype=np.float32)
    counts = random.integers(-100, 100, size, dtype=np.int32)
    device_left = cl_array.to_device(queue, left)
    device_right = cl_array.to_device(queue, right)
    device_counts = cl_array.to_device(queue, counts)

    np.testing.assert_array_equal((device_left + device_right).get(), left + right)
    np.testing.assert_array_equal(cl_array.sum(device_counts).get(), counts.sum())
    np.testing.assert_array_equal(cl_array.max(device_left).get(), left.max())
    np.testing.assert_allclose(
        cl_array.dot(device_left, device_right).get(),
        np.dot(left.astype(np.float64), right),
        rtol=1e-4,
    )
    np.testing.assert_array_equal(cl_array.cumsum(device_counts).get(), counts.cumsum())


def main() -> None:
    """Check every size on Gantry."""
    # A clean build has an empty log.
    warnings.simplefilter("error", cl.CompilerWarning)
    platforms = cl.get_platforms()
    names = [platform.name for platform in platforms]
    if "Gantry" not in names:
        sys.exit(f"expected Gantry among the platforms, but found {names}")

    gantry = platforms[names.index("Gantry")]
    queue = cl.CommandQueue(cl.Context(gantry.get_devices()))
    for size in SIZES:
        check_size(queue, size)
    print(
        f"Added, reduced and scanned {len(SIZES)} sizes correctly on {queue.device.name}"
    )


if __name__ == "__main__":
    main()
