"""Cases for what the table does not spell out: guards, constants, moves, branches and calls."""

from collections.abc import Iterator

from kernels import Case
from operands import bits_of


def case(name: str, inputs: str, outputs: str, body: str) -> Case:
    return Case(name, body, inputs.split(), outputs.split())


def constant_operands() -> Iterator[Case]:
    for opcode in ("shl.b16", "shl.b32", "shr.s32", "shr.u32", "shr.s64", "shl.b64"):
        for amount in (0, 5, 32, 64, 300):
            yield case(
                f"{opcode}:{amount}", opcode[-3:], opcode[-3:], f"{opcode} %d0, %a0, {amount};"
            )
    for opcode in ("div.s32", "rem.s32", "div.u32", "rem.u64", "div.s16"):
        for divisor in (1, -1, 7, -16):
            kind = opcode[-3:]
            yield case(f"{opcode}:{divisor}", kind, kind, f"{opcode} %d0, %a0, {divisor};")
    for selector in ("0x7531", "0x8880", "0x0123", "0xfb40"):
        yield case(f"prmt:{selector}", "b32 b32", "b32", f"prmt.b32 %d0, %a0, %a1, {selector};")
    for opcode in ("bfe.s32", "bfe.u32", "bfe.s64"):
        for first, length in ((0, 0), (4, 8), (28, 8), (31, 1)):
            body = f"{opcode} %d0, %a0, {first}, {length};"
            yield case(f"{opcode}:{first},{length}", opcode[-3:], opcode[-3:], body)
    for first in range(0, 256, 32):
        body = " ".join(f"lop3.b32 %d{i}, %a0, %a1, %a2, {first + i};" for i in range(32))
        yield Case(f"lop3:{first}", body, ["b32"] * 3, ["b32"] * 32)
    for mode, control in (("up", 0), ("up", 0x1800), ("down", 31), ("bfly", 31), ("idx", 0x101F)):
        body = f"shfl.sync.{mode}.b32 %d0, %a0, 3, {control}, 0xffffffff;"
        yield case(f"shfl.{mode}:{control}", "b32", "b32", body)


def moves() -> Iterator[Case]:
    for kind in ["pred", "f32", "f64", *(f"{x}{bits}" for x in "bsu" for bits in (16, 32, 64))]:
        yield case(f"mov.{kind}", kind, kind, f"mov.{kind} %d0, %a0;")
    for whole, part, count in (("b32", "b16", 2), ("b64", "b32", 2), ("b64", "b16", 4)):
        sources, results = (", ".join(f"%{x}{i}" for i in range(count)) for x in "ad")
        yield Case(
            f"pack.{whole}:{count}", f"mov.{whole} %d0, {{{sources}}};", [part] * count, [whole]
        )
        yield Case(
            f"unpack.{whole}:{count}", f"mov.{whole} {{{results}}}, %a0;", [whole], [part] * count
        )
    for opcode in ("cvt.s8.u16", "cvt.u8.s16", "cvt.s16.s8", "cvt.u16.s8", "cvt.s32.u16"):
        yield case(f"{opcode}:wide", "b64", "b64", f"{opcode} %d0, %a0;")
    for kind in ("s8", "u16", "s32", "u32"):
        body = (
            f"st.global.b64 [%global], %a0; ld.global.{kind} %d0, [%global+{bits_of(kind) // 8}];"
        )
        yield case(f"ld.{kind}:wide", "b64", "b64", body)


def spaces() -> Iterator[Case]:
    names = ("global", "shared", "local", "const")
    for space in names:
        tests = " ".join(f"isspacep.{other} %d{i}, %w0;" for i, other in enumerate(names))
        back = f"cvta.to.{space}.u64 %w1, %w0; setp.eq.u64 %d4, %w1, %{space};"
        yield case(
            f"cvta.{space}", "", "pred " * 5, f"cvta.{space}.u64 %w0, %{space}; {tests} {back}"
        )


