"""The functions across ranks, with threads as the ranks. test_mpi.py and test_distributed.py have the real engines."""

import inspect
from collections.abc import Sequence

import numpy as np
import pytest
import rank_cases as cases
from rank_cases import Rank
from targets import Target
from thread_ranks import ThreadRanks, module_over, on_threads

import samebits as sb


@pytest.mark.parametrize("size", [1, 2, 3, 4, 7])
@pytest.mark.parametrize(
    "check", [cases.check_each_operation, cases.check_options, cases.check_outs, cases.check_maps_and_operators]
)
def test_the_bits_of_one_call(size: int, check: object) -> None:
    for seed in range(2):
        on_threads(size, check, seed=seed)


def test_on_each_target(target: Target) -> None:
    def check(r: Rank) -> None:
        cases.check_each_operation(r)
        cases.check_outs(r)
        cases.check_maps_and_operators(r)

    on_threads(3, check, put=target.put, get=target.get)


@pytest.mark.parametrize("size", [2, 5])
@pytest.mark.parametrize("check", [cases.check_disagreements, cases.check_failures_on_one_rank])
def test_all_ranks_raise_the_same(size: int, check: object) -> None:
    first, *others = on_threads(size, check)
    assert first and others == [first] * (size - 1)


def test_the_failing_rank_keeps_its_own_exception_as_the_context() -> None:
    def inputs(rank: int) -> object:
        yield [1] if rank else {}["missing"]

    def check(r: Rank) -> object:
        with pytest.raises(RuntimeError, match="rank 0: KeyError: 'missing'") as caught:
            r.call("add_n", inputs(r.rank))
        return type(caught.value.__context__)

    assert on_threads(2, check) == [KeyError, type(None)]


@pytest.mark.parametrize("error", [OSError("the cable is cut"), KeyboardInterrupt()])
@pytest.mark.parametrize("axis", [0, 5])
def test_an_exception_of_the_engine_comes_out_as_itself(error: BaseException, axis: int) -> None:
    class Failing(ThreadRanks):
        def exchange(self, sends: Sequence, receives: Sequence) -> None:
            raise error

    def check(r: Rank) -> None:
        with pytest.raises(type(error)) as caught:
            r.call("sum", np.ones(3), axis)
        assert caught.value is error

    on_threads(2, check, Failing)


def test_a_dry_run_is_refused_everywhere() -> None:
    def check(r: Rank) -> str:
        if r.rank:
            return cases.raised(r, RuntimeError, "dry run", "sum", [1])
        with sb.dry_run():
            return cases.raised(r, RuntimeError, "dry run", "sum", [1])

    assert len(set(on_threads(2, check))) == 1


@pytest.mark.parametrize(("name", "function"), vars(module_over(ThreadRanks)).items())
def test_the_arguments_are_those_of_one_process(name: str, function: object) -> None:
    *own, added = inspect.signature(function).parameters.values()
    assert own == [p for p in inspect.signature(getattr(sb, name)).parameters.values() if p.name != "length"]
    assert (function.__name__, added.name, added.default) == (name, "post", None) and function.__doc__
