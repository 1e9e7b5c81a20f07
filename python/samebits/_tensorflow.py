"""TensorFlow's eager tensors. It shows no stream, so calls on a GPU wait."""

import tensorflow as tf

from . import _types
from ._buffer import Buffer
from ._dlpack import DLPack
from ._kind import Kind
from ._numpy import as_host_array
from ._places import CPU, gpu_number
from ._types import Array, DType, Shape

_IS_HIP = bool(tf.test.is_built_with_rocm())


class TensorFlow(DLPack):
    name = "TensorFlow"
    check_output = Kind.check_output

    def adopt(self, x: Array, like: Array) -> Array:
        if not tf.executing_eagerly() or tf.is_symbolic_tensor(x):
            raise TypeError("samebits takes TensorFlow's eager tensors; inside tf.function, use tf.py_function")
        if tf.is_tensor(x):
            return tf.convert_to_tensor(x)
        with tf.device(like.device):
            return tf.identity(as_host_array(x))

    def export(self, x: Array) -> object:
        return tf.experimental.dlpack.to_dlpack(x)  # waits for the tensor

    def wrap(self, result: Buffer, like: Array) -> Array:
        return tf.experimental.dlpack.from_dlpack(result.__dlpack__())

    def device_of(self, x: Array) -> int:
        place = tf.DeviceSpec.from_string(getattr(x, "backing_device", x.device))
        return gpu_number(int(place.device_index), _IS_HIP) if place.device_type == "GPU" else CPU

    def type_of(self, x: Array) -> int:
        return _types.code_of(x.dtype)

    def dtype_of(self, code: int) -> DType:
        return tf.as_dtype(_types.NAMES[code])

    def shape_of(self, x: Array) -> Shape:
        return tuple(x.shape)

    def flatten(self, x: Array) -> Array:
        return tf.reshape(x, [-1])


TENSORFLOW = TensorFlow()
