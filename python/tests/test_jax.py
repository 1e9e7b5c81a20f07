"""JAX against the NumPy path, bit for bit. test_jax_cuda.py repeats `OnAnyDevice` on a GPU."""

import contextlib
import itertools
import os
import pathlib
import re
import subprocess
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from comparison import assert_same_bits
from operands import TYPES, values

import samebits as sb

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")  # other tests share the GPU
jax = pytest.importorskip("jax")
jnp, P = jax.numpy, jax.sharding.PartitionSpec
with contextlib.suppress(RuntimeError):  # too late if JAX has already run
    jax.config.update("jax_num_cpu_devices", 2)

X, Y = values((3, 70, 4), "f4"), values((3, 70, 4), "f4", seed=1)
PICKS = np.random.default_rng(0).integers(0, 70, (3, 5, 4), np.int32)
CASES = {
    "cumsum": (partial(sb.cumsum, axis=1, include_initial=True), X),
    "cumprod": (partial(sb.cumprod, exclusive=True, reverse=True), values((9, 8), "f4", "near one")),
    "scan": (partial(sb.scan, op="max", axis=0), values((70, 3), "f4", "special")),
    "sum": (partial(sb.sum, axis=(0, 1), keepdims=True), X),
    "prod": (partial(sb.prod, axis=()), X),
    "min": (sb.min, X),
    "max": (partial(sb.max, axis=-1), X),
    "argmin": (sb.argmin, X),
    "argmax": (partial(sb.argmax, axis=1), X),
    "add_n": (lambda x, y: sb.add_n([x, y, x] * 7), X, Y),
    "astype": (partial(sb.astype, dtype="bfloat16"), X),
    "full_like": (partial(sb.full_like, fill_value=-1.5 + 2j, dtype="complex64"), X),
    "full_like an array": (sb.full_like, X, np.float16(0.1)),
    "gather": (partial(sb.gather, axis=1), X, PICKS),
    "gather in batches": (partial(sb.gather, axis=2, batch_dims=1, mode="wrap"), X, PICKS.astype("i1")),
    "gather one": (partial(sb.gather, mode="zero"), X, np.int32(2)),
    "take_along_axis": (partial(sb.take_along_axis, axis=1), X, PICKS[:1] - 35),
    "empty sum": (partial(sb.sum, axis=1), X[:, :0]),
    "empty cumsum": (partial(sb.cumsum, axis=1), X[:0]),
    "empty gather": (partial(sb.gather, axis=1, mode="zero"), X[:, :0], PICKS),
}
each_case = pytest.mark.parametrize("case", CASES.values(), ids=list(CASES))
each_way = pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])


def batch_of(x: np.ndarray, size: int = 2) -> np.ndarray:
    return np.stack([np.roll(x, k) if x.ndim else x - k for k in range(size)])


@jax.jit
def late_bad_index(x: jax.Array) -> jax.Array:
    x = jax.lax.fori_loop(0, 10, lambda _, x: jnp.tanh(x @ x), x)
    return sb.gather(x, sb.argmax(x) + len(x))


def assert_sync_waits(place: object) -> None:
    for _ in range(4):  # compiling would hide a race in the first round
        late_bad_index(jax.device_put(values((400, 400), "f4"), place))
        with pytest.raises(IndexError, match="an earlier sb_gather"):
            sb.sync()
        sb.sync()


@pytest.fixture(autouse=True)
def wide() -> Iterator[None]:
    before = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", before)


@pytest.fixture
def narrow(wide: None) -> None:
    jax.config.update("jax_enable_x64", False)


