"""Devices as the extension numbers them: the CPU, then CUDA's GPUs from 0, then HIP's from FIRST_HIP."""

from collections.abc import Sequence

CPU = -1
GPUS_PER_VENDOR = FIRST_HIP = 64
_DL_CPU, _DL_CUDA, _DL_ROCM, _DL_CUDA_MANAGED = 1, 2, 10, 13


def gpu_number(ordinal: int, is_hip: bool) -> int:
    return ordinal + FIRST_HIP * is_hip


def ordinals_among(gpus: Sequence[int], is_hip: bool) -> list[int]:
    """One vendor's own numbers for those of the GPUs that are its."""
    return [gpu % GPUS_PER_VENDOR for gpu in gpus if (gpu >= FIRST_HIP) == is_hip]


def device_name(device: int) -> str:
    return "cpu" if device == CPU else f"cuda:{device}" if device < FIRST_HIP else f"hip:{device - FIRST_HIP}"


def to_dl_device(device: int) -> tuple[int, int]:
    return (
        (_DL_CPU, 0) if device == CPU else (_DL_CUDA, device) if device < FIRST_HIP else (_DL_ROCM, device - FIRST_HIP)
    )


def from_dl_device(kind: int, ordinal: int) -> int:
    """What samebits cannot run on passes for the CPU here, and the extension refuses it."""
    is_gpu = kind in (_DL_CUDA, _DL_CUDA_MANAGED, _DL_ROCM) and 0 <= ordinal < GPUS_PER_VENDOR
    return gpu_number(int(ordinal), kind == _DL_ROCM) if is_gpu else CPU


def default_stream(gpu: int) -> int:
    """DLPack's name for it."""
    return 1 if gpu < FIRST_HIP else 0
