"""The CPU device against PoCL and ISPC, and its overheads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from programs import CORES, HERE, WORKLOADS, Peers, Plan, Program, Words, version
from report import chart, number, ratio, table

COMPUTE_BOUND = ("blackscholes", "mandelbrot", "matmul", "nbody")
GRID_BLOCKS = (200_000, 2_000_000)
KERNEL_STAGES = (4, 16, 64)


def on_threads(path: Path, threads: int = CORES, arguments: Words = ()) -> Program:
    return Program(path, arguments, {"ANYWARP_DEVICE": "cpu", "ANYWARP_THREADS": str(threads)})


def processor() -> str:
    lines = re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    facts = dict(lines)
    flags = facts.get("flags", "").split()
    traits = [f"family {facts.get('cpu family')}, model {facts.get('model')}"]
    traits.append("AVX-512" if "avx512f" in flags else "AVX2")
    if "hypervisor" in flags:
        traits.append("in a virtual machine")
    return f"{CORES} cores of {facts.get('model name')} ({', '.join(traits)})"


@dataclass
class Workload:
    name: str
    anywarp: Program
    pocl: Program
    ispc: Program | None
    one_and_two_threads: list[Program]

    @property
    def over_pocl(self) -> float:
        return self.pocl.ms / self.anywarp.ms

    @property
    def over_ispc(self) -> float | None:
        return self.ispc.ms / self.anywarp.ms if self.ispc else None

    @property
    def ispc_over_pocl(self) -> float | None:
        return self.pocl.ms / self.ispc.ms if self.ispc else None

    def cells(self) -> list[str]:
        scalar = self.pocl.least["reference_ms"]
        times = (self.anywarp.ms, self.pocl.ms, self.ispc.ms if self.ispc else None, scalar)
        jit = f"{self.anywarp.least['compile_ms']:.0f}"
        return [self.name, *map(number, times), ratio(self.over_pocl), ratio(self.over_ispc), jit]


class Comparison:
    def __init__(
        self, plan: Plan, names: Sequence[str], compiler: Path, peers: Peers, folder: Path
    ) -> None:
        self.ispc_version = peers.ispc_version
        self.workloads = []
        for name in names:
            path = plan.compile([compiler], WORKLOADS / f"{name}.cu", folder / name)
            threads = (1, 2) if name in COMPUTE_BOUND and CORES > 1 else ()
            programs = {count: plan.add(on_threads(path, count)) for count in {*threads, CORES}}
            pocl, ispc = peers.add_pocl(plan, name), peers.add_ispc(plan, name)
            scaling = [programs[count] for count in threads]
            self.workloads.append(Workload(name, programs[CORES], pocl, ispc, scaling))
        self.workloads.sort(key=lambda workload: workload.ispc is None)

    def speed(self) -> str:
        rows = []
        for has_ispc in (True, False):
            group = [each for each in self.workloads if (each.ispc is not None) == has_ispc]
            if not group:
                continue
            over_pocl = geometric_mean(each.over_pocl for each in group)
            over_ispc = [each.over_ispc for each in group if each.over_ispc]
            means = [ratio(over_pocl), ratio(geometric_mean(over_ispc) if over_ispc else None)]
            rows += [each.cells() for each in group]
            rows.append([f"**Geometric mean of {len(group)}**", "", "", "", "", *means, ""])
        times = ["anywarp ms", "PoCL ms", "ISPC ms", "Scalar ms"]
        pocl_version = version(self.workloads[0].pocl.output, "PoCL ")
        return (
            f"On {processor()}, with PoCL {pocl_version} and ISPC {self.ispc_version}:\n\n"
            + table(["Workload", *times, "vs PoCL", "vs ISPC", "JIT ms"], rows)
        )

    def scaling(self) -> str:
        rows = []
        for workload in self.workloads:
            if workload.one_and_two_threads:
                one, two = (program.ms for program in workload.one_and_two_threads)
                rows.append([workload.name, number(one), number(two), ratio(one / two)])
        return table(["Workload", "1 thread, ms", "2 threads, ms", "Gain"], rows) if rows else ""

    def sections(self) -> dict[str, str]:
        return {"cpu": self.speed(), "threads": self.scaling()}

    def chart(self) -> str:
        return chart({each.name: (each.over_pocl, each.ispc_over_pocl) for each in self.workloads})


class Overheads:
    def __init__(self, plan: Plan, compiler: Path, folder: Path) -> None:
        def probe(name: str, *flags: str) -> Path:
            out = folder / "".join(["probe-", name, *flags])
            return plan.compile([compiler, *flags], HERE / f"probes/{name}.cu", out)

        self.launch = plan.add(on_threads(probe("launch")))
        grid = probe("grid")
        self.grids = {
            blocks: plan.add(on_threads(grid, arguments=[str(blocks)])) for blocks in GRID_BLOCKS
        }
        self.kernels = {
            stages: plan.add(on_threads(probe("kernel_size", f"-DSTAGES={stages}")))
            for stages in KERNEL_STAGES
        }

    def sections(self) -> dict[str, str]:
        grids = [
            [f"{blocks:,}", number(grid.ms), number(grid.least["peak_mib"])]
            for blocks, grid in self.grids.items()
        ]
        jit = {stages: kernel.least["compile_ms"] for stages, kernel in self.kernels.items()}
        kernels = [[str(stages), number(ms), number(ms / stages)] for stages, ms in jit.items()]
        launch = number(1000 * self.launch.ms, " µs")
        return {
            "launch": f"An empty launch and `cudaDeviceSynchronize` take {launch}.",
            "grid": table(["Blocks", "ms", "Peak memory, MiB"], grids),
            "jit": table(["Stages", "JIT ms", "For each stage"], kernels),
        }


class Tools:
    """The cost of `anywarp check` and `anywarp profile`, on the workloads that ISPC has too."""

    def __init__(self, plan: Plan, compiler: Path, folder: Path) -> None:
        command = compiler.with_name("anywarp")
        self.programs = {}
        for name in sorted(path.stem for path in WORKLOADS.glob("*.ispc")):
            source = WORKLOADS / f"{name}.cu"
            plain = plan.compile([compiler], source, folder / f"{name}-plain")
            checked = plan.compile([compiler, "--for-check"], source, folder / f"{name}-checked")
            self.programs[name] = [
                plan.add(on_threads(plain)),
                plan.add(on_threads(command, arguments=["check", checked])),
                plan.add(on_threads(command, arguments=["profile", plain])),
            ]

    def sections(self) -> dict[str, str]:
        costs = {
            name: [tool.ms / plain.ms for tool in tools]
            for name, (plain, *tools) in self.programs.items()
        }
        costs["**Geometric mean**"] = [geometric_mean(tool) for tool in zip(*costs.values())]
        rows = [[name, *(number(cost, "x") for cost in pair)] for name, pair in costs.items()]
        return {"tools": table(["Workload", "check", "profile"], rows)}
