"""The demo's exact sum against Python's fractions."""

import math
import os
import random
import subprocess
import sys
import unittest
from fractions import Fraction
from itertools import accumulate


def errors(pairs):
    lines = "".join(f"{term.hex()} {value.hex()}\n" for term, value in pairs)
    printed = subprocess.run([os.environ["EXACT_SUM"]], input=lines, text=True, capture_output=True, check=True)
    return [float.fromhex(word) for word in printed.stdout.split()]


class ExactSum(unittest.TestCase):
    def test_terms_of_every_size_that_cancel_again(self):
        rng = random.Random(1)
        for lowest, highest in [(-1074, 1000), (-1074, -1000), (-30, 30), (950, 1010)]:
            terms = [math.ldexp(rng.uniform(-1, 1), rng.randint(lowest, highest)) for _ in range(300)]
            terms += [-term for term in rng.sample(terms, len(terms))]
            sums = list(accumulate(map(Fraction, terms)))
            found = errors(zip(terms, map(float, sums)))
            self.assertEqual(len(found), len(sums))
            for error, exact in zip(found, sums):
                expected = float(abs(exact - Fraction(float(exact))))
                self.assertLessEqual(abs(error - expected), expected * 2**-51)

    def test_a_sum_may_pass_the_largest_double_and_return(self):
        most = sys.float_info.max
        terms = [5e-324] + [most] * 3 + [-most] * 3
        self.assertEqual(errors((term, 0.0) for term in terms), [5e-324, most, *[math.inf] * 3, most, 5e-324])

    def test_only_finite_terms_have_a_sum_to_miss(self):
        self.assertEqual(errors([(1.0, math.inf), (1.0, math.nan), (math.inf, 1.0)]), [math.inf, math.inf, 0])


if __name__ == "__main__":
    unittest.main()
