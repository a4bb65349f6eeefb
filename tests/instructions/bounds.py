"""Checks the approximate instructions against the error bounds in the PTX manual."""

import math
from collections.abc import Callable

from kernels import Case
from operands import FRACTION_BITS, bits_of, column, from_float, to_float

INF, NAN = math.inf, math.nan


def is_approximate(case: Case) -> bool:
    return ".approx" in case.name or ".full" in case.name


def divide(a: float, b: float) -> float:
    return a / b if b != 0 else a * math.copysign(INF, b)


def root(x: float) -> float:
    return NAN if x < 0 else math.sqrt(x)


EXACT: dict[str, Callable[[float, float], float]] = {
    "div": divide,
    "rcp": lambda x, _: divide(1, x),
    "sqrt": lambda x, _: root(x),
    "rsqrt": lambda x, _: divide(1, root(x)),
    "sin": lambda x, _: math.sin(x) if math.isfinite(x) else NAN,
    "cos": lambda x, _: math.cos(x) if math.isfinite(x) else NAN,
    "lg2": lambda x, _: -INF if x == 0 else NAN if x < 0 else math.log2(x),
    "ex2": lambda x, _: INF if x > 1000 else math.exp2(x),
    "tanh": lambda x, _: math.tanh(x),
}


def least_normal(kind: str) -> float:
    return to_float(kind, 1 << FRACTION_BITS[kind])


def allowed_error(name: str, kind: str, flushes: bool, x: float, exact: float) -> float:
    size = abs(exact)
    ulp = math.ldexp(1, math.frexp(max(size, least_normal(kind)))[1] - 1 - FRACTION_BITS[kind])
    if kind == "f64":
        return size * 2**-19 if flushes else 2 * ulp
    if kind == "f16":
        return max(size * 2**-9.9, ulp) if name == "ex2" else 2**-10.987
    if name in ("sin", "cos"):
        return 2**-20.5 if abs(x) <= 2 * math.pi else 2**-14.7 if abs(x) <= 100 * math.pi else 2.01
    if name == "lg2":
        return 2**-22 * (1 if 0.5 < x < 2 else size)
    relative = {"sqrt": 2**-23, "rsqrt": 2**-22.9, "tanh": 2**-11}
    if name in relative:
        return size * relative[name]
    # The bounds in ulps are from the correctly rounded result.
    return ulp * (1.5 if name == "rcp" else 2.5)


def is_within(opcode: str, kind: str, x: float, y: float, result: float) -> bool:
    name, flushes = opcode.split(".")[0], ".ftz" in opcode
    if flushes:
        x, y = (math.copysign(0, v) if abs(v) < least_normal(kind) else v for v in (x, y))
    if opcode.startswith("div.approx"):
        if 2.0**126 < abs(y) < INF:
            return abs(result) == 0 if math.isfinite(x) else math.isnan(result)
        if 0 < abs(y) < 2.0**-126:
            return True  # the manual gives no bound
    exact = EXACT[name](x, y)
    if math.isnan(exact) or math.isnan(result):
        return math.isnan(exact) and math.isnan(result)
    if math.isinf(exact):
        return result == exact
    error = allowed_error(name, kind, flushes, x, exact)
    if math.isinf(result):
        largest = to_float(kind, from_float(kind, INF) - 1)
        return result * exact > 0 and abs(exact) + error >= largest
    if flushes and result == 0 and abs(exact) - error < least_normal(kind):
        return True
    return abs(result - exact) <= error


def first_miss(case: Case, data: bytes) -> str | None:
    """Describes the first result that is out of bounds."""
    kind = case.outputs[0].removesuffix("x2")
    width, step = bits_of(kind), bits_of(case.outputs[0]) // 8
    sources = zip(column(case.inputs[0], 0), column(case.inputs[-1], 1), strict=True)
    for row, (a, b) in enumerate(sources):
        d = int.from_bytes(data[row * step : (row + 1) * step], "little")
        if kind == "f64" and ".ftz" in case.name:
            a &= 0xFFFFFFFF << 32  # these read only the upper half
        for shift in range(0, 8 * step, width):
            x, y, result = (to_float(kind, (bits >> shift) % (1 << width)) for bits in (a, b, d))
            if not is_within(case.name, kind, x, y, result):
                return f"gives {result!r} for {[x, y][: len(case.inputs)]}"
    return None
