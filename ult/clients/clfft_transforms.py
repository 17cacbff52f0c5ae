"""Compares clFFT's transforms with NumPy's. It needs the library `libclFFT.so.2`.

Run it as `gantry run -- python ult/clients/clfft_transforms.py`.
"""

import ctypes

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array
from numpy.typing import NDArray

# Each radix, and sizes that take several kernels.
SHAPES = ((1024,), (125,), (2187,), (1001,), (65_536,), (210, 64), (10, 27, 16))

# The library's numbers for a precision and for a direction.
PRECISIONS = {8: 1, 16: 2}
FORWARD, BACKWARD = -1, 1

LIBRARY = ctypes.CDLL("libclFFT.so.2")


def call(name: str, *arguments: object) -> None:
    """Call a function of the library, which must succeed."""
    status = LIBRARY[name](*arguments)
    assert status == 0, f"{name} returned {status}"


def transform(
    queue: cl.CommandQueue, host: NDArray[np.complexfloating], direction: int
) -> NDArray[np.complexfloating]:
    """Give the transform of `host` along all its axes."""
    array, plan = cl_array.to_device(queue, host), ctypes.c_size_t()
    assert isinstance(array.data, cl.Buffer)
    context, queues, buffers = (
        ctypes.c_void_p(it.int_ptr) for it in (queue.context, queue, array.data)
    )
    lengths = (ctypes.c_size_t * host.ndim)(*reversed(host.shape))
    call("clfftCreateDefaultPlan", ctypes.byref(plan), context, host.ndim, lengths)
    call("clfftSetPlanPrecision", plan, PRECISIONS[host.itemsize])
    where = (1, ctypes.byref(queues), 0, None, None, ctypes.byref(buffers), None, None)
    call("clfftEnqueueTransform", plan, direction, *where)
    result = np.asarray(array.get())
    call("clfftDestroyPlan", ctypes.byref(plan))
    return result


def main() -> None:
    """Raise `AssertionError` unless every transform is right in both precisions."""
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    call("clfftSetup", None)
    random = np.random.default_rng(1)
    for shape in SHAPES:
        real, imaginary = random.standard_normal((2, *shape))
        exact = real + 1j * imaginary
        for dtype, tolerance in ((np.complex64, 1e-5), (np.complex128, 1e-13)):
            for direction, wanted in (
                (FORWARD, np.fft.fftn(exact)),
                (BACKWARD, np.fft.ifftn(exact)),
            ):
                found = transform(queue, exact.astype(dtype), direction)
                error = np.linalg.norm(found - wanted) / np.linalg.norm(wanted)
                assert error < tolerance, (shape, dtype, direction, error)
    call("clfftTeardown")
    print(f"Transformed {len(SHAPES)} shapes correctly on {queue.device.platform.name}")


if __name__ == "__main__":
    main()
