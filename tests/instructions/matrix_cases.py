"""Cases for matrix instructions. Their numbers are so short that every sum is exact."""

import re
from collections.abc import Iterator

from kernels import Case
from table import Row

WIDTHS = {"b1": 1, "s4": 4, "u4": 4, "s8": 8, "u8": 8, "f16": 16, "bf16": 16, "f64": 64}
WIDTHS |= {"tf32": 32, "f32": 32, "s32": 32}
# The bits of a random word to keep, and those to set. A .tf32 ignores its last 13.
SHORT_NUMBERS = {
    "f16": (0x83008300, 0x3C003C00),
    "bf16": (0x80608060, 0x3F803F80),
    "tf32": (0x80601FFF, 0x3F800000),
    "f32": (0x807C0000, 0x41000000),
    "f64": (0x801FFFFFFFFFFFFF, 0x3FE0000000000000),
}


def registers(name: str, count: int) -> str:
    return "{" + ", ".join(f"{name}{i}" for i in range(count)) + "}"


def random_registers(name: str, kind: str, count: int) -> str:
    """Declares and fills them."""
    bits = max(32, WIDTHS[kind])
    seed = "%w3" if bits == 64 else "%t3"
    kept, fixed = SHORT_NUMBERS.get(kind, (-1, 0))
    text = f".reg .b{bits} {name}<{count}>;"
    for i in range(count):
        text += (
            f"mad.lo.u{bits} {seed}, {seed}, {seed}, {0x9E3779B1 * (i + ord(name[1])) % 2**31};"
            f"shr.u{bits} {name}{i}, {seed}, 13; xor.b{bits} {seed}, {seed}, {name}{i};"
            f"and.b{bits} {name}{i}, {seed}, {kept}; or.b{bits} {name}{i}, {name}{i}, {fixed};"
        )
    return text


def hashed(opcode: str, body: str, kind: str, count: int) -> Case:
    """A case whose output is a hash of the registers %r that `body` sets."""
    bits = max(32, WIDTHS[kind])
    start = f".reg .b{bits} %r<{count}>; cvt.u32.u64 %t3, %row; mad.lo.u32 %t3, %t3, 40503, %a0;"
    start += "mul.wide.u32 %w3, %t3, 0x9E3779B1;"
    end = f"mov.b{bits} %d0, 0;"
    for i in range(count):
        end += f"mad.lo.u{bits} %d0, %d0, 31, %r{i}; shr.u{bits} %r0, %d0, 15;"
        end += f"xor.b{bits} %d0, %d0, %r0;"
    return Case(opcode, start + body + end, ["u32"], [f"u{bits}"])


def sides(opcode: str, role: str) -> tuple[int, int]:
    """The rows and columns of matrix a, b, c or d."""
    m, n, k = map(int, re.findall(r"\.m(\d+)n(\d+)k(\d+)", opcode)[0])
    return {"a": (m, k), "b": (k, n)}.get(role, (m, n))


def register_count(opcode: str, role: str, kind: str) -> int:
    if opcode.startswith("wmma") and kind == "f16" and role in "ab":
        return 8
    rows, columns = sides(opcode, role)
    products = 4 if ".m8n8k4." in opcode and kind != "f64" else 1
    return products * rows * columns * WIDTHS[kind] // 32 // max(32, WIDTHS[kind])


def product_case(opcode: str, kinds: list[str]) -> Case:
    d, *sources = kinds if len(kinds) == 4 else [kinds[0], "f16", "f16", kinds[1]]
    body, operands = "", [registers("%r", register_count(opcode, "d", d))]
    for role, name, kind in zip("abc", ("%x", "%y", "%z"), sources, strict=True):
        body += random_registers(name, kind, register_count(opcode, role, kind))
        operands.append(registers(name, register_count(opcode, role, kind)))
    if "satfinite" in opcode:
        body += "or.b32 %z0, %z0, 0x7fffff00;"
    body += f"{opcode} {', '.join(operands)};"
    return hashed(opcode, body, d, register_count(opcode, "d", d))


def fill_memory(opcode: str) -> tuple[str, str]:
    """The state space, and code that fills the block's 4096 bytes there and points %w0 at them."""
    space = "global" if ".global" in opcode else "shared"
    generic = "" if f".{space}" in opcode else "cvta.shared.u64 %w0, %w0;"
    return space, (
        f"{random_registers('%m', 's32', 4)} bar.sync 0;"
        f"st.{space}.v4.b32 [%{space}], {registers('%m', 4)}; bar.sync 0;"
        f"mov.u32 %t0, %tid.x; mad.wide.s32 %w0, %t0, -16, %{space}; {generic}"
    )


def transfer_case(opcode: str, modifiers: list[str]) -> Case:
    role, kind = modifiers[1], modifiers[-1]
    length = sides(opcode, role)[0 if "col" in modifiers else 1]
    stride = (length * WIDTHS[kind] // 256 + 1) * 256 // WIDTHS[kind]
    count = register_count(opcode, role, kind)
    space, body = fill_memory(opcode)
    if role != "d":
        body += "shr.u32 %t0, %t0, 5; mad.wide.u32 %w0, %t0, 128, %w0;"
        body += f"{opcode} {registers('%r', count)}, [%w0], {stride}; bar.sync 0;"
        return hashed(opcode, body, kind, count)
    body += (
        f"{random_registers('%x', kind, count)} setp.lt.u32 %q0, %t0, 32;"
        f"@%q0 {opcode} [%w0], {registers('%x', count)}, {stride}; bar.sync 0;"
        f"ld.{space}.v4.b32 {registers('%r', 4)}, [%{space}];"
    )
    return hashed(opcode, body, "s32", 4)


def square_case(opcode: str) -> Case:
    if opcode.startswith("movmatrix"):
        return hashed(opcode, f"{opcode} %r0, %t3;", "s32", 1)
    count = int(re.findall(r"\.x(\d)", opcode)[0])
    body = fill_memory(opcode)[1] + "and.b32 %t0, %t3, 255; mad.wide.u32 %w0, %t0, 16, %w0;"
    return hashed(
        opcode, f"{body} {opcode} {registers('%r', count)}, [%w0]; bar.sync 0;", "s32", count
    )


def essence(row: Row, modifiers: list[str]) -> tuple[str, ...]:
    """Each case compiles a routine, so of those that agree in this only the first runs."""
    if row.name == "mma":
        ignored = {"satfinite", "rn"}
    elif "mma" in modifiers:
        ignored = {"satfinite", "rn", "row", "col"}
    else:
        ignored = {"global", "shared", "shared::cta"}
        modifiers = [str(WIDTHS.get(modifier, modifier)) for modifier in modifiers]
    return tuple(modifier for modifier in modifiers if modifier not in ignored)


def matrix_cases(row: Row) -> Iterator[Case]:
    multiplies = "mma" in (row.name, row.groups[0][0])

    def takes_turns(group: list[str]) -> bool:
        ignores_layout = multiplies and row.name == "wmma"
        return (group[0] == "" and "trans" not in group) or (ignores_layout and "row" in group)

    seen = set()
    for modifiers in row.spellings(takes_turns):
        if essence(row, modifiers) in seen:
            continue
        seen.add(essence(row, modifiers))
        opcode = ".".join([row.name, *modifiers])
        if multiplies:
            yield product_case(opcode, [kind for kind in modifiers if kind in WIDTHS])
        else:
            yield transfer_case(opcode, modifiers) if row.name == "wmma" else square_case(opcode)
