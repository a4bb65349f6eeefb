"""Cases for cp.async and mbarrier, in which each thread has its own memory and barrier."""

from collections.abc import Iterator

from kernels import Case
from table import Row

# With 3 arrivals expected: one, the case's own, and then some that show where that left it.
BARRIER = """
cvta.shared.u64 %w3, %shared; mbarrier.init.b64 [%w3], 3; mbarrier.arrive.b64 %w0, [%w3];
mov.u32 %d0, 0; {} cp.async.wait_all; nanosleep.u32 2000;
"""
STEP = """
mbarrier.arrive.b64 %w1, [%w3]; mbarrier.test_wait.parity.b64 %q0, [%w3], 0;
selp.u32 %t0, 1, 0, %q0; mad.lo.u32 %d0, %d0, 2, %t0;
"""


def copy_cases(opcode: str) -> Iterator[Case]:
    policy = ", %w0" if "cache_hint" in opcode else ""
    for size in (4, 8, 16) if ".ca" in opcode else (16,):
        for source in ("", ", %t0", ", %a2"):
            body = (
                "createpolicy.fractional.L2::evict_last.b64 %w0, 1.0;"
                "st.global.v2.b64 [%global], {%a0, %a0}; st.shared.v2.b64 [%shared], {-1, -1};"
                f"rem.u32 %t0, %a1, {size + 1};"
                f"{opcode} [%shared], [%global], {size}{source}{policy};"
                "cp.async.commit_group; cp.async.wait_group 0;"
                "ld.shared.v2.b64 {%d0, %d1}, [%shared];"
            )
            name = f"{opcode}:{size}{source.replace(' ', '')}"
            yield Case(name, body, ["b64", "u32", "pred"], ["b64", "b64"])


def barrier_case(opcode: str) -> Case:
    place = "[%shared]" if "shared" in opcode else "[%w3]"
    if "test_wait" in opcode:
        phase = "%t1" if "parity" in opcode else "%w0"
        own = "@%a0 mbarrier.arrive.b64 _, [%w3];" * 2
        own += f"and.b32 %t1, %a1, 1; {opcode} %q0, {place}, {phase}; selp.u32 %d0, 1, 0, %q0;"
    elif "noComplete" in opcode:
        own = f"{opcode} %w1, {place}, 1; mbarrier.pending_count.b64 %d0, %w1;"
    elif opcode.startswith("cp"):
        own = f"{opcode} {place};"
    elif "arrive" in opcode:
        own = f"@%a0 {opcode} %w1, {place};"
    elif "init" in opcode:
        own = f"mbarrier.inval.b64 [%w3]; {opcode} {place}, 2;"
    else:
        own = f"{opcode} {place}; mbarrier.init.b64 [%w3], 1;"
    body = BARRIER.format(own) + STEP * 5 + "mbarrier.inval.b64 [%w3];"
    return Case(opcode, body, ["pred", "u32"], ["u32"])


def asynchronous_cases(row: Row) -> Iterator[Case]:
    for turn, modifiers in enumerate(row.spellings(lambda group: len(group) > 1)):
        opcode = ".".join([row.name, *modifiers])
        if "global" in modifiers:
            yield from list(copy_cases(opcode))[turn % 2 :: 2]
        elif "b64" in modifiers and "pending_count" not in modifiers:
            # The order and the scope come together.
            if ("cta" in modifiers) == ("release" in modifiers or "acquire" in modifiers):
                yield barrier_case(opcode)
        else:
            # Other cases have these.
            yield barrier_case("mbarrier.arrive.noComplete.b64")
