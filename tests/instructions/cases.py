"""Makes cases for each row of the table of instructions."""

import re
from collections.abc import Iterator

from asynchronous_cases import asynchronous_cases
from kernels import BEFORE_VOLTA, MODERN, Case
from matrix_cases import matrix_cases
from memory_cases import memory_cases
from operands import bits_of, is_type
from table import Row, Table
from written_cases import WRITTEN_CASES

# These need objects, so tests/runtime/textures.cu runs them.
TEXTURES = "Textures and surfaces"
# This form needs a target of sm_1x, so tests/clients/compilers.cpp runs it.
FIRST_MAD = "mad{.ftz}{.sat}.f32"


def operand_types(row: Row, modifiers: list[str]) -> list[list[str]]:
    """For each operand, its type, or the two types of `a|b`."""
    types = [modifier for modifier in modifiers if is_type(modifier)] or ["none"]
    wide = f"{types[0][0]}{2 * bits_of(types[0])}" if "W" in row.operands else ""
    meanings = {"T": types[0], "U": types[:2][-1], "W": wide}
    combines = not {"and", "or", "xor"}.isdisjoint(modifiers)
    return [
        [meanings.get(part, part) for part in operand.rstrip("?").split("|")]
        for operand in row.operands
        if combines or not operand.endswith("?")
    ]


def can_saturate(modifiers: list[str]) -> bool:
    """PTX refuses .sat where the result's range holds the source's."""
    result, source = modifiers[-2:]
    if "pack" in modifiers or "f" in result + source:
        return True
    if source[0] == "s" and result[0] == "u":
        return True
    return int(source[1:]) + (source[0] != result[0]) > int(result[1:])


def register_cases(row: Row) -> Iterator[Case]:
    compares = row.name in ("set", "setp")
    for modifiers in row.spellings(lambda group: compares and "xor" in group):
        if row.name == "cvt" and "sat" in modifiers and not can_saturate(modifiers):
            continue
        opcode = ".".join([row.name, *modifiers])
        outputs, *sources = operand_types(row, modifiers)
        inputs = [source[0] for source in sources]
        words = ["|".join(f"%d{i}" for i in range(len(outputs)))]
        words += [f"%a{i}" for i in range(len(inputs))]
        before = after = ""
        if row.name == "fns":
            # The base must be below 32, and the offset must have an absolute value.
            before = "and.b32 %t0, %a1, 31; max.s32 %t1, %a2, -0x7fffffff;"
            words[2:] = "%t0", "%t1"
        elif row.name == "lop3":
            words[4] = "0xb8"
        elif row.name in ("addc", "subc", "madc"):
            before = f"and.b32 %t0, %a{len(inputs)}, 1; add.cc.u32 %t0, %t0, -1;"
            inputs.append("u32")
        if "cc" in modifiers:
            after = "addc.u32 %d1, 0, 0;"
            outputs.append("u32")
        yield Case(opcode, f"{before} {opcode} {', '.join(words)}; {after}", inputs, outputs)


def video_cases(row: Row) -> Iterator[Case]:
    """The selectors of bytes and half-words take turns, as does the last type of a packed form."""
    plain = ("", "", "")
    selectors = {
        "2": [plain, (".h0", ".h01", ".h23"), plain, (".h1", ".h20", ".h31"), plain],
        "4": [plain, (".b20", ".b0123", ".b4567"), plain, (".b310", ".b7302", ".b1166"), plain],
    }.get(row.name[-1], [plain, ("", ".b1", ".h1"), plain, ("", ".h0", ".b3"), plain])
    is_packed = row.name[-1] in "24"
    last_type = row.groups[1 if row.name.startswith("vset") else 2]
    for turn, modifiers in enumerate(row.spellings(lambda group: is_packed and group is last_type)):
        opcode = ".".join([row.name, *modifiers])
        d, a, b = selectors[turn % len(selectors)]
        last = ", %a2" if is_packed or "add" in modifiers else ""
        body = f"{opcode} %d0{d}, %a0{a}, %a1{b}{last};"
        yield Case(f"{opcode}:d{d},a{a},b{b}", body, ["b32"] * 3, ["b32"])


