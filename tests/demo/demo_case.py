"""Writes .npy files without NumPy, runs the demo on them and reads its tables."""

import os
import re
import struct
import subprocess
import tempfile
import unittest
from collections import namedtuple
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
STYLES = ["greedy", "k = 50", "p = 0.9", "k = 50, p = 0.9, T = 1.5"]
STRUCT_CODES = dict(b1="?", i1="b", i2="h", i4="i", i8="q", u1="B", u2="H", u4="I", u8="Q", f2="e", f4="f", f8="d")

Result = namedtuple("Result", "digest rows")  # the tokens of the rows that are shown


def pack(values, descr):
    return struct.pack(f"{descr[0].replace('|', '=')}{len(values)}{STRUCT_CODES[descr[1:]]}", *values)


def npy_with_header(header, data=b"", version=1):
    length = struct.Struct("<H" if version == 1 else "<I")
    text = header.encode()
    text += b" " * (-(9 + length.size + len(text)) % 64) + b"\n"
    return b"\x93NUMPY" + bytes([version, 0]) + length.pack(len(text)) + text + data


def npy_with_data(data, shape, descr, fortran_order=False, version=1):
    header = f"{{'descr': {descr!r}, 'fortran_order': {fortran_order}, 'shape': {shape}, }}"
    return npy_with_header(header, data, version)


def npy(values, shape, descr="<f4", **options):
    return npy_with_data(pack(values, descr), shape, descr, **options)


def results_in(output):
    """The first device's table."""
    styles = re.findall(r"^  (\S.*?) +\S+ us  digest (\w+)\n((?:    row .*\n)+)", output, re.MULTILINE)
    return {
        name: Result(digest, [[int(word) for word in row.split()[2:]] for row in rows.splitlines()])
        for name, digest, rows in styles
    }


class DemoCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def save(self, content, name="array.npy"):
        (self.folder / name).write_bytes(content)
        return self.folder / name

    def run_demo(self, path, mock_gpus=""):
        """Real GPUs stay out of it, since each takes a second to start."""
        environment = {**os.environ, "MOCK_GPUS": mock_gpus}
        return subprocess.run(
            [os.environ["MOCK_DEMO"], path], env=environment, capture_output=True, errors="replace", timeout=60
        )

    def results_of(self, run):
        self.assertEqual(run.returncode, 0, run.stdout + run.stderr)
        results = results_in(run.stdout)
        self.assertEqual(list(results), STYLES)
        return {"logits": re.search(r"logits with the digest (\w+)", run.stdout)[1], **results}

    def results(self, content):
        return self.results_of(self.run_demo(self.save(content)))
