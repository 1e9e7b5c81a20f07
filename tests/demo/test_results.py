"""What the demo prints is true, and its verdict follows the devices."""

import os
import random
import shutil
import struct
import subprocess
import unittest
from fractions import Fraction
from itertools import accumulate

from demo_case import OPERATIONS, ROOT, DemoCase, npy, pack

PROBABILITIES = ROOT / "examples/demo/probabilities.npy"


def f32(x):
    return struct.unpack("f", struct.pack("f", x))[0]


def add(a, b):
    return f32(a + b)


def tree(terms):
    if len(terms) == 1:
        return terms[0]
    half = 1 << (len(terms) - 1).bit_length() - 1
    return add(tree(terms[:half]), tree(terms[half:]))


def plain(terms):
    return list(accumulate(terms, add))[-1]


def digest(values):
    state = 0xCBF29CE484222325
    for byte in pack(values, "=f4"):
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return f"{state:016x}"


def printed_error(method, sums):
    return float(f"{float(max(abs(Fraction(method(terms)) - sum(map(Fraction, terms))) for terms in sums)):.2g}")


class Results(DemoCase):
    def test_errors_and_digests_are_those_of_the_contract(self):
        rng = random.Random(2)
        values = [f32(rng.lognormvariate(0, 3)) for _ in range(3 * 70)]
        rows = [values[start : start + 70] for start in range(0, len(values), 70)]
        eighth = len(values) // 8
        results = self.results(npy(values, (3, 70)))
        for name, sums in {
            "scan": [row[: i + 1] for row in rows for i in range(len(row))],
            "reduce": rows,
            "add_n": [values[i : 8 * eighth : eighth] for i in range(eighth)],
            "fill": [[f32(1 / 70)]] * len(values),
        }.items():
            expected = (printed_error(tree, sums), printed_error(plain, sums), digest([tree(terms) for terms in sums]))
            self.assertEqual(results[name], expected, name)
        self.assertEqual(results["gather"][:2], (0, 0))

    def test_the_real_data_on_the_real_devices(self):
        run = subprocess.run([os.environ["DEMO"], PROBABILITIES], capture_output=True, text=True)
        results = self.results_of(run)
        self.assertLess(results["scan"].error, results["scan"].plain_error / 10)
        self.assertRegex(run.stdout, r"cuda:\d+: not run: sb_open: \w+")

    def test_devices_that_agree(self):
        run = self.run_demo(self.save(npy([1, 2, 3], (3,))), mock_gpus="gg")
        self.results_of(run)
        self.assertIn("All 3 devices agree", run.stdout)

    def test_one_bit_of_difference_fails(self):
        run = self.run_demo(self.save(npy([1, 2, 3], (3,))), mock_gpus="gbg")
        self.assertEqual(run.returncode, 1)
        self.assertIn("DISAGREE", run.stdout)
        self.assertEqual(run.stdout.count("DIFFERS"), len(OPERATIONS))

    @unittest.skipUnless(shutil.which("make"), "make is not installed")
    def test_make_passes_a_name_as_text(self):
        # Stand-ins for CMake and the demo, so that the Makefile's own part runs without a second build.
        for name, command in {"tools/bin/cmake": "echo cmake version 3.18.0", "examples/demo": 'echo "[$1]"'}.items():
            (self.folder / name).parent.mkdir(parents=True)
            self.save(f"#!/bin/sh\n{command}\n".encode(), name).chmod(0o755)
        name = 'it\'s a "b"  $HOME $(error expanded) `echo c` #;*.npy'
        command = ["make", "-s", "demo", f"BUILD={self.folder}", f"NPY={name}"]
        run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        self.assertIn(f"[{name}]", run.stdout, run.stderr)


if __name__ == "__main__":
    unittest.main()
