"""What holds for arrays on any device: work in place, values read there, and no mixing of devices."""

import numpy as np
import pytest
from foreign import CPU, CUDA, ROCM, Foreign
from operands import Operand
from targets import Target

import samebits as sb


def test_work_in_place(target: Target) -> None:
    x, y = target.put([np.arange(5), np.arange(5)])
    target.run("cumsum", x, out=x)
    target.run("add_n", [x, y, x], out=x)
    assert target.get(x).tolist() == [0, 3, 8, 15, 24]
    with pytest.raises(ValueError, match="overlaps"):
        sb.gather(x, y, out=x)


def test_a_fill_value_may_be_an_array(target: Target) -> None:
    assert target.call("fill", np.zeros(2, np.int64), np.array(-7, np.int32)).tolist() == [-7, -7]
    with pytest.raises((ValueError, TypeError), match=r"int32 cannot hold 2\.5|may not fit in int32"):
        target.call("fill", np.zeros(2, np.int32), np.array(2.5))


def test_a_list_goes_to_the_device_of_the_arrays(target: Target) -> None:
    assert target.call("gather", np.array([10, 20, 30]), [2, 0]).tolist() == [30, 10]
    assert target.call("gather", [10, 20, 30], np.array([2, 0])).tolist() == [30, 10]
    assert target.call("gather", np.array([10, 20, 30]), 1).tolist() == 20


def test_numpy_arrays_join_only_those_on_the_cpu(target: Target) -> None:
    x = target.put(np.array([10, 20, 30]))
    if target.is_gpu:
        with pytest.raises(ValueError, match=r"different devices: ((cuda|hip):\d and cpu|cpu and (cuda|hip):\d)"):
            sb.gather(x, np.array([2, 0]))
    else:
        assert target.get(target.run("gather", x, np.array([2, 0]))).tolist() == [30, 10]


def test_a_result_too_large_for_the_device(target: Target) -> None:
    with pytest.raises((MemoryError, RuntimeError), match=r"(?i)memory|allocate"):
        target.call("cumsum", Operand(np.zeros(1), (2**55,), [0], [0]))
    assert target.call("cumsum", np.arange(3)).tolist() == [0, 1, 3]


def test_a_producer_on_a_gpu_is_told_the_stream(target: Target) -> None:
    if target.kind is not Foreign:
        pytest.skip("only the tests' own arrays record their streams")
    x = target.put(np.arange(3))
    target.run("cumsum", x)
    assert x.streams[-1] == {CPU[0]: None, CUDA[0]: 1, ROCM: 0}[x.device[0]]
    assert x.lent == x.returned
