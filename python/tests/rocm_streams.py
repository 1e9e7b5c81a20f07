"""A framework's stream on HIP. test_rocm.py runs this on the stand-in, which defers work until a wait."""

import ctypes
import os

import numpy as np
from foreign import ROCM, Foreign, WithTable
from targets import Target

import samebits as sb
from samebits import _core
from samebits._kind import Plan
from samebits._operations import FLATTEN
from samebits._places import FIRST_HIP
from samebits._types import I64

NON_BLOCKING = 1


def test_work_goes_to_the_given_stream(target: Target) -> None:
    hip, stream = ctypes.CDLL(os.environ["ROCM_PATH"] + "/lib/libamdhip64.so"), ctypes.c_void_p()
    assert hip.hipSetDevice(1) == hip.hipStreamCreateWithFlags(ctypes.byref(stream), NON_BLOCKING) == 0
    assert hip.hipSetDevice(0) == 0
    x, out = target.put([np.arange(6).reshape(2, 3), np.zeros(6, np.int64)])
    _core.run(Plan(FLATTEN, (x,), (), (((6,), I64),)), (out,), (x,), stream.value, -1)
    assert FIRST_HIP + 1 in _core.gpus_in_use()
    assert target.get(out).tolist() == [0] * 6
    assert hip.hipStreamSynchronize(stream) == 0
    assert target.get(out).tolist() == list(range(6))


def test_an_exchange_table_is_asked_for_the_stream_of_rocm(target: Target) -> None:
    x = target.put(np.arange(3))
    x.__class__ = WithTable
    assert Foreign.to_numpy(sb.cumsum(x), target._read).tolist() == [0, 1, 3]
    assert WithTable.asked[-1] == (ROCM, 1)
