"""Markdown tables, the chart, and the generated parts of the manual."""

import math
from collections.abc import Sequence
from pathlib import Path

from programs import HERE, Failure

MANUAL = HERE.parent / "docs/reference/performance.md"
CHART = HERE.parent / "docs/reference/performance.svg"


def number(value: float | None, unit: str = "") -> str:
    """To three significant digits."""
    if value is None:
        return ""
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:.{max(decimals, 0)}f}{unit}"


def ratio(value: float | None) -> str:
    return "" if value is None else f"{value:.2f}x"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Padded, so that it reads well in a terminal too."""
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]

    def line(cells: Sequence[str]) -> str:
        padded = [cells[0].ljust(widths[0]), *map(str.rjust, cells[1:], widths[1:])]
        return f"| {' | '.join(padded)} |"

    return "\n".join(map(line, [header, rule, *rows]))


def write_sections(sections: dict[str, str], manual: Path = MANUAL) -> None:
    """Replaces what stands between each section's markers."""
    text = manual.read_text(encoding="utf-8")
    for name, content in sections.items():
        begin, end = f"<!-- generated: {name} -->", "<!-- end -->"
        before, _, rest = text.partition(begin)
        _, found, after = rest.partition(end)
        if not found:
            raise Failure(f"{manual} lacks {begin} or its {end}")
        text = f"{before}{begin}\n\n{content}\n\n{end}{after}"
    manual.write_text(text, encoding="utf-8")


def chart(speeds: dict[str, tuple[float, float | None]]) -> str:
    """An SVG of each workload's speed under anywarp and ISPC, as multiples of PoCL's."""
    width, left, right, top, row_height, bar_height = 760, 110, 50, 64, 28, 11
    series = (("anywarp", "#0969da"), ("ISPC, rewritten for a CPU", "#afb8c1"))
    values = [1, *(value for pair in speeds.values() for value in pair if value)]
    lowest, highest = math.floor(math.log2(min(values))), math.floor(math.log2(max(values))) + 1
    bottom = top + row_height * len(speeds)

    def position(value: float) -> float:
        share = (math.log2(value) - lowest) / (highest - lowest)
        return round(left + share * (width - left - right), 1)

    def text(x: float, y: float, words: str, style: str = "") -> str:
        return f'<text x="{x:g}" y="{y:g}"{style}>{words}</text>'

    def box(x: float, y: float, length: float, height: float, colour: str) -> str:
        return f'<rect x="{x:g}" y="{y:g}" width="{length:g}" height="{height}" fill="{colour}"/>'

    height = bottom + 28
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"',
        f' viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="#1f2328">',
        box(0, 0, width, height, "#fff"),
        text(left, 22, "Speed as a multiple of PoCL's (log scale)", ' font-size="15"'),
    ]
    for index, (label, colour) in enumerate(series):
        x = left + 100 * index
        parts += [box(x, 36, bar_height, bar_height, colour), text(x + 16, 46, label)]
    for tick in (2.0**power for power in range(lowest, highest + 1)):
        parts += [
            box(position(tick), top - 4, 1, bottom - top + 4, "#555" if tick == 1 else "#e6e9ec"),
            text(position(tick), bottom + 16, f"{tick:g}x", ' text-anchor="middle"'),
        ]
    for row, (name, pair) in enumerate(speeds.items()):
        y = top + row * row_height
        parts.append(text(left - 8, y + bar_height + 4, name, ' text-anchor="end"'))
        for value, (_, colour) in zip(pair, series, strict=True):
            if value:
                start, end = sorted((position(1), position(value)))
                parts += [
                    box(start, y, round(end - start, 1), bar_height, colour),
                    text(end + 4, y + bar_height - 2, f"{value:.1f}x", ' font-size="10"'),
                ]
            y += bar_height
    return "\n".join([*parts, "</svg>\n"])
