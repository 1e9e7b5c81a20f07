"""Messages over torch.distributed."""

import weakref
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor
from torch.utils.dlpack import from_dlpack

from . import _core
from ._kind import Kind
from ._ranks import Message, Ranks

_TAG = 0x73616D65  # "same". It keeps gloo from matching the caller's messages; NCCL has no tags.
_CPU = torch.device("cpu")

# For each group, the GPUs on which it has a communicator.
_connected: weakref.WeakKeyDictionary[Any, set[torch.device]] = weakref.WeakKeyDictionary()


def _connect(group: Any, gpu: torch.device) -> None:
    """NCCL makes a communicator at its first use, for which it needs every rank, but an exchange has only some."""
    gpus = _connected.setdefault(group, set())
    if gpu not in gpus:
        dist.all_reduce(torch.zeros(1, device=gpu), group=group)
        gpus.add(gpu)


def _device_for_messages(group: Any) -> torch.device:
    """One for all messages, since the two ends of each must choose the same backend."""
    backends = dict([entry.split(":") for entry in dist.get_backend_config(group).split(",")])
    if "cpu" in backends:
        return _CPU
    if backends.get("cuda") != "nccl":
        raise ValueError(f"group has the backends {backends}, but must have NCCL, or one for the CPU such as gloo")
    gpu = getattr(group, "bound_device_id", None) or torch.device("cuda", torch.cuda.current_device())
    _connect(group, gpu)
    return gpu


def _tensor_over(message: Message) -> Tensor:
    return from_dlpack(_core.export(_core.view(*message[1:]), False))


class TorchRanks(Ranks):
    def __init__(self, group: Any) -> None:
        if not dist.is_initialized():
            raise RuntimeError("torch.distributed has no process group; call init_process_group first")
        if group == dist.GroupMember.NON_GROUP_MEMBER:
            raise ValueError("this process is not a member of group")
        self._group = dist.group.WORLD if group is None else group
        if not isinstance(self._group, dist.ProcessGroup):
            raise TypeError(f"group is of type {type(group).__name__}, but must be a ProcessGroup")
        super().__init__(dist.get_rank(self._group), dist.get_world_size(self._group))
        self._device = _device_for_messages(self._group)

    def reaches_device_of(self, kind: Kind) -> bool:
        return self._device != _CPU and kind.name == "PyTorch"  # NCCL follows PyTorch's current stream

    def _operation(self, function: Any, tensor: Tensor, peer: int) -> Any:
        return dist.P2POp(function, tensor, dist.get_global_rank(self._group, peer), self._group, _TAG)

    def exchange(self, sends: Sequence[Message], receives: Sequence[Message]) -> None:
        """A message on the group's device goes from or to where it lies. Any other is staged there."""
        operations, staged = [], []
        for message in receives:
            landing = target = _tensor_over(message)
            if target.device != self._device:
                landing = torch.empty_like(target, device=self._device)
                staged.append((target, landing))
            operations.append(self._operation(dist.irecv, landing, message[0]))
        for message in sends:
            operations.append(self._operation(dist.isend, _tensor_over(message).to(self._device), message[0]))
        for work in dist.batch_isend_irecv(operations):
            work.wait()
        for target, landing in staged:
            target.copy_(landing)
