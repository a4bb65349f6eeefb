"""Builds and runs one program: run.py EXPECTATION FILE, where the expectation names a function here.

A program's first line may give flags for the compiler, after `// flags:`.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def flags_of(source):
    written = re.match(r"// flags: (.*)", source.read_text())
    return written[1].split() if written else []


def report_of(tool, source, *flags):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "report.json"
        command = ["anywarp", tool, "--json", path, *flags_of(source), *flags, source]
        status = subprocess.run(command, check=False).returncode
        return status, json.loads(path.read_text())


def passes(source):
    """It checks its own results, and ends by printing PASS."""
    command = ["anywarp", "run", "-O2", *flags_of(source), source]
    result = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    assert result.returncode == 0 and result.stdout.splitlines()[-1:] == ["PASS"], result


def is_clean(source, *flags):
    status, report = report_of("check", source, *flags)
    assert status == 0 and report["findings"] == [], report


def has_bug(source):
    """`anywarp check` finds it at a line marked `// BUG: KIND`, and nothing with -DFIXED."""
    marked = {
        (kind, number)
        for number, line in enumerate(source.read_text().splitlines(), 1)
        for kind in re.findall(r"// BUG: ([a-z-]+)", line)
    }
    status, report = report_of("check", source)
    found = {
        (finding["kind"], location["line"])
        for finding in report["findings"]
        for location in finding["locations"]
        if Path(location["file"]).name == source.name
    }
    assert status != 0 and marked & found, (status, marked, found)
    is_clean(source, "-DFIXED")


def counts(source):
    """`anywarp profile` gives what the lines `// EXPECT KERNEL: COUNTER=N ...` say."""
    kernels = {kernel["name"]: kernel for kernel in report_of("profile", source)[1]["kernels"]}
    lines = re.findall(r"// EXPECT (\w+): (.*)", source.read_text())
    assert lines
    for kernel, pairs in lines:
        expected = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", pairs)}
        assert {name: kernels[kernel].get(name) for name in expected} == expected, kernel


if __name__ == "__main__":
    expectations = {each.__name__: each for each in (passes, is_clean, has_bug, counts)}
    expectations[sys.argv[1]](Path(sys.argv[2]))
