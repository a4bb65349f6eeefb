"""Writes the list of instructions in docs/reference/ptx.md, or checks that it is up to date."""

import argparse
import itertools
import sys
import textwrap
from pathlib import Path

from table import Table, load_table

MANUAL = Path(__file__).parents[2] / "docs/reference/ptx.md"
MARK = "<!-- tests/instructions/manual.py writes the rest from the table in src/lower. -->\n"


def block(pairs: list[tuple[str, str]]) -> str:
    width = min(max(len(left) for left, _ in pairs), 64)
    return "\n".join(["```", *(f"{a:{width}}  {b}".rstrip() for a, b in pairs), "```"])


def listing(table: Table) -> str:
    parts = ["### Abbreviations", block(list(table.abbreviations.items()))]
    for family, rows in itertools.groupby(table.rows, lambda row: row.family):
        parts += [f"### {family}", block([(row.pattern, ", ".join(row.operands)) for row in rows])]
    names = ", ".join(f"`{name}`" for name in table.special_registers)
    return "\n\n".join([*parts, "### Special registers", textwrap.fill(names, 100)]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path, help="the output of print_table")
    parser.add_argument("--check", action="store_true", help="change nothing")
    options = parser.parse_args()

    old = MANUAL.read_text(encoding="utf-8")
    new = f"{old[: old.index(MARK)]}{MARK}\n{listing(load_table(options.table))}"
    if not options.check:
        MANUAL.write_text(new, encoding="utf-8")
    elif new != old:
        sys.exit(f"{MANUAL} is out of date. Run: python3 {__file__} {options.table}")


if __name__ == "__main__":
    main()
