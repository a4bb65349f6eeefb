"""The workloads on a GPU, built by anywarp-cc and by nvcc."""

from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean

from programs import WORKLOADS, Failure, Plan, Program, run, version
from report import number, ratio, table

# In this order, the programs' device 0 is the card that nvidia-smi lists first.
ENVIRONMENT = {
    "ANYWARP_DEVICE": "gpu",
    "CUDA_DEVICE_ORDER": "PCI_BUS_ID",
    "CUDA_VISIBLE_DEVICES": "0",
}


def program_path(folder: Path, name: str, architecture: str) -> Path:
    return folder / f"{name}-{architecture}"


def compile_all(
    plan: Plan, names: Sequence[str], compiler: str | Path, architecture: str, folder: Path
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        command = [compiler, f"-arch={architecture}", "-DBENCH_GPU"]
        plan.compile(command, WORKLOADS / f"{name}.cu", program_path(folder, name, architecture))


class Comparison:
    """Runs anywarp's programs from one folder, and builds nvcc's in another."""

    def __init__(
        self, plan: Plan, names: Sequence[str], architecture: str, ours: Path, theirs: Path
    ) -> None:
        try:
            query = ["--id=0", "--query-gpu=name,driver_version", "--format=csv,noheader"]
            card, driver = run(["nvidia-smi", *query]).strip().rsplit(", ", 1)
            nvcc = version(run(["nvcc", "--version"]), "release ")
        except Failure as error:
            raise Failure(f"--gpu needs an NVIDIA GPU and nvcc: {error}") from error
        self.heading = f"On an {card} with driver {driver} and nvcc {nvcc}, for {architecture}:"
        compile_all(plan, names, "nvcc", architecture, theirs)
        self.pairs = {
            name: [
                plan.add(Program(program_path(folder, name, architecture), (), ENVIRONMENT))
                for folder in (ours, theirs)
            ]
            for name in names
        }

    def sections(self) -> dict[str, str]:
        rows = [
            [name, number(ours.ms), number(theirs.ms), ratio(theirs.ms / ours.ms)]
            for name, (ours, theirs) in self.pairs.items()
        ]
        mean = geometric_mean(theirs.ms / ours.ms for ours, theirs in self.pairs.values())
        rows.append([f"**Geometric mean of {len(rows)}**", "", "", ratio(mean)])
        header = ["Workload", "anywarp-cc ms", "nvcc ms", "vs nvcc"]
        return {"gpu": f"{self.heading}\n\n{table(header, rows)}"}