class OnAnyDevice:
    device: jax.Device

    def put(self, *arrays: np.ndarray) -> tuple[jax.Array, ...]:
        return jax.device_put(arrays, self.device)

    @each_case
    @each_way
    def test_operations(self, case: tuple, wrap: Callable) -> None:
        f, *arrays = case
        got = wrap(f)(*self.put(*arrays))
        assert got.devices() == {self.device}
        assert_same_bits(got, f(*arrays))

    @each_case
    def test_vmap(self, case: tuple) -> None:
        f, *arrays = case
        for axes in filter(lambda axes: set(axes) != {None}, itertools.product([None, 0, -1], repeat=len(arrays))):
            rows = [np.stack([x, x]) if axis is None else batch_of(x) for x, axis in zip(arrays, axes, strict=True)]
            given = [x[0] if axis is None else np.moveaxis(x, 0, axis) for x, axis in zip(rows, axes, strict=True)]
            want = np.stack([f(*row) for row in zip(*rows, strict=True)])
            assert_same_bits(jax.jit(jax.vmap(f, axes))(*self.put(*given)), want)

    @pytest.mark.parametrize("name", [name for name, case in CASES.items() if len(case) == 3])
    def test_nested_vmap(self, name: str) -> None:
        f, xs, ys = CASES[name][0], batch_of(CASES[name][1]), batch_of(CASES[name][2], 3)
        want = np.array([[f(x, y) for y in ys] for x in xs])
        assert_same_bits(jax.vmap(jax.vmap(f, (None, 0)), (0, None))(*self.put(xs, ys)), want)
        assert_same_bits(jax.vmap(jax.vmap(f, (0, None)), (None, 0), 1)(*self.put(xs, ys)), want)

    @pytest.mark.parametrize("dtype", TYPES, ids=str)
    def test_types(self, dtype: np.dtype) -> None:
        def f(x: jax.Array) -> tuple[jax.Array, ...]:
            return sb.cumsum(x, 0), sb.gather(x, [69, 0]), sb.full_like(x, 1)

        x = values((70, 30), dtype, "bits")
        for got, want in zip(jax.jit(f)(*self.put(x)), f(x), strict=True):
            assert_same_bits(got, want)

    def test_lax_scan(self) -> None:
        def step(carry: jax.Array, row: jax.Array) -> tuple[jax.Array, jax.Array]:
            return sb.add_n([sb.gather(carry, np.arange(70)[::-1]), sb.cumsum(row, 0)]), None

        want = Y[0]
        for row in X:
            want, _ = step(want, row)
        assert_same_bits(jax.lax.scan(step, *self.put(Y[0], X))[0], want)

    def test_32_bit_mode(self, narrow: None) -> None:
        small = values((99,), "i1")
        (x,) = self.put(small)
        assert_same_bits(sb.cumsum(x), sb.cumsum(small, dtype="int32"))
        assert_same_bits(sb.argmax(x), np.int32(small.argmax()))
        assert_same_bits(sb.gather(x, np.array([4, 2])), small[[4, 2]])
        assert_same_bits(sb.full_like(x, 0.1, dtype=float), np.full(99, 0.1, "f4"))
        with pytest.raises(TypeError, match="dtype is float64, but JAX is in its 32-bit mode"):
            sb.sum(x, dtype="float64")
        with pytest.raises(ValueError, match="do not fit in int32"):
            sb.gather(x, [1 << 32])

    @pytest.mark.parametrize("f", [sb.gather, sb.take_along_axis])
    @pytest.mark.parametrize("finder", ["sync", "a later call"])
    def test_bad_index_in_jit_is_raised_once(self, f: Callable, finder: str) -> None:
        x, picks = self.put(X[0, :, 0], np.array([1, 70]))
        assert_same_bits(jax.jit(f)(x, picks), np.array([X[0, 1, 0], 0], "f4"))
        with pytest.raises(IndexError, match=f"an earlier sb_{f.__name__}.* at flat position 1"):
            sb.sync() if finder == "sync" else sb.sum(x)
        sb.sync()

    def test_sync_waits_for_a_result_that_was_dropped(self) -> None:
        assert_sync_waits(self.device)

    def test_threads(self) -> None:
        arrays = [values((3000, 20), "f4", seed=seed) for seed in range(16)]
        with ThreadPoolExecutor(4) as pool:
            for got, x in zip(pool.map(partial(sb.cumsum, axis=0), self.put(*arrays)), arrays, strict=True):
                assert_same_bits(got, sb.cumsum(x, 0))


class TestCpu(OnAnyDevice):
    @property
    def device(self) -> jax.Device:
        return jax.devices("cpu")[-1]  # not the default one

    @pytest.mark.parametrize("f", [sb.gather, jax.vmap(sb.gather, (None, 0))], ids=["plain", "vmap"])
    def test_eager_bad_index_is_raised_at_once(self, f: Callable) -> None:
        with pytest.raises(IndexError) as want:
            sb.gather(X, PICKS)
        with pytest.raises(IndexError, match=f"^{re.escape(str(want.value))}"):
            f(*self.put(X, PICKS))
        sb.sync()


