"""JAX on a GPU."""

import numpy as np
import pytest
from comparison import assert_same_bits
from operands import values
from test_jax import PICKS, OnAnyDevice, X, jax, narrow, wide  # noqa: F401 (fixtures)

import samebits as sb

pytestmark = pytest.mark.gpu


class TestCuda(OnAnyDevice):
    @pytest.fixture(autouse=True)
    def find_device(self) -> None:
        try:
            self.device = jax.devices("cuda")[-1]
        except RuntimeError as error:
            pytest.skip(f"JAX has no CUDA device: {error}")

    def test_eager_bad_index_is_raised_by_sync(self) -> None:
        sb.gather(*self.put(X, PICKS))
        with pytest.raises(IndexError, match="an earlier sb_gather"):
            sb.sync()
        sb.sync()

    def test_work_is_in_order_with_xla(self) -> None:
        def f(x: jax.Array) -> jax.Array:
            for _ in range(4):
                x = -sb.scan(x[::-1], "sum", 0)
                x = sb.add_n([x, sb.full_like(x, sb.max(sb.sum(x, (0, 2))))])
            return x

        x = values((2048, 16, 128), "f4")
        want = f(x)
        for way in f, jax.jit(f):
            for got in [way(*self.put(x)) for _ in range(3)]:
                assert_same_bits(got, want)

    def test_cpu_and_gpu_do_not_mix(self) -> None:
        with pytest.raises(ValueError, match="the arrays are on different devices"):
            sb.gather(*self.put(X), jax.device_put(np.int32(0), jax.devices("cpu")[0]))
