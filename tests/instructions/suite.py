"""Runs every supported PTX instruction, and compares the results with those of a real GPU.

answers.txt has a hash of each case's results. After a change to the cases, write it again with
--record on a machine with an NVIDIA GPU, where the driver is libcuda.so.1. To find the operands
behind a mismatch, use --show NAME with both drivers, and compare what they print.
"""

import argparse
import hashlib
import itertools
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bounds import first_miss, is_approximate
from cases import all_cases
from device import Device
from kernels import Case
from operands import ROWS, bits_of, column, without_nan_payloads
from table import load_table

ANSWERS = Path(__file__).with_name("answers.txt")
HEADER = "# anywarp instruction answers, format 1"
# Compile time grows faster than the size of a kernel.
CASES_PER_KERNEL = 24


def batches(cases: list[Case]) -> Iterator[list[Case]]:
    for _, group in itertools.groupby(cases, lambda case: case.target):
        while batch := list(itertools.islice(group, CASES_PER_KERNEL)):
            yield batch


def allows_flush_mode(case: Case) -> bool:
    """A kernel of only such cases runs in flush mode (see docs/reference/ptx.md)."""
    words = set(case.name.split("."))
    if case.name.startswith("tanh"):
        return True
    return {"ftz", "f32"} <= words and not words & {"rz", "rm", "rp", "bf16"}


def run_all(device: Device, cases: list[Case]) -> Iterator[tuple[Case, list[bytes]]]:
    work = list(batches(sorted(cases, key=lambda case: case.target)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for batch, results in zip(work, pool.map(device.run, work), strict=True):
            for case, outputs in zip(batch, results, strict=True):
                yield case, list(map(without_nan_payloads, case.outputs, outputs))


def digest(outputs: list[bytes]) -> str:
    return hashlib.sha256(b"".join(outputs)).hexdigest()[:8]


def read_answers() -> dict[str, str]:
    header, *lines = ANSWERS.read_text(encoding="utf-8").splitlines()
    if header != HEADER:
        sys.exit(f"{ANSWERS} does not start with '{HEADER}'")
    return {name: answer for answer, name in map(str.split, lines)}


def check(device: Device, cases: list[Case], record: bool) -> int:
    answers = {} if record else read_answers()
    failures = 0
    for case, outputs in run_all(device, cases):
        problem = None
        if is_approximate(case):
            problem = first_miss(case, outputs[0])
        elif record:
            answers[case.name] = digest(outputs)
        elif case.name not in answers:
            problem = "has no recorded answer"
        elif answers[case.name] != digest(outputs):
            problem = "differs from the GPU"
        if problem:
            print(f"{case.name} {problem}")
            failures += 1
    if record:
        lines = [HEADER, *(f"{answer} {name}" for name, answer in answers.items())]
        ANSWERS.write_text("\n".join(lines) + "\n", encoding="utf-8")
    print(f"{len(cases) - failures} of {len(cases)} cases pass, each over {ROWS} sets of operands")
    return failures


def show(device: Device, case: Case) -> None:
    ((_, outputs),) = run_all(device, [case])
    sizes = [bits_of(kind) // 8 for kind in case.outputs]
    for row in range(ROWS):
        inputs = [f"{column(kind, i)[row]:x}" for i, kind in enumerate(case.inputs)]
        results = [
            d[row * n : (row + 1) * n][::-1].hex() for d, n in zip(outputs, sizes, strict=True)
        ]
        print(*inputs, "->", *results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the output of print_table")
    parser.add_argument("driver", help="a library with the CUDA driver API")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--record", action="store_true", help="write answers.txt")
    action.add_argument("--show", metavar="NAME", help="print one case's operands and results")
    action.add_argument(
        "--flush-mode", action="store_true", help="run only the cases that allow the CPU's mode"
    )
    options = parser.parse_args()

    cases = all_cases(load_table(options.table))
    if options.flush_mode:
        cases = list(filter(allows_flush_mode, cases))
    device = Device(options.driver)
    if options.show is None:
        sys.exit(1 if check(device, cases, options.record) else 0)
    named = [case for case in cases if case.name == options.show]
    if not named:
        sys.exit(f"there is no case {options.show}")
    show(device, named[0])


if __name__ == "__main__":
    main()