@pytest.mark.parametrize(
    ("f", "x"),
    [
        (sb.max, X.astype("c8")),
        (partial(sb.astype, dtype="float32"), X.astype("c8")),
        (partial(sb.cumsum, dtype="int32"), X),
        (partial(sb.argmin, axis=1), X[:, :0]),
        (partial(sb.gather, indices=[0, 1], axis=1, mode="clamp"), X[:, :0]),
    ],
)
def test_refusals_come_while_tracing(f: Callable, x: np.ndarray) -> None:
    with pytest.raises((TypeError, ValueError)) as want:
        f(x)
    for way in f, partial(jax.eval_shape, f):
        with pytest.raises(want.type, match=re.escape(str(want.value))):
            way(jnp.asarray(x))


def test_positions_must_fit(narrow: None) -> None:
    with pytest.raises(ValueError, match="do not fit in int32"):
        jax.eval_shape(sb.argmax, jax.ShapeDtypeStruct((1 << 16, 1 << 16), "int8"))


def test_arrays_are_immutable() -> None:
    x = jnp.asarray(X)
    for call in partial(sb.cumsum, x, 0, out=x), partial(sb.fill, x, 1):
        with pytest.raises(TypeError, match="immutable"):
            call()


@each_way
def test_host_arrays_and_weak_types(wrap: Callable) -> None:
    f = wrap(lambda picks, weak: (sb.gather(X.astype(">f4"), picks, 1), sb.add_n([weak, 2.0]), sb.full_like(X, weak)))
    for got, want in zip(
        f(jnp.asarray(PICKS), jnp.asarray(0.5)), (X[:, PICKS], 2.5, np.full_like(X, 0.5)), strict=True
    ):
        assert isinstance(got, jax.Array)
        assert_same_bits(got, want)


def test_eager_calls_are_compiled_once(caplog: pytest.LogCaptureFixture) -> None:
    x = jnp.zeros(123)
    for value in range(3):
        caplog.clear()
        with jax.log_compiles():
            sb.gather(sb.cumsum(sb.full_like(x, value)), [value])
        assert ("Compiling" in caplog.text) == (value == 0)


def test_without_jit() -> None:
    with jax.disable_jit():
        assert_same_bits(sb.gather(sb.cumsum(jnp.asarray(X)), [5]), sb.cumsum(X)[[5]])


@each_way
def test_derivatives_are_refused_or_right(wrap: Callable) -> None:
    x = jnp.array([1.0, 3.0, 2.0])
    with pytest.raises(NotImplementedError, match="no derivatives"):
        jax.grad(wrap(sb.sum))(x)
    assert jax.grad(wrap(lambda x: (x * sb.full_like(x, 2))[sb.argmax(x)]))(x).tolist() == [0, 2, 0]


@pytest.fixture
def mesh() -> jax.sharding.Mesh:
    if len(jax.devices("cpu")) < 2:
        pytest.skip("JAX had started with one CPU device")
    return jax.sharding.Mesh(jax.devices("cpu")[:2], ("rows",))


def test_mixed_devices_are_refused(mesh: jax.sharding.Mesh) -> None:
    x, y = (jax.device_put(np.float32(1), device) for device in mesh.devices)
    for call in partial(sb.add_n, [x, y]), partial(sb.full_like, x, y):
        with pytest.raises(ValueError, match="the arrays are on different devices"):
            call()


@each_way
@pytest.mark.parametrize("axis_type", ["Auto", "Explicit"])
def test_sharded_arrays(mesh: jax.sharding.Mesh, wrap: Callable, axis_type: str) -> None:
    mesh = jax.sharding.Mesh(mesh.devices, mesh.axis_names, axis_types=(getattr(jax.sharding.AxisType, axis_type),))
    x = jax.device_put(X, jax.NamedSharding(mesh, P(None, "rows")))
    for scope in contextlib.nullcontext, partial(jax.set_mesh, mesh):
        with scope():
            for f in partial(sb.cumsum, axis=1), sb.sum, partial(sb.gather, indices=PICKS, axis=1):
                assert_same_bits(wrap(f)(x), f(X))
            sb.sync()


def test_sync_waits_for_all_shards(mesh: jax.sharding.Mesh) -> None:
    assert_sync_waits(jax.NamedSharding(mesh, P("rows")))


