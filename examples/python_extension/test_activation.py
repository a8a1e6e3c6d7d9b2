"""Tests the module with the libraries named as arguments: numpy, torch or cupy."""

import gc
import importlib
import sys
import unittest
import weakref
from typing import Any

import numpy as np

activation = importlib.import_module("activation")


class Legacy:
    """Speaks the protocol as it was before DLPack 1.0."""

    def __init__(self, array: Any) -> None:
        self.array = array

    def __dlpack_device__(self) -> Any:
        return self.array.__dlpack_device__()

    def __dlpack__(self, stream: int | None = None) -> Any:
        return self.array.__dlpack__(stream=stream)


class Exchange(unittest.TestCase):
    library = "numpy"

    def setUp(self) -> None:
        self.xp = importlib.import_module(self.library)
        self.host = np.linspace(-4, 4, 24, dtype=np.float32).reshape(4, 6)

    def array(self, host: Any) -> Any:
        if self.library == "torch":
            return self.xp.tensor(host, device=activation.backend)
        return self.xp.array(host)

    def assert_swish(self, result: Any, x: Any, beta: float = 1) -> None:
        x = np.array(x.tolist(), dtype=np.float64)
        np.testing.assert_allclose(result.tolist(), x / (1 + np.exp(-beta * x)), rtol=1e-5)

    def test_shapes_and_strides(self) -> None:
        whole = self.array(self.host)
        views = [whole, whole.T, whole[1:, ::2], whole[:0], whole[1, 2, ...]]
        if self.library != "torch":
            views.append(whole[::-1, ::-2])
        for x in views:
            y = self.xp.from_dlpack(activation.swish(x, beta=1.5))
            self.assertEqual(y.shape, x.shape)
            self.assert_swish(y, x, 1.5)

    def test_result_is_shared_and_outlives_its_maker(self) -> None:
        result = activation.swish(self.array(self.host))
        first, second = self.xp.from_dlpack(result), self.xp.from_dlpack(result)
        del result
        activation.swish(self.array(-self.host))  # would take memory that was freed too early
        self.assert_swish(second, self.host)
        first[0, 0] = 7
        self.assertEqual(second[0, 0], 7)

    def test_input_is_released(self) -> None:
        x = self.array(self.host)
        alive = weakref.ref(x)
        activation.swish(x).__dlpack__()
        del x
        gc.collect()
        self.assertIsNone(alive())

    def test_legacy_protocol(self) -> None:
        result = activation.swish(Legacy(self.array(self.host)))
        self.assert_swish(self.xp.from_dlpack(Legacy(result)), self.host)

    def test_refusals(self) -> None:
        with self.assertRaisesRegex(activation.Error, "holds float64, not float32"):
            activation.swish(self.array(self.host.astype(np.float64)))
        with self.assertRaisesRegex(TypeError, "__dlpack__"):
            activation.swish([1.0])
        with self.assertRaisesRegex(ValueError, "stream 0"):
            activation.swish(self.array(self.host)).__dlpack__(stream=0)

    def test_read_only_host_array(self) -> None:
        x = np.broadcast_to(self.host[0], (3, 6))
        if activation.backend == "cpu":
            self.assert_swish(np.from_dlpack(activation.swish(x)), x)
        else:
            self.assertRaisesRegex(activation.Error, "host memory", activation.swish, x)

    @unittest.skipIf(activation.backend == "cpu", "needs a GPU")
    def test_work_queued_on_a_side_stream(self) -> None:
        cuda = self.xp.cuda
        is_torch = self.library == "torch"
        side = cuda.stream(cuda.Stream()) if is_torch else cuda.Stream(non_blocking=True)
        with side:
            for _ in range(3):  # The first round loads kernels, which may wait for the device.
                x = self.array(np.zeros(1 << 26, np.float32))
                for _ in range(100):
                    x += 1
                y = self.xp.from_dlpack(activation.swish(x))
                self.assertEqual((float(y.min()), float(y.max())), (100, 100))


def passes(library: str) -> bool:
    print(f"{library} on the {activation.backend} back end", flush=True)
    Exchange.library = library
    suite = unittest.defaultTestLoader.loadTestsFromTestCase(Exchange)
    return unittest.TextTestRunner().run(suite).wasSuccessful()


if __name__ == "__main__":
    sys.exit(not all([passes(library) for library in sys.argv[1:] or ["numpy"]]))
