"""Compares VkFFT's transforms with NumPy's.

Run it as `gantry run -- python ult/clients/vkfft_transforms.py`.
"""

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from pyvkfft import fft  # type: ignore[import-not-found, import-untyped, unused-ignore]

# Each radix, primes that need Rader's and Bluestein's methods, and sizes that take two passes.
SHAPES = (
    (1024,),
    (2310,),
    (2197,),
    (289,),
    (1009,),
    (131_072,),
    (64, 210),
    (31, 128),
    (16, 27, 10),
)


def main() -> None:
    """Raise `AssertionError` unless every transform is right in both precisions."""
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    random = np.random.default_rng(1)
    for shape in SHAPES:
        real, imaginary = random.standard_normal((2, *shape))
        for dtype, tolerance in ((np.complex64, 1e-5), (np.complex128, 1e-13)):
            host = (real + 1j * imaginary).astype(dtype)
            spectrum = fft.fftn(cl_array.to_device(queue, host))
            part = np.ascontiguousarray(host.real)
            for found, wanted in (
                (spectrum, np.fft.fftn(host.astype(np.complex128))),
                (fft.ifftn(spectrum), host),
                (fft.rfftn(cl_array.to_device(queue, part)), np.fft.rfftn(part)),
            ):
                error = np.linalg.norm(found.get() - wanted) / np.linalg.norm(wanted)
                assert error < tolerance, (shape, dtype, error)
    print(f"Transformed {len(SHAPES)} shapes correctly on {queue.device.platform.name}")


if __name__ == "__main__":
    main()
