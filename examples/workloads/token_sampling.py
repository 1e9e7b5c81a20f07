"""Compiles the demo's sample.c, and calls it on PyTorch's tensors, on its current stream and with its allocator."""

import ctypes
import functools
import os
import shlex
import subprocess
import tempfile
from ctypes import CFUNCTYPE, POINTER, byref, c_char_p, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np
import runner
import torch
from inputs import Array, Random

import samebits as sb

DEMO = Path(__file__).resolve().parents[1] / "demo"
DTYPES = {torch.float16: 10, torch.bfloat16: 11, torch.float32: 12, torch.float64: 13}  # as in samebits.h
REQUEST = np.dtype([("temperature", "f4"), ("k", "i4"), ("p", "f4"), ("draw", "f4")])
Allocate = CFUNCTYPE(c_void_p, c_void_p, c_size_t, c_void_p)
Release = CFUNCTYPE(None, c_void_p, c_void_p, c_size_t, c_void_p)


class Tensor(ctypes.Structure):
    _fields_ = (
        ("data", c_void_p),
        ("dtype", c_int32),
        ("rank", c_int32),
        ("shape", POINTER(c_int64)),
        ("strides", POINTER(c_int64)),
        ("unused", c_uint64 * 4),
    )


class Allocator(ctypes.Structure):
    _fields_ = (("allocate", Allocate), ("release", Release), ("user", c_void_p))


@functools.cache
def library() -> ctypes.CDLL:
    with tempfile.TemporaryDirectory() as folder:
        built, libraries = f"{folder}/sample.so", sb.get_library_dir()
        compiler = [*shlex.split(os.environ.get("CC") or "cc"), "-O3", "-march=native", "-shared", "-fPIC"]
        links = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lsamebits", "-lm"]
        subprocess.run([*compiler, f"-I{sb.get_include()}", DEMO / "sample.c", "-o", built, *links], check=True)
        loaded = ctypes.CDLL(built)
    loaded.sb_last_error.restype = c_char_p
    loaded.sampling_bytes.restype, loaded.sampling_bytes.argtypes = c_size_t, (c_int64, c_int64, c_int32)
    loaded.sample_tokens.argtypes = c_void_p, c_void_p, POINTER(Tensor), c_void_p, c_int32, c_void_p
    return loaded


def check(status: int) -> None:
    if status:
        raise RuntimeError(library().sb_last_error().decode())


@functools.cache
def context(device: Array) -> tuple[c_void_p, Allocator]:
    """One for the process, so for one thread at a time. The allocator's functions must live as long."""
    ctx, blocks = c_void_p(), {}

    def allocate(user: int, size: int, stream: int) -> int | None:
        try:
            block = torch.empty(size, dtype=torch.uint8, device=device)
        except torch.OutOfMemoryError:
            return None
        blocks[block.data_ptr()] = block
        return block.data_ptr()

    def release(user: int, data: int, size: int, stream: int) -> None:
        del blocks[data]

    allocator = Allocator(Allocate(allocate), Release(release))
    check(library().sb_open(byref(ctx), str(device).encode()))
    if device.type == "cuda":
        check(library().sb_set_allocator(ctx, byref(allocator)))
    return ctx, allocator


def sample(logits: Array, requests: Array, most_k: int = 2**31 - 1) -> tuple[Array]:
    """`requests` is a dense int32 tensor of shape (rows, 4), which holds a REQUEST for each row."""
    c, (ctx, _), (rows, vocabulary) = library(), context(logits.device), logits.shape
    if logits.is_cuda:
        check(c.sb_set_stream(ctx, c_void_p(torch.cuda.current_stream(logits.device).cuda_stream)))
    else:
        check(c.sb_set_threads(ctx, torch.get_num_threads()))
    tokens = logits.new_empty(rows, dtype=torch.int32)
    workspace = logits.new_empty(c.sampling_bytes(rows, vocabulary, most_k), dtype=torch.uint8)
    pair = c_int64 * 2
    matrix = Tensor(logits.data_ptr(), DTYPES[logits.dtype], 2, pair(rows, vocabulary), pair(*logits.stride()))
    check(c.sample_tokens(ctx, tokens.data_ptr(), matrix, requests.data_ptr(), most_k, workspace.data_ptr()))
    return (tokens,)


def make_inputs(random: Random, rows: int = 8, vocabulary: int = 50257, k: int = 0) -> tuple[Array, Array]:
    """Each row's logits are drawn from a real row. Without a k, the rows have various ones."""
    real, uniform = np.load(DEMO / "logits.npy"), random.generator.uniform
    logits = np.stack([random.generator.choice(real[row % len(real)], vocabulary) for row in range(rows)])
    requests = np.empty(rows, REQUEST)
    requests["k"] = k or np.resize([50, vocabulary, 1, 1000], rows)
    requests["temperature"], requests["p"] = uniform(0.6, 1.2, rows), uniform(0.8, 0.95, rows)
    requests["draw"] = random.generator.random(rows, np.float32)
    return random.wrap(logits).bfloat16(), random.wrap(requests.view(np.int32).reshape(rows, 4))


if __name__ == "__main__":
    runner.main(sample, make_inputs)
