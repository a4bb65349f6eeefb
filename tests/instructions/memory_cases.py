"""Cases for loads, stores and atomics: fill a thread's 16 bytes, use them, and read them back."""

from collections.abc import Iterator

from kernels import Case
from operands import bits_of, is_type
from table import Row

SPACES = ("global", "shared", "local", "const", "param")
POLICY = "createpolicy.fractional.L2::evict_last.b64 %w3;"


def space_of(modifiers: list[str]) -> str:
    return next((m.split(":")[0] for m in modifiers if m.startswith(SPACES)), "")


def made_legal(modifiers: list[str]) -> list[str]:
    """Leaves out the hints that PTX allows only for global memory, and vectors of over 128 bits."""
    kind = modifiers[-1]
    if space_of(modifiers) not in ("", "global"):
        modifiers = [m for m in modifiers if not m.startswith(("L1::", "L2::"))]
    if space_of(modifiers) == "param":
        modifiers = [m for m in modifiers if m not in ("ca", "cg", "cs", "lu", "cv")]
    too_wide = {"v2": ["128"], "v4": ["64", "128"]}
    return [m for m in modifiers if kind[1:] not in too_wide.get(m, [])]


def slot(modifiers: list[str], turn: int) -> tuple[str, str, str]:
    """A state space, the code that prepares an address in it, and the address."""
    space = space_of(modifiers)
    if space:
        return space, "", "given" if space == "param" else f"%{space}"
    is_plain = all(is_type(m) or m in ("v2", "v4", "weak", "ld", "st") for m in modifiers)
    has_hints = any(m.startswith(("L1::", "L2::", "mmio", "ldu")) for m in modifiers)
    spaces = SPACES[: 3 if is_plain else 2]
    space = "global" if has_hints else spaces[turn % len(spaces)]
    return space, f"cvta.{space}.u64 %w2, %{space};", "%w2"


def access_case(words: list[str], turn: int) -> Case:
    opcode, kind = ".".join(words), words[-1]
    count = 4 if "v4" in words else 2 if "v2" in words else 1
    space, prepare, address = slot(words, turn)
    policy = ", %w3" if "L2::cache_hint" in words else ""
    prepare += POLICY if policy else ""
    # Narrow values go through wider registers, which shows how they are extended.
    register = "b32" if bits_of(kind) <= 32 else "b64"
    letter = "a" if words[0] == "st" else "d"
    first = 2 if words[0] == "st" else 0
    values = ", ".join(f"%{letter}{first + i}" for i in range(count))
    values = f"{{{values}}}" if count > 1 else values
    pack = unpack = ""
    if kind == "b128":
        values, count = "wide", 2
        prepare += ".reg .b128 wide;"
        pack, unpack = "mov.b128 wide, {%a2, %a3};", "mov.b128 {%d0, %d1}, wide;"
    fill = f"st.{space}.v2.b64 [%{space}], {{%a0, %a1}};"
    if words[0] == "st":
        body = f"{prepare} {fill} {pack} {opcode} [{address}], {values}{policy}; "
        body += f"ld.{space}.v2.b64 {{%d0, %d1}}, [%{space}];"
        return Case(opcode, body, ["b64", "b64"] + [register] * count, ["b64", "b64"])
    if space in ("const", "param"):
        fill = ""
    elif "nc" in words or words[0] == "ldu":
        # These need memory that no thread writes, and ldu one address for all.
        fill, address = "mov.u64 %w0, unchanging;", "%w0"
    body = f"{prepare} {fill} {opcode} {values}, [{address}]{policy}; {unpack}"
    return Case(opcode, body, ["b64", "b64"], [register] * count)


def atomic_case(words: list[str], turn: int) -> Case:
    opcode, kind = ".".join(words), words[-1]
    space, prepare, address = slot(words, turn)
    untyped = f"b{bits_of(kind)}"
    operands = f"[{address}], %a1" + (", %a2" if "cas" in words else "")
    if "L2::cache_hint" in words:
        prepare, operands = prepare + POLICY, operands + ", %w3"
    body = f"{prepare} st.{space}.{untyped} [%{space}], %a0; "
    if kind == "f32":
        # A GPU flushes subnormals in global memory, and the CPU device does not: skip tiny values.
        body += "abs.f32 %t0, %a0; abs.f32 %t1, %a1; min.f32 %t0, %t0, %t1; "
        body += "mov.b32 %d1, 0; " if words[0] == "atom" else ""
        body += "setp.geu.f32 %q0, %t0, 0f10000000; @%q0 "
    body += f"{opcode} {'%d1, ' if words[0] == 'atom' else ''}{operands}; "
    body += f"ld.{space}.{untyped} %d0, [%{space}];"
    return Case(opcode, body, [kind] * 3, [kind] * (2 if words[0] == "atom" else 1))


def hint_case(row: Row, words: list[str]) -> Case:
    """Fences and cache hints leave memory as it is."""
    opcode = ".".join(words)
    address = "[%local]" if "local" in words else "[%w1]"
    spellings = {"[a]": address, "u32": "128", "f32?": "0.5", "T": "%w3"}
    operands = ", ".join(spellings[operand] for operand in row.operands)
    # discard needs 128 bytes that nothing uses; the suite leaves them after the threads' slots.
    body = f"ld.param.u64 %w1, [scratch]; add.u64 %w1, %w1, 131072; {POLICY} "
    body += f"st.global.u32 [%global], %a0; {opcode} {operands}; ld.global.u32 %d0, [%global];"
    return Case(opcode, body, ["u32"], ["u32"])


def takes_turns(group: list[str]) -> bool:
    """Types and operations are crossed; orders, scopes, spaces and hints take turns."""
    return not is_type(group[0]) and group[0] not in ("and", "inc", "min")


def memory_cases(row: Row) -> Iterator[Case]:
    for turn, modifiers in enumerate(row.spellings(takes_turns)):
        if row.name in ("atom", "red"):
            yield atomic_case([row.name, *made_legal(modifiers)], turn)
        elif row.name not in ("ld", "ldu", "st"):
            yield hint_case(row, [row.name, *modifiers])
        # Only a call's parameters can be written; the cases for calls have those.
        elif "param::func" not in modifiers and (row.name, space_of(modifiers)) != ("st", "param"):
            yield access_case([row.name, *made_legal(modifiers)], turn)
    if "weak" in row.pattern:
        for kind in row.groups[-1]:
            for turn, vector in enumerate(([], ["v2"], ["v4"])):
                yield access_case([row.name, *made_legal([*vector, kind])], turn)
