"""The table of supported instructions, as print_table writes it."""

import itertools
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Row:
    family: str
    pattern: str
    name: str
    groups: list[list[str]]  # a group that may be left out starts with ""
    operands: list[str]

    def spellings(self, takes_turns: Callable[[list[str]], bool]) -> Iterator[list[str]]:
        """Lists of modifiers: every combination, except that some groups only take turns."""
        crossed = [[""] if takes_turns(group) else group for group in self.groups]
        combinations = list(itertools.product(*crossed))
        for turn in range(max([len(combinations), *(2 * len(group) for group in self.groups)])):
            chosen = list(combinations[turn % len(combinations)])
            for i, group in enumerate(self.groups):
                if takes_turns(group):
                    # Each round starts elsewhere, so that groups of one size do not move together.
                    chosen[i] = group[(turn + turn // len(group) * (i + 1)) % len(group)]
            yield [modifier for modifier in chosen if modifier]


@dataclass
class Table:
    rows: list[Row]
    abbreviations: dict[str, str]
    special_registers: list[str]


def load_table(path: Path) -> Table:
    data = json.loads(path.read_text(encoding="utf-8"))
    rows = [Row(**row) for row in data["rows"]]
    return Table(rows, data["abbreviations"], data["special_registers"])
