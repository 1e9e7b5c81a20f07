"""The command line."""

import argparse
import os
import sys

from . import __version__, _core, get_include, get_library_dir
from ._check import committed_rows, differences
from ._devices import Device, devices


def _info() -> bool:
    print(f"samebits {__version__}")
    for device in devices():
        print(f"{device.name}: {'' if device.usable else 'unusable: '}{device.description}")
    print(_core.describe_kernels())
    print(f"header: {get_include()}\nlibrary: {get_library_dir()}")
    return True


def _check_device(device: Device, rows: list[str]) -> bool:
    if not device.usable:
        print(f"{device.name}: skipped: {device.description}")
        return True
    try:
        wrong = differences(device.name, device.number, rows)
    except (RuntimeError, MemoryError) as error:
        print(f"{device.name}: FAILED: {error}")
        return False
    verdict = f"FAILED: {len(wrong)} of {len(rows)} digests differ" if wrong else f"all {len(rows)} digests match"
    print(f"{device.name}: {verdict} ({device.description})", *wrong, sep="\n  ", flush=True)
    return not wrong


def _check() -> bool:
    rows = committed_rows()
    verdicts = [_check_device(device, rows) for device in devices()]
    return all(verdicts)


def _pack(output: str, records: list[str], gpus: str | None) -> bool:
    try:
        print(_core.write_pack(os.fsencode(output), tuple(map(os.fsencode, records)), gpus))
    except (ValueError, RuntimeError, MemoryError) as error:
        print(error, file=sys.stderr)
        return False
    return True


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m samebits", description="The tools of this installation.")
    commands = parser.add_subparsers(required=True, metavar="{info,check,pack}")
    for name, command, purpose in (
        ("info", _info, "list the devices, instruction set, GPU compiler and cache, and why a GPU is unusable"),
        ("check", _check, "compare results on every device with the committed digests; exit with 1 if any differs"),
    ):
        commands.add_parser(name, help=purpose, description=purpose).set_defaults(command=command)
    purpose = "compile the kernels that programs recorded under SAMEBITS_RECORD into one pack; needs no GPU"
    pack = commands.add_parser("pack", help=purpose, description=purpose)
    pack.add_argument("-o", "--output", required=True, metavar="PACK", help="the file to write")
    pack.add_argument("--for", dest="gpus", metavar="GPU,...", help="only these recorded GPUs, as in sm_80,sm_90:132")
    pack.add_argument("records", nargs="+", metavar="RECORD")
    pack.set_defaults(command=_pack)
    options = vars(parser.parse_args())
    return 0 if options.pop("command")(**options) else 1


if __name__ == "__main__":
    sys.exit(main())
