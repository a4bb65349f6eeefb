"""Builds the benchmark's programs, runs them and reads their figures."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol, TypeVar

HERE = Path(__file__).resolve().parent
WORKLOADS = HERE / "workloads"
BUILD = HERE.parent / "build"
CORES = len(os.sched_getaffinity(0))
TIMEOUT_S = 300
PEER_PACKAGES = ("pocl-cpu=7.1", "ispc", "ocl-icd", "opencl-headers")
INTEL_PACKAGES = ("intel-opencl-rt",)
# The peers' host code is not vectorised, so that its reference time is a scalar one.
PEER_COMPILER = ("g++", "-std=c++17", "-O2", "-march=native", "-fno-tree-vectorize")

Words = Sequence[str | Path]


class Failure(Exception):
    """A command could not start, hung or failed."""


def run(command: Words, environment: dict[str, str] | None = None) -> str:
    """The output of a command, run in the folder where OpenCL programs find their source."""
    try:
        done = subprocess.run(
            command,
            cwd=WORKLOADS,
            env={**os.environ, **(environment or {})},
            capture_output=True,
            text=True,
            errors="replace",
            timeout=TIMEOUT_S,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failure(error) from error
    if done.returncode:
        words = shlex.join(map(str, command))
        raise Failure(f"{words}: exit status {done.returncode}\n{done.stderr}".rstrip())
    return done.stdout


class Measured(Protocol):
    def measure(self) -> None: ...


M = TypeVar("M", bound=Measured)


@dataclass
class Program:
    """A program that prints lines of NAME VALUE, and the least value of each over its runs."""

    path: Path
    arguments: Words = ()
    environment: dict[str, str] = field(default_factory=dict)
    least: dict[str, float] = field(default_factory=dict)
    output: str = ""
    cache: tempfile.TemporaryDirectory[str] = field(default_factory=tempfile.TemporaryDirectory)

    def measure(self) -> None:
        environment = {**self.environment, "ANYWARP_CACHE_DIR": self.cache.name}
        is_first = not self.output
        self.output = run([self.path, *self.arguments], environment)
        figures = dict(re.findall(r"^(\w+) (-?[\d.]+)$", self.output, re.MULTILINE))
        if "ms" not in figures:
            raise Failure(f"{self.path} printed no time")
        if not is_first:  # only that one had an empty cache
            figures.pop("compile_ms", None)
        for name, value in figures.items():
            self.least[name] = min(float(value), self.least.get(name, float("inf")))

    @property
    def ms(self) -> float:
        return self.least["ms"]


class Plan:
    """Programs to build on all cores, and then to run one at a time."""

    def __init__(self) -> None:
        self.builds: list[Callable[[], object]] = []
        self.programs: list[Measured] = []

    def compile(self, compiler: Words, source: Path, out: Path) -> Path:
        self.builds.append(lambda: run([*compiler, "-O3", "-std=c++17", source, "-o", out]))
        return out

    def add(self, program: M) -> M:
        self.programs.append(program)
        return program

    def build(self) -> None:
        print("bench: building", file=sys.stderr)
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda build: build(), self.builds))

    def measure(self, rounds: int) -> None:
        """In whole rounds, so that a disturbance does not meet all the runs of one program."""
        for number in range(1, rounds + 1):
            print(f"bench: round {number} of {rounds}", file=sys.stderr)
            for program in self.programs:
                program.measure()


def digest(settings: str, files: Iterable[Path]) -> str:
    contents = b"".join(path.read_bytes() for path in sorted(files))
    return hashlib.sha256(settings.encode() + contents).hexdigest()[:16]


def provide(prefix: Path, packages: Sequence[str], files: Sequence[str]) -> None:
    """Makes a conda environment that has the files, unless it is there."""
    if all((prefix / file).exists() for file in files):
        return
    names = ", ".join(packages)
    installer = shutil.which("micromamba") or shutil.which("conda")
    if prefix.exists():
        raise Failure(f"{prefix} lacks some of {names}; remove it, and it is made again")
    if not installer:
        raise Failure(f"{names} come from conda-forge: install micromamba or conda")
    print(f"bench: installing {names} in {prefix}", file=sys.stderr)
    command: Words = [installer, "create", "--yes", "--quiet", "--prefix", prefix]
    channel = ["--override-channels", "--channel", "conda-forge"]
    if subprocess.run([*command, *channel, *packages], check=False).returncode:
        raise Failure(f"{installer} could not install {names}")


class Peers:
    """PoCL, ISPC and Intel's OpenCL. Their programs are kept until a source changes."""

    def __init__(self, prefix: Path | None, folder: Path) -> None:
        self.prefix = prefix or BUILD / "peers"
        # Intel's runtime brings its own LLVM and loader, so it has an environment to itself.
        intel = self.prefix.with_name(f"{self.prefix.name}-intel")
        self.folder = folder
        self.ispc = self.prefix / "bin/ispc"
        self.opencl = self.prefix / "lib/libOpenCL.so"
        vendors = "etc/OpenCL/vendors"
        needed = ("bin/ispc", "lib/libOpenCL.so", f"{vendors}/pocl.icd", "include/CL/cl.h")
        provide(self.prefix, PEER_PACKAGES, needed)
        provide(intel, INTEL_PACKAGES, [f"{vendors}/intel-ocl-cpu.icd"])
        self.intel_environment = {
            "OCL_ICD_VENDORS": str(intel / vendors),
            "LD_LIBRARY_PATH": f"{intel}/lib:{intel}/lib/intel-ocl-cpu",
        }
        self.ispc_version = version(run([self.ispc, "--version"]), r"ISPC\), ")
        # Both are steadier with their threads pinned.
        self.environment = {
            "OMP_PROC_BIND": "true",
            "POCL_AFFINITY": "1",
            "POCL_CACHE_DIR": str(folder / "pocl-cache"),
            "OCL_ICD_VENDORS": str(self.prefix / vendors),
        }

    def add_pocl(self, plan: Plan, name: str) -> Program:
        flags: Words = ["-DPEER_OPENCL", "-isystem", self.prefix / "include", self.opencl]
        rpath: Words = ["-Xlinker", "-rpath", "-Xlinker", self.opencl.parent]
        return self.add(plan, name, "pocl", lambda: [*flags, *rpath])

    def add_intel(self, plan: Plan, pocl: Program) -> Program:
        return plan.add(Program(pocl.path, environment=self.intel_environment))

    def add_ispc(self, plan: Plan, name: str) -> Program | None:
        source = WORKLOADS / f"{name}.ispc"
        if not source.exists():
            return None

        def compile_kernel() -> Words:
            target = source.read_text().splitlines()[0].removeprefix("// target: ")
            code, header = self.folder / f"{name}_ispc.o", self.folder / f"{name}_ispc.h"
            run([self.ispc, "-O3", "--pic", f"--target={target}", source, "-o", code, "-h", header])
            return ["-DPEER_ISPC", "-fopenmp", "-I", self.folder, code]

        return self.add(plan, name, "ispc", compile_kernel)

    def add(self, plan: Plan, name: str, peer: str, prepare: Callable[[], Words]) -> Program:
        sources = [Path(__file__), *HERE.glob("harness/*.h"), *WORKLOADS.glob(f"{name}.*")]
        key = digest(f"{self.prefix} {self.ispc_version}", sources)
        out = self.folder / f"{name}-{peer}-{key}"

        def build() -> None:
            unfinished = self.folder / f"{name}-{peer}"
            run([*PEER_COMPILER, f"{name}.cpp", *prepare(), "-o", unfinished])
            unfinished.replace(out)

        if not out.exists():
            plan.builds.append(build)
        return plan.add(Program(out, environment=self.environment))


def version(text: str, before: str) -> str:
    match = re.search(before + r"(\d[\d.]*)", text)
    if not match:
        raise Failure(f"no version in {text[:200]!r}")
    return match[1]
