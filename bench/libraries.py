"""Times the libraries against the CPU libraries that they are built on, called directly.

Each program in bench/libraries prints lines "NAME_ms VALUE" and "NAME_peer_ms VALUE". Its first
line is "// flags: ...", where {build} stands for the build folder, which is also its argument.
"""

import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

from programs import BUILD, HERE, Failure, Plan, run
from report import number, ratio, table


@dataclass
class Timings:
    """The least value of each figure over a program's runs."""

    path: Path
    least: dict[str, float] = field(default_factory=dict)

    def measure(self) -> None:
        output = run([self.path, BUILD], {"ANYWARP_DEVICE": "cpu"})
        for name, value in re.findall(r"^(\w+)_ms (\S+)$", output, re.MULTILINE):
            self.least[name] = min(float(value), self.least.get(name, float("inf")))

    def rows(self) -> list[list[str]]:
        names = [name for name in self.least if not name.endswith("_peer")]
        if not names or any(f"{name}_peer" not in self.least for name in names):
            raise Failure(f"{self.path} did not print its times in pairs")
        pairs = ((name, self.least[name], self.least[f"{name}_peer"]) for name in names)
        return [
            [name, number(ours), number(peer), ratio(peer / ours)] for name, ours, peer in pairs
        ]


def flags_of(source: Path) -> list[str]:
    match = re.match(r"// flags: (.*)", source.read_text())
    if not match:
        raise Failure(f"{source} does not start with its flags")
    return [flag.replace("{build}", str(BUILD)) for flag in shlex.split(match[1])]


class Libraries:
    def __init__(self, plan: Plan, compiler: Path, folder: Path) -> None:
        self.programs = []
        for source in sorted((HERE / "libraries").glob("*.cu")):
            out = plan.compile([compiler, *flags_of(source)], source, folder / f"lib-{source.stem}")
            self.programs.append(plan.add(Timings(out)))

    def sections(self) -> dict[str, str]:
        rows = [row for program in self.programs for row in program.rows()]
        return {"libraries": table(["Call", "anywarp, ms", "Peer, ms", "Speed"], rows)}