def special_registers() -> Iterator[Case]:
    names = [f"{name}.{axis}" for name in ("tid", "ntid", "ctaid", "nctaid") for axis in "xyz"]
    names += [f"lanemask_{relation}" for relation in ("eq", "lt", "le", "gt", "ge")]
    for name in [*names, "laneid", "dynamic_smem_size"]:
        yield case(f"%{name}", "", "u32", f"mov.u32 %d0, %{name};")
    for low, high in (("smid", "nsmid"), ("warpid", "nwarpid")):
        body = f"mov.u32 %t0, %{low}; mov.u32 %t1, %{high}; setp.lt.u32 %d0, %t0, %t1;"
        yield case(f"%{low}", "", "pred", body)
    for name in ("clock64", "globaltimer"):
        body = f"mov.u64 %w0, %{name}; nanosleep.u32 10; mov.u64 %w1, %{name};"
        yield case(f"%{name}", "", "pred", f"{body} setp.le.u64 %d0, %w0, %w1;")


SINGLE_CASES = [
    case("guard", "u32 u32 pred", "u32", "mov.u32 %d0, %a0; @!%a2 add.u32 %d0, %d0, %a1;"),
    case(
        "guard:own",
        "u32 u32 pred",
        "pred pred",
        "mov.pred %d0, %a2; mov.pred %d1, 0; @%d0 setp.lt.and.u32 %d0|%d1, %a0, %a1, %d0;",
    ),
    case(
        "guard:store",
        "u32 u32 pred",
        "u32",
        "st.global.u32 [%global], %a0; @%a2 st.global.u32 [%global], %a1;"
        "mov.u32 %d0, 7; @!%a2 ld.global.u32 %d0, [%global];",
    ),
    case(
        "guard:carry",
        "u32 u32 pred",
        "u32",
        "add.cc.u32 %t0, %a0, %a0; @%a2 add.cc.u32 %t0, %a0, %a1; addc.u32 %d0, %t0, 0;",
    ),
    case(
        "borrow",
        "u32 u32 u32 u32",
        "u32 u32 u32",
        "sub.cc.u32 %d0, %a0, %a1; subc.cc.u32 %d1, %a2, %a3; subc.u32 %d2, 0, 0;",
    ),
    case("negated", "u32 u32 pred", "pred", "setp.gt.or.u32 %d0, %a0, %a1, !%a2;"),
    case("sink", "b64", "b32", "mov.b64 {_, %d0}, %a0;"),
    case(
        "literals",
        "f32",
        "f32 f32 f64 u32 u64",
        "add.rn.f32 %d0, %a0, 1.5e-1; mul.rn.f32 %d1, %a0, 0fC0490FDB; mov.f64 %d2, -.25 * 3.0;"
        "mov.u32 %d3, (017 + 0b101) * WARP_SZ >> 1; mov.u64 %d4, -7 / 2 + (1 < 2 ? 0x10U : 3);",
    ),
    case(
        "vector_register",
        "b32 b32",
        "b32 b32 b64",
        ".reg .v2 .b32 v, u; mov.v2.b32 v, {%a0, %a1}; mov.v2.b32 u, {v.y, v.x};"
        "st.global.v2.b32 [%global], u; ld.global.v2.b32 v, [%global];"
        "mov.b32 %d0, v.r; add.u32 %d1, v.y, 1; mov.b64 %d2, v;",
    ),
    case(
        "initialisers",
        "",
        "u16 u16 u16 u32",
        "ld.global.u16 %d0, [grid+4]; ld.u16 %d1, [grid+10]; ld.global.u64 %w0, pointers[0];"
        "ld.u16 %d2, [%w0+2]; ld.global.u64 %w0, [pointers+8]; ld.u32 %d3, [%w0+4];",
    ),
    case(
        "short_address",
        "u32",
        "u32",
        "cvt.u32.u64 %t0, %shared; sub.u32 %t0, %t0, 8192; st.shared.u32 [%t0+8196], %a0;"
        "add.u64 %w0, %shared, 8; ld.shared.u32 %d0, [%w0+-4];",
    ),
    case("special:sizes", "", "u64 u16", "cvt.u64.u32 %d0, %tid.x; mov.u16 %d1, %ctaid.x;"),
    case(
        "bytes",
        "b32",
        "b32 b16",
        ".reg .b8 b<4>; mov.b32 {b0, b1, b2, b3}, %a0; mov.b32 %d0, {b2, b0, b3, b1};"
        "mov.b16 %d1, {b3, b0};",
    ),
    case(
        "cvta.param",
        "u64",
        "u32 u32 pred pred",
        "and.b64 %w1, %a0, 12; mov.u64 %w0, given; add.u64 %w0, %w0, %w1; ld.param.u32 %d0, [%w0];"
        "cvta.param.u64 %w0, %w0; ld.u32 %d1, [%w0]; isspacep.param %d2, %w0;"
        "isspacep.global %d3, %w0;",
    ),
    case(
        "call:parameter_address",
        "u32 u32 u64",
        "u32",
        ".param .align 4 .b8 x[8]; .param .b64 o; .param .b32 y; and.b64 %w0, %a2, 4;"
        "st.param.b32 [x], %a0; st.param.b32 [x+4], %a1; st.param.b64 [o], %w0;"
        "call (y), pick, (x, o); ld.param.b32 %d0, [y];",
    ),
    case("activemask", "", "b32", "bar.warp.sync -1; activemask.b32 %d0;"),
    case(
        "bra",
        "u32",
        "u32",
        "and.b32 %t0, %a0, 7; mov.u32 %d0, 1; again: setp.eq.u32 %q0, %t0, 0; @%q0 bra done;"
        "{ .reg .b32 %t0; mov.u32 %t0, 3; bra.uni again; mov.u32 %t0, 9;"
        "again: mul.lo.u32 %d0, %d0, %t0; } sub.u32 %t0, %t0, 1; bra again; done:",
    ),
    case(
        "brx",
        "u32",
        "u32",
        "rem.u32 %t0, %a0, 3; mov.u32 %d0, 1; ways: .branchtargets two, none, one;"
        "brx.idx %t0, ways; two: add.u32 %d0, %d0, %a0; one: mul.lo.u32 %d0, %d0, 5; none:",
    ),
    case("call:registers", "u32", "u32", "call (%d0), add_registers, (%a0, 5);"),
    case(
        "call:arrays",
        "u32 u32",
        "u32 u32",
        ".param .align 4 .b8 x[8], y[8]; st.param.b32 [x], %a0; st.param::func.b32 [x+4], %a1;"
        "call.uni (y), swap, (x); ld.param.b32 %d0, [y]; ld.param::func.b32 %d1, [y+4];",
    ),
    case(
        "call:indirect",
        "u32 pred",
        "u32",
        "mov.u64 %w0, twice; @%a1 mov.u64 %w0, square; .param .b32 x, y; st.param.b32 [x], %a0;"
        "kind: .callprototype (.param .b32 _) _ (.param .b32 _);"
        "call (y), %w0, (x), kind; ld.param.b32 %d0, [y];",
    ),
    case(
        "alloca",
        "u32 u32",
        "u32 u32 u64",
        "stacksave.u64 %w0; and.b32 %t0, %a0, 63; mad.wide.u32 %w1, %t0, 1, 4;"
        "alloca.u64 %w1, %w1; alloca.u64 %w2, 4, 64; st.local.u32 [%w1], %a0;"
        "st.local.u32 [%w2], %a1; ld.local.u32 %d0, [%w1]; ld.local.u32 %d1, [%w2];"
        "stackrestore.u64 %w0; stacksave.u64 %w1; sub.u64 %d2, %w1, %w0;",
    ),
    # These two come last, as their threads leave before the result is stored over the zero.
    case("ret", "pred", "u32", "mov.u32 %d0, 1; @%a0 ret;"),
    case("exit", "pred pred", "u32", "mov.u32 %d0, 1; or.pred %q0, %a0, %a1; @%q0 exit;"),
]

WRITTEN_CASES = [*constant_operands(), *moves(), *spaces(), *special_registers(), *SINGLE_CASES]