def test_shard_map(mesh: jax.sharding.Mesh) -> None:
    f = partial(jax.shard_map, lambda x: sb.add_n([Y[0, :35], sb.cumsum(x, 0)]), mesh=mesh, in_specs=P("rows"))
    want = np.concatenate([Y[0, :35] + sb.cumsum(half, 0) for half in np.split(X[0], 2)])
    assert_same_bits(jax.jit(f(out_specs=P("rows")))(X[0]), want)
    with pytest.raises(ValueError, match="replicat"):  # JAX knows that the shards differ
        jax.jit(f(out_specs=P()))(X[0])


def test_declarations_match_jaxlib() -> None:
    header = pathlib.Path(__file__).parents[1] / "src" / "xla_api.h"
    # Our struct, theirs, and those of our fields that have another name there.
    calls = {"create_error": "Error_Create", "get_stream": "Stream_Get", "get_device": "DeviceOrdinal_Get"}
    twins = [
        ("api", "Api", {ours: f"XLA_FFI_{theirs}" for ours, theirs in calls.items()}),
        ("version", "Api_Version", {}),
        ("frame", "CallFrame", {}),
        ("operands", "Args", {"items": "args"}),
        ("operands", "Rets", {"items": "rets"}),
        ("attributes", "Attrs", {"items": "attrs"}),
        *[(f"{ours.partition('_')[2]}_request", f"{theirs}_Args", {}) for ours, theirs in calls.items()],
        *[(name.lower(), name, {}) for name in ("Metadata", "Metadata_Extension", "Buffer", "Array")],
    ]
    facts = [
        "XLA_MAJOR == XLA_FFI_API_MAJOR && XLA_METADATA == XLA_FFI_Extension_Metadata",
        "XLA_EXECUTE == XLA_FFI_ExecutionStage_EXECUTE && XLA_ARRAY == XLA_FFI_AttrType_ARRAY",
        "XLA_BUFFER == XLA_FFI_ArgType_BUFFER && XLA_BUFFER == XLA_FFI_RetType_BUFFER",
        "SAME(xla_metadata_extension, XLA_FFI_Metadata_Extension, extension_base.type, extension_base.type)",
    ]
    text = header.read_text()
    facts += [f"XLA_{n} == XLA_FFI_DataType_{n}" for n in re.findall(r"XLA_(PRED|[A-Z]+\d+)\b", text)]
    facts += [f"XLA_{n} == XLA_FFI_Error_Code_{n}" for n in re.findall(r"XLA_(\w+)", re.findall("XLA_INV.*", text)[0])]
    for ours, theirs, renamed in twins:
        (body,) = re.findall(rf"struct xla_{ours} {{([^}}]*)}}", text)
        fields = [field for field in re.findall(r"(\w+)(?:[,;]|\)\()", body) if not field.startswith("unused")]
        facts += [f"SAME(xla_{ours}, XLA_FFI_{theirs}, {field}, {renamed.get(field, field)})" for field in fields]
        if ours.endswith("request"):
            facts.append(f"XLA_SIZE(xla_{ours}, {fields[-1]}) == XLA_FFI_{theirs}_STRUCT_SIZE")
    source = f'#include "{header}"\n#include "xla/ffi/api/c_api.h"\n'
    source += "#define SAME(A, B, a, b) (offsetof(A, a) == offsetof(B, b) && XLA_SIZE(A, a) == XLA_SIZE(B, b))\n"
    source += "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
    command = [os.environ.get("CC", "cc"), "-w", "-fsyntax-only", "-I", jax.ffi.include_dir(), "-xc", "-"]
    result = subprocess.run(command, input=source, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_large_unsigned_indices_keep_their_value_without_int64() -> None:
    params, indices = np.array([10, 20, 30], np.int32), np.array([2**32 - 1, 2**31, 1], np.uint32)
    on_cpu = jax.device_put((params, indices), jax.devices("cpu")[0])  # where a bad index is raised at once
    for mode in ("wrap", "clamp", "zero"):
        got = sb.gather(*on_cpu, mode=mode)
        assert got.tolist() == sb.gather(params, indices, mode=mode).tolist()
    with pytest.raises(IndexError):
        sb.take_along_axis(*on_cpu)


def test_a_call_lowers_for_rocm() -> None:
    traced = jax.jit(sb.cumsum).trace(np.arange(3, dtype=np.float32))
    assert "custom_call @samebits" in traced.lower(lowering_platforms=("rocm",)).as_text()
