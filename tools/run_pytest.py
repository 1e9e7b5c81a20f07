"""Runs pytest for ctest and CI: exits with 77, which ctest shows as skipped, if every test was skipped."""

import argparse
import importlib.util
import os
import sys
from typing import Any

SKIPPED = 77
PACKAGES = ("numpy", "ml_dtypes", "pytest", "hypothesis")


class Tally:
    passed = skipped = 0

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:  # noqa: ANN401
        self.passed, self.skipped = (len(terminalreporter.stats.get(word, ())) for word in ("passed", "skipped"))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other arguments go to pytest.", allow_abbrev=False)
    parser.add_argument("--path", action="append", default=[], help="a folder to import from, in subprocesses too")
    parser.add_argument("--needs", action="append", default=[], help="a package without which all are skipped")
    parser.add_argument("--no-skips", action="store_true", help="fail if any test is skipped")
    options, for_pytest = parser.parse_known_args()
    folders = [os.path.abspath(folder) for folder in options.path]
    sys.path[:1] = folders
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*folders, os.environ.get("PYTHONPATH")]))

    missing = [name for name in (*PACKAGES, *options.needs) if not importlib.util.find_spec(name)]
    if missing:
        print(f"skipped: this needs {', '.join(missing)}")
        return 1 if options.no_skips else SKIPPED
    import pytest

    tally = Tally()
    status = pytest.main(["-q", "-rfEs", "-p", "no:cacheprovider", *for_pytest], plugins=[tally])
    if not tally.skipped or status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED):
        return int(status)
    if options.no_skips:
        print("FAILED: no test may be skipped here")
        return 1
    return 0 if tally.passed else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
