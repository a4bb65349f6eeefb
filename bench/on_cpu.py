"""The CPU device against two OpenCL runtimes and ISPC, and its overheads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from programs import CORES, HERE, WORKLOADS, Peers, Plan, Program, Words, version
from report import chart, number, ratio, table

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
    intel: Program
    ispc: Program | None

    @property
    def over_pocl(self) -> float:
        return self.pocl.ms / self.anywarp.ms

    @property
    def over_intel(self) -> float:
        return self.intel.ms / self.anywarp.ms

    @property
    def over_ispc(self) -> float | None:
        return self.ispc.ms / self.anywarp.ms if self.ispc else None

    @property
    def ispc_over_pocl(self) -> float | None:
        return self.pocl.ms / self.ispc.ms if self.ispc else None

    def cells(self) -> list[str]:
        programs = (self.anywarp, self.pocl, self.intel, self.ispc)
        times = [number(program.ms if program else None) for program in programs]
        ratios = map(ratio, (self.over_pocl, self.over_intel, self.over_ispc))
        return [self.name, *times, *ratios, f"{self.anywarp.least['compile_ms']:.0f}"]


class Comparison:
    def __init__(
        self, plan: Plan, names: Sequence[str], compiler: Path, peers: Peers, folder: Path
    ) -> None:
        self.ispc_version = peers.ispc_version
        self.workloads = []
        for name in names:
            path = plan.compile([compiler], WORKLOADS / f"{name}.cu", folder / name)
            ours, pocl = plan.add(on_threads(path)), peers.add_pocl(plan, name)
            intel, ispc = peers.add_intel(plan, pocl), peers.add_ispc(plan, name)
            self.workloads.append(Workload(name, ours, pocl, intel, ispc))
        self.workloads.sort(key=lambda workload: workload.ispc is None)

    def speed(self) -> str:
        rows = []
        for has_ispc in (True, False):
            group = [each for each in self.workloads if (each.ispc is not None) == has_ispc]
            if not group:
                continue
            over_pocl = geometric_mean(each.over_pocl for each in group)
            over_intel = geometric_mean(each.over_intel for each in group)
            over_ispc = [each.over_ispc for each in group if each.over_ispc]
            means = (over_pocl, over_intel, geometric_mean(over_ispc) if over_ispc else None)
            rows += [each.cells() for each in group]
            rows.append([f"**Geometric mean of {len(group)}**", *[""] * 4, *map(ratio, means), ""])
        times = ["anywarp ms", "PoCL ms", "Intel ms", "ISPC ms"]
        pocl_version = version(self.workloads[0].pocl.output, "PoCL ")
        return (
            f"On {processor()}, with PoCL {pocl_version} and ISPC {self.ispc_version}:\n\n"
            + table(["Workload", *times, "vs PoCL", "vs Intel", "vs ISPC", "JIT ms"], rows)
        )

    def sections(self) -> dict[str, str]:
        return {"cpu": self.speed()}

    def chart(self) -> str:
        return chart({each.name: (each.over_pocl, each.ispc_over_pocl) for each in self.workloads})


class Scaling:
    """Each workload on one core and on all, beside the rate at which they copy memory."""

    def __init__(self, plan: Plan, names: Sequence[str], compiler: Path, folder: Path) -> None:
        sources = {name: WORKLOADS / f"{name}.cu" for name in names}
        sources["a copy of 256 MiB"] = HERE / "probes/copy.cu"
        self.pairs = {}
        for name, source in sources.items():
            path = plan.compile([compiler], source, folder / f"{source.stem}-threads")
            self.pairs[name] = [plan.add(on_threads(path, count)) for count in (1, CORES)]

    def sections(self) -> dict[str, str]:
        rows = [
            [name, number(one.ms), number(every.ms), ratio(one.ms / every.ms)]
            for name, (one, every) in self.pairs.items()
        ]
        header = ["Workload", "1 thread, ms", f"{CORES} threads, ms", "Gain"]
        return {"threads": f"On {processor()}:\n\n{table(header, rows)}"}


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
