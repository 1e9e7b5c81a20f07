"""The examples in the docstrings."""

import doctest
import os
import pathlib

import numpy as np
import pytest

import samebits as sb


@pytest.mark.parametrize("documented", [sb, *(getattr(sb, name) for name in sb.__all__)], ids=lambda x: x.__name__)
def test_there_is_an_example_and_it_is_right(documented: object) -> None:
    if documented in (sb.get_include, sb.get_library_dir) and not pathlib.Path(documented()).exists():
        pytest.skip("only the built package carries the C library")
    names = {"sb": sb, "np": np, "os": os}
    examples = doctest.DocTestParser().get_doctest(documented.__doc__, names, documented.__name__, None, None)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert attempted > 0
    assert failed == 0