def barrier_cases(row: Row) -> Iterator[Case]:
    for modifiers in row.spellings(lambda group: group[0] == ""):
        opcode = ".".join([row.name, *modifiers])
        if "red" in modifiers:
            body = f"{opcode} %d0, 1, %a0; {opcode} %d1, 2, 256, !%a0;"
            yield Case(opcode, body, ["pred"], [modifiers[-1]] * 2)
            continue
        # Each thread reads what another wrote before the barrier.
        wait = f"{opcode} -1;" if "warp" in modifiers else f"{opcode} 3;"
        if "arrive" in modifiers:
            wait = f"setp.lt.u32 %q0, %t0, 128; @%q0 {opcode} 4, 256; @!%q0 bar.sync 4, 256;"
        partner = "xor.b32 %t0, %t0, 5;" if "warp" in modifiers else "and.b32 %t0, %t0, 127;"
        if "arrive" in modifiers:
            partner += " @%q0 mov.u32 %t0, %tid.x; @!%q0 xor.b32 %t0, %t0, 77;"
        body = (
            f"mov.u32 %t0, %tid.x; st.shared.u32 [%shared], %a0; {wait} {partner} "
            "mov.u32 %t1, shared_slots; mad.lo.u32 %t1, %t0, 16, %t1; "
            "ld.shared.u32 %d0, [%t1]; bar.sync 0;"
        )
        yield Case(opcode, body, ["u32"], ["u32"])


def warp_cases(row: Row) -> Iterator[Case]:
    for modifiers in row.spellings(lambda _: False):
        opcode = ".".join([row.name, *modifiers])
        syncs = "sync" in modifiers
        target, members = (MODERN, ", -1") if syncs else (BEFORE_VOLTA, "")
        if row.name == "shfl":
            body = f"{opcode} %d0|%d1, %a0, %a1, %a2{members};"
            yield Case(opcode, body, ["b32"] * 3, ["b32", "pred"], target)
            continue
        outputs, (source,), *_ = operand_types(row, modifiers)
        results = "|".join(f"%d{i}" for i in range(len(outputs)))
        before, value = "", "%a0"
        if row.name == "match":
            # Few distinct values, and in some warps only one.
            value = "%t0" if source == "b32" else "%w0"
            before = f"and.{source} {value}, %a0, 0x100000003; @%a1 mov.{source} {value}, 1;"
        inputs = [source, "pred", "pred"]
        yield Case(
            opcode, f"{before} {opcode} {results}, {value}{members};", inputs, outputs, target
        )
        if syncs:
            body = (
                f"{before} vote.sync.ballot.b32 %t1, %a2, -1; @!%a2 not.b32 %t1, %t1; "
                f"{opcode} {results}, {value}, %t1;"
            )
            yield Case(f"{opcode}:split", body, inputs, outputs)


def cases_for(row: Row) -> Iterator[Case]:
    if row.family == "Memory":
        return memory_cases(row)
    if row.family == "Matrices":
        return matrix_cases(row)
    if row.name in ("cp", "mbarrier"):
        return asynchronous_cases(row)
    if row.family == TEXTURES or row.pattern == FIRST_MAD:
        return iter(())
    if row.family == "Video":
        return video_cases(row)
    if row.name in ("bar", "barrier"):
        return barrier_cases(row)
    if row.name in ("shfl", "vote", "match", "redux"):
        return warp_cases(row)
    if row.family in ("Control", "Moves and addresses", "Stack") or row.name == "activemask":
        return iter(())
    return register_cases(row)


def all_cases(table: Table) -> list[Case]:
    written = " ".join(case.body for case in WRITTEN_CASES)
    cases: dict[str, Case] = {}
    for row in table.rows:
        made = {case.name: case for case in cases_for(row)}
        runs_elsewhere = row.family == TEXTURES or row.pattern == FIRST_MAD
        # These two would end the kernel that holds the other cases.
        if not made and not runs_elsewhere and row.name not in ("trap", "brkpt"):
            assert re.search(rf"\b{row.name}\b", written), f"no case runs {row.pattern}"
        cases |= made
    return [*cases.values(), *WRITTEN_CASES]
