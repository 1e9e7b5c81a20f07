"""The demo reads what NumPy writes, and says why it refuses the rest."""

import itertools
import os
import unittest
import zipfile

from demo_case import STRUCT_CODES, DemoCase, npy, npy_with_data, npy_with_header, pack

SHAPE = (2, 3, 5)
VALUES = [(i * 37) % 101 for i in range(30)]


class Accepted(DemoCase):
    def test_every_version_and_order_gives_the_same_results(self):
        expected = self.results(npy(VALUES, SHAPE))
        self.assertNotEqual(self.results(npy(VALUES[::-1], SHAPE)), expected)
        columns = [VALUES[15 * i + 5 * j + k] for k in range(5) for j in range(3) for i in range(2)]
        for version, descr, fortran in itertools.product([1, 2, 3], ["<f4", ">f4"], [False, True]):
            with self.subTest(version=version, descr=descr, fortran=fortran):
                content = npy(columns if fortran else VALUES, SHAPE, descr, fortran_order=fortran, version=version)
                self.assertEqual(self.results(content), expected)

    def test_every_type_gives_the_results_of_the_float_that_it_becomes(self):
        for code in STRUCT_CODES:
            bits = 8 * int(code[1])
            ends = {"b": [0, 1], "i": [-(2 ** (bits - 1)), -3], "u": [2**bits - 1, 3], "f": [-0.375, 2**-24]}[code[0]]
            values = [*ends, 1, 0, 1, 1]
            expected = self.results(npy(values, (2, 3), "<f4"))
            for order in "|" if bits == 8 else "<>":
                with self.subTest(descr=order + code):
                    self.assertEqual(self.results(npy(values, (2, 3), order + code)), expected)

    def test_any_rank_is_rows_along_the_last_axis(self):
        self.assertEqual(self.results(npy(VALUES, (6, 5))), self.results(npy(VALUES, (1,) * 61 + SHAPE)))
        self.assertEqual(self.results(npy(VALUES, (30,))), self.results(npy(VALUES, (1, 30))))
        self.assertEqual(self.results(npy([7], ())), self.results(npy([7], (1, 1))))

    def test_headers_from_other_writers(self):
        for header in [
            "{'descr': '<f4', 'fortran_order': False, 'shape': (2L, 3L, 5L), }",
            '{"shape":(2,3,5,),"fortran_order":False,"descr":"<f4"}',
        ]:
            with self.subTest(header):
                content = npy_with_header(header, pack(VALUES, "<f4"))
                self.assertEqual(self.results(content), self.results(npy(VALUES, SHAPE)))


class Refused(DemoCase):
    def assert_refused(self, path, cause):
        run = self.run_demo(path)
        self.assertEqual((run.returncode, run.stdout), (2, ""), run.stderr)
        self.assertIn(cause, run.stderr.partition(f"{path}: ")[2])

    def test_every_truncation(self):
        whole = npy(VALUES[:2], (2,))
        for length in range(len(whole)):
            with self.subTest(length=length):
                self.assert_refused(self.save(whole[:length]), "truncated" if length else "empty")

    def test_bad_contents(self):
        for cause, content in [
            ("truncated", npy([], (2**40,))),
            ("too large", npy([], (2**40, 2**40))),
            ("too large", npy([], (2**62,))),
            ("too large", npy([], (0, 2**40, 2**40))),
            ("too large", npy([], (10**30,))),
            ("more than 64 axes", npy([1], (1,) * 65)),
            ("'shape'", npy([], (-1,))),
            ("'shape'", npy([1], (1.5,))),
            ("'shape'", npy_with_header("{'descr': '<f4', 'fortran_order': False, 'shape': (2, ")),
            ("'descr'", npy_with_header("{}")),
            ("'fortran_order'", npy([1], (1,), fortran_order=None)),
            ("Python objects", npy_with_data(bytes(64), (1,), "|O")),
            ("complex", npy_with_data(bytes(64), (1,), "<c8")),
            ("strings", npy_with_data(bytes(64), (1,), "<U3")),
            ("dates", npy_with_data(bytes(64), (1,), "<M8[ns]")),
            ("long doubles", npy_with_data(bytes(64), (1,), "<f16")),
            ("unknown type", npy_with_data(bytes(64), (1,), "<i16")),
            ("named fields", npy_with_data(bytes(64), (1,), [("shape", "<f4")])),
            ("version 4.0", npy([1], (1,), version=4)),
            ("4294967295 bytes long", b"\x93NUMPY\x02\x00\xff\xff\xff\xff"),
            ("not a .npy file", b"0.25,0.75\n"),
        ]:
            with self.subTest(cause=cause, content=content[:80]):
                self.assert_refused(self.save(content), cause)

    def test_empty_arrays(self):
        for shape in [(0,), (0, 5), (5, 0), (2**40, 0), (0, 2**40), (3, 0, 2)]:
            with self.subTest(shape=shape):
                self.assert_refused(self.save(npy([], shape)), "no logits")

    def test_what_is_not_one_array_in_a_file(self):
        with zipfile.ZipFile(self.folder / "arrays.npz", "w") as archive:
            archive.writestr("x.npy", npy(VALUES, SHAPE))
        os.mkfifo(self.folder / "fifo")
        self.assert_refused(self.folder / "arrays.npz", ".npz")
        self.assert_refused(self.folder / "fifo", "pipe")
        self.assert_refused(self.folder, "folder")
        self.assert_refused(self.folder / "missing.npy", "No such file")


if __name__ == "__main__":
    unittest.main()
