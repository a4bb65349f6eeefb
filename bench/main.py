"""Times anywarp against C++ loops, OpenCL and ISPC on the CPU, or against nvcc on a GPU."""

import argparse
import sys
from pathlib import Path
from typing import Protocol

import kernels
import libraries
import on_cpu
import on_gpu
from programs import BUILD, WORKLOADS, Failure, Peers, Plan
from report import CHART, write_sections

COMPILER = BUILD / "bin/anywarp-cc"
FOLDER = BUILD / "bench"
OVERHEADS = "overheads"
TOOLS = "tools"
KERNELS = "kernels"
THREADS = "threads"
LIBRARIES = "libraries"
GROUPS = (KERNELS, THREADS, OVERHEADS, TOOLS, LIBRARIES)


class Part(Protocol):
    def sections(self) -> dict[str, str]: ...


def absolute(path: str) -> Path:
    return Path(path).resolve()


def workload_names() -> list[str]:
    return sorted(path.stem for path in WORKLOADS.glob("*.cu"))


def parse_arguments() -> argparse.Namespace:
    workloads = workload_names()
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"only these workloads, or {', '.join(GROUPS)}")
    add("--quick", action="store_true", help="one round of runs instead of three")
    add("--write", action="store_true", help="put the figures in docs/reference/performance.md")
    add("--peers", type=absolute, metavar="PREFIX", help="a conda environment with PoCL and ISPC")
    add("--gpu", metavar="ARCH", help="compare with nvcc on a GPU, built for ARCH, such as sm_90")
    split = parser.add_mutually_exclusive_group().add_argument
    split("--save", type=absolute, metavar="DIR", help="with --gpu: only build anywarp's programs")
    split("--load", type=absolute, metavar="DIR", help="with --gpu: run those that --save built")
    options = parser.parse_args()

    known = workloads if options.gpu else [*workloads, *GROUPS]
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"there is no '{unknown[0]}'; the names are {', '.join(known)}")
    if options.write and (0 < len(set(options.names) & set(workloads)) < len(workloads)):
        parser.error("--write needs the figures of all the workloads, or of none")
    if options.write and options.save:
        parser.error("--save measures nothing, so there is nothing to --write")
    if (options.save or options.load) and not options.gpu:
        parser.error("--save and --load need --gpu")
    options.names = list(dict.fromkeys(options.names)) or known
    options.rounds = 1 if options.quick else 3
    return options


def measure_cpu(options: argparse.Namespace) -> dict[str, str]:
    plan = Plan()
    names = [name for name in options.names if name not in GROUPS]
    comparison = None
    parts: list[Part] = []
    if names:
        comparison = on_cpu.Comparison(plan, names, COMPILER, Peers(options.peers, FOLDER), FOLDER)
        parts.append(comparison)
    if KERNELS in options.names:
        parts.append(kernels.Kernels(plan, COMPILER, FOLDER))
    if THREADS in options.names:
        parts.append(on_cpu.Scaling(plan, workload_names(), COMPILER, FOLDER))
    if OVERHEADS in options.names:
        parts.append(on_cpu.Overheads(plan, COMPILER, FOLDER))
    if TOOLS in options.names:
        parts.append(on_cpu.Tools(plan, COMPILER, FOLDER))
    if LIBRARIES in options.names:
        parts.append(libraries.Libraries(plan, COMPILER, FOLDER))
    plan.build()
    plan.measure(options.rounds)
    if comparison and options.write:
        CHART.write_text(comparison.chart(), encoding="utf-8")
    return {name: text for part in parts for name, text in part.sections().items()}


def measure_gpu(options: argparse.Namespace) -> dict[str, str]:
    plan = Plan()
    ours = options.save or options.load or FOLDER / "gpu"
    if not options.load:
        on_gpu.compile_all(plan, options.names, COMPILER, options.gpu, ours)
    if options.save:
        plan.build()
        return {}
    comparison = on_gpu.Comparison(plan, options.names, options.gpu, ours, FOLDER / "nvcc")
    plan.build()
    plan.measure(options.rounds)
    return comparison.sections()


def main() -> int:
    options = parse_arguments()
    try:
        FOLDER.mkdir(parents=True, exist_ok=True)
        sections = measure_gpu(options) if options.gpu else measure_cpu(options)
        for content in filter(None, sections.values()):
            print(f"\n{content}")
        if options.write:
            write_sections(sections)
    except (Failure, OSError) as error:
        print(f"bench: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
