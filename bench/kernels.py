"""Kernels as real programs write them, against ordinary optimised C++ loops on one core."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from programs import HERE, Failure, Plan, run
from report import number, ratio, table

SETS = ("common", "fields", "unseen")
# A run is over in a fraction of a second, so a kernel takes a few to earn its best code.
RUNS_IN_ROUND = 3


@dataclass
class Race:
    """A program that ends by printing `NAME KERNEL_MS LOOP_MS` and `PASS`."""

    path: Path
    cache: tempfile.TemporaryDirectory[str]
    kernel_ms: float = float("inf")
    loop_ms: float = float("inf")
    first_ms: float | None = None

    def measure(self) -> None:
        environment = {
            "ANYWARP_DEVICE": "cpu",
            "ANYWARP_THREADS": "1",
            "ANYWARP_CACHE_DIR": self.cache.name,
        }
        for _ in range(RUNS_IN_ROUND):
            words = run([self.path], environment).split()
            if words[-1:] != ["PASS"]:
                raise Failure(f"{self.path} did not pass")
            kernel, loop = map(float, words[-3:-1])
            self.first_ms = self.first_ms or kernel
            self.kernel_ms = min(self.kernel_ms, kernel)
            self.loop_ms = min(self.loop_ms, loop)

    @property
    def speeds(self) -> tuple[float, float]:
        """In the first run, and at best."""
        return self.loop_ms / (self.first_ms or self.kernel_ms), self.loop_ms / self.kernel_ms


class Kernels:
    def __init__(self, plan: Plan, compiler: Path, folder: Path) -> None:
        self.sets: dict[str, dict[str, Race]] = {name: {} for name in SETS}
        for name, races in self.sets.items():
            for source in sorted((HERE / "kernels" / name).glob("*.cu")):
                flags = [str(compiler), "-Xcompiler", "-march=native"]
                path = plan.compile(flags, source, folder / f"kernel-{source.stem}")
                races[source.stem] = plan.add(Race(path, tempfile.TemporaryDirectory()))

    def sections(self) -> dict[str, str]:
        rows = []
        for name, races in self.sets.items():
            for kernel, race in races.items():
                times = map(number, (race.kernel_ms, race.loop_ms))
                rows.append([kernel, *times, *map(ratio, race.speeds)])
            means = map(geometric_mean, zip(*(race.speeds for race in races.values())))
            rows.append([f"**Geometric mean of `{name}`**", "", "", *map(ratio, means)])
        return {"kernels": table(["Kernel", "Kernel ms", "Loop ms", "First run", "Speed"], rows)}
