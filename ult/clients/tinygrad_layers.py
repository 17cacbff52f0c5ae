"""Compares tinygrad's layers and gradients on OpenCL with NumPy's results.

Run it as `DEV=CL CACHELEVEL=0 gantry run -- python ult/clients/tinygrad_layers.py`.
"""

import numpy as np
import tinygrad  # type: ignore[import-not-found, import-untyped, unused-ignore]
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray


def softmax(values: NDArray[np.floating]) -> NDArray[np.floating]:
    """Normalise the exponentials along the last axis."""
    powers = np.exp(values - values.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def main() -> None:
    """Raise `AssertionError` unless every result is right."""
    assert tinygrad.Device.DEFAULT == "CL", "set DEV=CL"
    random = np.random.default_rng(1)
    shapes = ((129, 200), (200, 77), (2, 8, 21, 27), (10, 8, 3, 3), (4, 50, 32))
    arrays = [random.standard_normal(shape, dtype=np.float32) for shape in shapes]
    a, b, image, weights, keys = arrays
    t_a, t_b, t_image, t_weights, t_keys = map(tinygrad.Tensor, arrays)
    windows = sliding_window_view(image, (3, 3), axis=(2, 3))
    counts = (a * 100).astype(np.int32)
    centred = a - a.mean(axis=1, keepdims=True)
    cases = {
        "product": (t_a @ t_b, a @ b),
        "convolution": (
            t_image.conv2d(t_weights),
            np.einsum("ncyxij,ocij->noyx", windows, weights),
        ),
        "pooling": (t_image.max_pool2d((3, 3), stride=1), windows.max(axis=(4, 5))),
        "softmax": (t_a.softmax(), softmax(a)),
        "layer norm": (t_a.layernorm(eps=0), centred / a.std(axis=1, keepdims=True)),
        "attention": (
            t_keys.scaled_dot_product_attention(t_keys, t_keys),
            softmax(keys @ keys.transpose(0, 2, 1) / np.sqrt(32)) @ keys,
        ),
        "gradient": (
            (t_a @ t_b).tanh().sum().gradient(t_a)[0],
            (1 - np.tanh(a @ b) ** 2) @ b.T,
        ),
        "halves": (t_a.half() * t_a.half(), a.astype(np.float16) ** 2),
        "scan": (tinygrad.Tensor(counts).cumsum(1), counts.cumsum(1)),
        "argmax": (t_a.argmax(1), a.argmax(1)),
        "sort": (t_a[0].sort()[0], np.sort(a[0])),
    }
    for name, (found, wanted) in cases.items():
        np.testing.assert_allclose(found.numpy(), wanted, atol=5e-4, err_msg=name)
    print(f"Computed {len(cases)} tensors correctly")


if __name__ == "__main__":
    main()
