"""Cases, and the PTX kernels that run many of them at once."""

import re
from dataclasses import dataclass

from operands import ROWS, bits_of

BLOCK_THREADS = 256
COLUMN_BYTES = 8 * ROWS
MODERN = ".version 8.4\n.target sm_80"
BEFORE_VOLTA = ".version 6.0\n.target sm_60"


@dataclass
class Case:
    """PTX that reads the registers %a0, %a1... and sets %d0, %d1..., with operands of these types.

    It may use %t0 to %t3 (.b32), %w0 to %w3 (.b64) and %q0, %q1 (.pred), and 16 bytes of its own at
    each of %global, %shared and %local. %const holds the address of 16 bytes of constants.
    """

    name: str
    body: str
    inputs: list[str]
    outputs: list[str]
    target: str = MODERN


PRELUDE = """
.address_size 64
.const .align 16 .u32 numbers[4] = {0x80818283, 0x7f7e7d7c, 0x3f800000, 0xc0490fdb};
.global .align 16 .u32 unchanging[4] = {0xfffe80f1, 0x12345678, 0x40000000, 0x9abcdef0};
.global .align 8 .u16 grid[2][3] = {{1, 2, 3 * 3}, {4, 5 + 1}};
.global .align 8 .u64 pointers[2] = {generic(grid) + 6, generic(numbers)};
.func (.reg .b32 sum) add_registers(.reg .b32 x, .reg .b32 y) { add.u32 sum, x, y; ret; }
.func (.param .align 4 .b8 swapped[8]) swap(.param .align 4 .b8 pair[8]) {
  .reg .b32 x, y;
  ld.param.b32 x, [pair]; ld.param.b32 y, [pair+4];
  st.param.b32 [swapped], y; st.param.b32 [swapped+4], x;
  ret;
}
.func (.param .b32 y) twice(.param .b32 x) {
  .reg .b32 r; ld.param.b32 r, [x]; add.u32 r, r, r; st.param.b32 [y], r; ret;
}
.func (.param .b32 y) square(.param .b32 x) {
  .reg .b32 r; ld.param.b32 r, [x]; mul.lo.u32 r, r, r; st.param.b32 [y], r; ret;
}
.func (.param .b32 y) pick(.param .align 4 .b8 pair[8], .param .b64 offset) {
  .reg .b32 r; .reg .b64 p, o;
  mov.u64 p, pair; ld.param.b64 o, [offset]; add.u64 p, p, o; ld.local.b32 r, [p];
  st.param.b32 [y], r;
  ret;
}
.visible .entry cases(.param .u64 inputs, .param .u64 outputs, .param .u64 scratch,
                      .param .align 16 .b8 given[16]) {
.shared .align 16 .b8 shared_slots[4096];
.local .align 16 .b8 local_slot[16];
.reg .b32 %t<4>, %flag;
.reg .b64 %w<4>, %row, %in<9>, %out<9>, %global, %shared, %local, %const;
.reg .pred %q<2>;
mov.u32 %t0, %ctaid.x; mov.u32 %t1, %ntid.x; mov.u32 %t2, %tid.x;
mad.lo.u32 %t0, %t0, %t1, %t2; cvt.u64.u32 %row, %t0;
ld.param.u64 %w0, [inputs]; ld.param.u64 %w1, [outputs]; ld.param.u64 %w2, [scratch];
mad.lo.u64 %in2, %row, 2, %w0; mad.lo.u64 %in4, %row, 4, %w0; mad.lo.u64 %in8, %row, 8, %w0;
mad.lo.u64 %out2, %row, 2, %w1; mad.lo.u64 %out4, %row, 4, %w1; mad.lo.u64 %out8, %row, 8, %w1;
mad.lo.u64 %global, %row, 16, %w2;
mov.u64 %w0, shared_slots; mad.wide.u32 %shared, %t2, 16, %w0;
mov.u64 %local, local_slot; mov.u64 %const, numbers;
"""


def columns_of(cases: list[Case]) -> list[tuple[str, int]]:
    """The type and position of each column of operands that the cases read."""
    return sorted({(kind, i) for case in cases for i, kind in enumerate(case.inputs)})


def declare(kind: str, name: str) -> str:
    return f".reg .{'pred' if kind == 'pred' else f'b{bits_of(kind)}'} {name};"


def load(kind: str, name: str, column: int) -> str:
    place = f"[%in{bits_of(kind) // 8}+{column * COLUMN_BYTES}]"
    if kind == "pred":
        return f"ld.global.b32 %flag, {place}; setp.ne.u32 {name}, %flag, 0;"
    return f"ld.global.b{bits_of(kind)} {name}, {place};"


def store(kind: str, name: str, column: int) -> str:
    place = f"[%out{bits_of(kind) // 8}+{column * COLUMN_BYTES}]"
    if kind == "pred":
        return f"selp.u32 %flag, 1, 0, {name}; st.global.b32 {place}, %flag;"
    return f"st.global.b{bits_of(kind)} {place}, {name};"


def with_inputs(case: Case) -> str:
    return re.sub(r"%a(\d)", lambda m: f"%{case.inputs[int(m[1])]}_{m[1]}", case.body)


def module_text(cases: list[Case]) -> str:
    """The kernel `cases`, which writes a column for each output of each case."""
    lines = [cases[0].target + PRELUDE]
    for column, (kind, position) in enumerate(columns_of(cases)):
        name = f"%{kind}_{position}"
        lines.append(f"{declare(kind, name)} {load(kind, name, column)}")
    column = 0
    for case in cases:
        outputs = [(kind, f"%d{i}") for i, kind in enumerate(case.outputs)]
        declarations = " ".join(declare(kind, name) for kind, name in outputs)
        stores = " ".join(store(kind, name, column + i) for i, (kind, name) in enumerate(outputs))
        lines.append(f"{{ {declarations} {with_inputs(case)} {stores} }} // {case.name}")
        column += len(outputs)
    return "\n".join([*lines, "ret;", "}", ""])
