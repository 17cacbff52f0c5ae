"""Launches the kernel in smooth.cl, with the step that the command line gives, or 0."""

import sys
from pathlib import Path

import numpy as np
import pyopencl as cl
import pyopencl.array as cl_array

step = np.int32(sys.argv[1] if len(sys.argv) > 1 else 0)
queue = cl.CommandQueue(cl.create_some_context(interactive=False))
source = Path(__file__).with_suffix(".cl").read_text()
smooth = cl.Program(queue.context, f'#line 1 "smooth.cl"\n{source}').build().smooth
values = cl_array.to_device(queue, np.arange(1000, dtype=np.float32))
means = cl_array.empty_like(values)
for _ in range(100):
    smooth(queue, values.shape, None, means.data, values.data, step).wait()
print(means.get()[:4])
