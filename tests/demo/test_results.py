"""What the demo prints is true, and its verdict follows the devices."""

import math
import os
import random
import shutil
import struct
import subprocess
import unittest
from bisect import bisect_left, bisect_right
from itertools import accumulate

from demo_case import ROOT, STYLES, DemoCase, npy, pack

LOGITS = ROOT / "examples/demo/logits.npy"
REQUESTS = dict(zip(STYLES, [(1, 1, 1), (1, 50, 1), (1, None, 0.9), (1.5, 50, 0.9)]))  # temperature, k and p
DIGESTS = ["b69142296d5dbc65", "a25fa7ec8657d2d7", "2c3e423cf5564ee1", "c275fe7110156d60"]
DRAWS = 8


def uniform_numbers(count):
    state = 0
    for _ in range(count):
        state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
        yield (state >> 40) / 2**24


def sample(logits, draws, temperature, k, p):
    """In float64. No draw of these tests is so near a boundary that float32 would pick another token."""
    best = sorted(range(len(logits)), key=lambda token: -logits[token])[:k]
    sums = list(accumulate(math.exp((logits[token] - logits[best[0]]) / temperature) for token in best))
    kept = sums[bisect_left(sums, p * sums[-1])]
    return [best[bisect_right(sums, draw * kept)] for draw in draws]


def digest(values, descr):
    state = 0xCBF29CE484222325
    for byte in pack(values, descr):
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return f"{state:016x}"


def logits_with_ties(rows, width):
    rng = random.Random(2)
    return [[round(rng.gauss(0, 2) * 8) / 8 for _ in range(width)] for _ in range(rows)]


def npy_of(rows):
    return npy([x for row in rows for x in row], (len(rows), len(rows[0])))


class Results(DemoCase):
    def assert_sampled(self, results, rows):
        draws = list(uniform_numbers(DRAWS * len(rows)))
        self.assertEqual(results["logits"], digest([x for row in rows for x in row], "=f4"))
        for style, request in REQUESTS.items():
            tokens = [sample(row, draws[i :: len(rows)], *request) for i, row in enumerate(rows)]
            by_draw = [token for draw in zip(*tokens) for token in draw]
            self.assertEqual(results[style], (digest(by_draw, "=i4"), tokens[:2]), style)

    def test_the_tokens_are_those_of_a_plain_sampler(self):
        for rows in logits_with_ties(9, 300), logits_with_ties(3, 7), [[-math.inf, 1, -math.inf, 2]]:
            self.assert_sampled(self.results(npy_of(rows)), rows)

    def test_nan_gives_no_token_and_infinity_takes_all(self):
        results = self.results(npy_of([[1, math.nan, 2], [3, math.inf, -math.inf]]))
        for style in STYLES:
            self.assertEqual(results[style].rows, [[-1] * DRAWS, [1] * DRAWS])

    def test_the_real_data_on_the_real_devices(self):
        run = subprocess.run([os.environ["DEMO"], LOGITS], capture_output=True, text=True)
        results = self.results_of(run)
        values = struct.unpack("<100514e", LOGITS.read_bytes()[128:])
        self.assert_sampled(results, [values[:50257], values[50257:]])
        self.assertEqual([results[style].digest for style in STYLES], DIGESTS)
        self.assertRegex(run.stdout, r"cuda:\d+: not run: sb_open: \w+")

    def test_devices_that_agree(self):
        run = self.run_demo(self.save(npy([1, 2, 3], (3,))), mock_gpus="gg")
        self.results_of(run)
        self.assertIn("All 3 devices agree", run.stdout)

    def test_one_bit_of_difference_fails(self):
        run = self.run_demo(self.save(npy([1, 2, 3], (3,))), mock_gpus="gbg")
        self.assertEqual(run.returncode, 1)
        self.assertIn("DISAGREE", run.stdout)
        self.assertEqual(run.stdout.count("DIFFERS"), len(STYLES))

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


class Emulated(DemoCase):
    def test_the_emulator_draws_what_the_cpu_does(self):
        rows = [*logits_with_ties(2, 700), [math.nan] * 700]
        run = subprocess.run([os.environ["EMULATED_DEMO"], self.save(npy_of(rows))], capture_output=True, text=True)
        self.results_of(run)
        self.assertIn("emu32", run.stdout)
        self.assertIn("devices agree", run.stdout)


if __name__ == "__main__":
    unittest.main()
