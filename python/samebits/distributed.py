"""Operations on a tensor that is cut along axis 0 among the ranks of a process group of torch.distributed.

Each gives the bits of the function of that name in samebits on the whole tensor. It takes that function's arguments,
with this rank's slice as the input, and `group`, by default the world. Every rank makes the same call; if one refuses
it, or they disagree, all raise the same exception. There are no gradients, so a tensor that needs one is refused.
"""

from ._collectives import FUNCTIONS
from ._ranks import Function, bind
from ._torch_ranks import TorchRanks

__all__ = list(FUNCTIONS)


def _bound(name: str) -> Function:
    return bind(FUNCTIONS[name], __name__, "group", TorchRanks)


reduce = _bound("reduce")
sum = _bound("sum")
prod = _bound("prod")
min = _bound("min")
max = _bound("max")
logsumexp = _bound("logsumexp")
scan = _bound("scan")
cumsum = _bound("cumsum")
cumprod = _bound("cumprod")
logcumsumexp = _bound("logcumsumexp")
add_n = _bound("add_n")
histogram = _bound("histogram")
top_k = _bound("top_k")
sort = _bound("sort")
argsort = _bound("argsort")
sort_pairs = _bound("sort_pairs")
