"""The operands that every case runs over: all pairs of edge values, then seeded random ones."""

import math
import random
import re
import struct
from functools import cache

ROWS = 8192
FRACTION_BITS = {"f16": 10, "bf16": 7, "f32": 23, "tf32": 23, "f64": 52}


def is_type(name: str) -> bool:
    return re.fullmatch(r"pred|[bsu](8|16|32|64|128)|b?f16(x2)?|t?f32|f64", name) is not None


def bits_of(kind: str) -> int:
    """Of the register that holds it. A predicate is stored in 32."""
    if kind == "pred" or kind.endswith("x2"):
        return 32
    return max(16, int(kind.lstrip("bsuft")))


def to_float(kind: str, bits: int) -> float:
    if kind == "bf16":
        return to_float("f32", bits << 16)
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return float(struct.unpack(code, bits.to_bytes(bits_of(kind) // 8, "little"))[0])


def from_float(kind: str, value: float) -> int:
    if kind == "bf16":
        return from_float("f32", value) >> 16
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    try:
        return int.from_bytes(struct.pack(code, value), "little")
    except OverflowError:
        return from_float(kind, math.copysign(math.inf, value))


class Dice:
    """Uses only getrandbits, whose sequence no Python release has changed."""

    def __init__(self, seed: str) -> None:
        self.bits = random.Random(seed).getrandbits

    def between(self, low: int, high: int) -> int:
        return low + self.bits(32) % (high - low + 1)

    def sparse(self, width: int) -> int:
        """A few bits, or runs of them: what lies on and next to ties."""
        powers = [1 << self.between(0, width) for _ in range(self.between(1, 3))]
        return sum(power if self.bits(1) else -power for power in powers) % (1 << width)


def integer_edges(width: int) -> list[int]:
    edges = [0, 1, 2, 3, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 65, -1, -2, -32, -128, -129]
    for power in (7, 8, 15, 16, 23, 24, 31, 32, 53, 63):
        edges += [2**power - 1, 2**power]
    edges += [-(2**15), -(2**15) - 1, -(2**31), -(2**31) - 1, 65519, 65520]
    return list(dict.fromkeys(edge % (1 << width) for edge in edges))


def float_edges(kind: str) -> list[int]:
    normal = 1 << FRACTION_BITS[kind]
    one, infinity = from_float(kind, 1), from_float(kind, math.inf)
    sizes = [0, 1, normal - 1, normal, normal + 1, one - 1, one, one + 1, infinity - 1, infinity]
    sizes += [infinity + 1, infinity + normal // 2, infinity + normal - 1]
    values = (0.5, 1.5, 2.5, 127.5, 255.5, 32768, 65520, 2**31, 2**32, 2**63, 2**64)
    sizes += [from_float(kind, float(value)) for value in values]
    sign = 1 << (bits_of(kind) - 1)
    return list(dict.fromkeys(sizes + [size | sign for size in sizes]))


def random_integer(dice: Dice, width: int) -> int:
    style = dice.bits(2)
    if style == 0:
        return dice.sparse(width)
    if style == 1:
        return (dice.bits(dice.between(1, width)) * (1 if dice.bits(2) else -1)) % (1 << width)
    return dice.between(0, 70) if style == 2 and dice.bits(1) else dice.bits(width)


def random_float(dice: Dice, kind: str) -> int:
    digits = FRACTION_BITS[kind]
    top = from_float(kind, math.inf) >> digits
    bias = top // 2
    ranges = [
        (0, top),
        (0, 3),
        (top - 3, top - 1),
        (bias - 2, bias + 2),
        (bias - 8, bias + 8),
        (bias, bias + 65),
        (bias // 2 - 30, bias // 2 + 2),  # products that underflow
        (bias - 27, bias + 17),  # the range of .f16
        (bias - 152, bias - 124) if kind == "f64" else (0, digits + 2),
        (bias - 127, bias - 127) if kind == "f64" else (top - 2, top - 2),  # next to flushing
        (bias + 126, bias + 128) if kind == "f64" else (bias - 1, bias),
    ]
    exponent = min(max(dice.between(*ranges[dice.between(0, len(ranges) - 1)]), 0), top)
    fraction = dice.bits(digits) if dice.bits(1) else dice.sparse(digits)
    return dice.bits(1) << (bits_of(kind) - 1) | exponent << digits | fraction


def related_float(dice: Dice, kind: str, position: int, row: int) -> int:
    """One that nearly cancels the first operand, or the product of the first two."""
    value = to_float(kind, column(kind, 0)[row])
    if position == 2:
        value *= to_float(kind, column(kind, 1)[row])
    if math.isnan(value):
        return 0
    return (from_float(kind, -value) + dice.between(-2, 2)) % (1 << bits_of(kind))


@cache
def column(kind: str, position: int) -> list[int]:
    """The values of the operand of this type at this position, one for each thread."""
    dice = Dice(f"{kind} {position}")
    if kind == "pred":
        # Some warps agree, for the votes.
        return [row // 32 % 2 if row % 256 < 64 else dice.bits(1) for row in range(ROWS)]
    if kind.endswith("x2"):
        low = column(kind[:-2], position)
        return [high << 16 | value for high, value in zip(low[::-1], low, strict=True)]
    is_float, width = kind in FRACTION_BITS, bits_of(kind)
    edges = float_edges(kind) if is_float else integer_edges(width)
    stride = 48
    assert len(edges) <= stride
    values = []
    for row in range(ROWS):
        if row < stride * stride:
            index = (row % stride, row // stride, dice.bits(16))[min(position, 2)]
            values.append(edges[index % len(edges)])
        elif dice.bits(4) == 0:
            values.append(edges[dice.bits(16) % len(edges)])
        elif not is_float:
            values.append(random_integer(dice, width))
        elif position in (1, 2) and dice.bits(2) == 0:
            values.append(related_float(dice, kind, position, row))
        else:
            values.append(random_float(dice, kind))
    return values


@cache
def repeated(value: int, width: int, count: int) -> int:
    return int.from_bytes(value.to_bytes(width // 8, "little") * count, "little")


def without_nan_payloads(kind: str, data: bytes) -> bytes:
    """Sets every bit of each NaN, working on all the values as one long integer."""
    kind = kind.removesuffix("x2").replace("tf32", "f32")
    if kind not in FRACTION_BITS:
        return data
    width = bits_of(kind)
    count = len(data) * 8 // width
    sign = 1 << (width - 1)
    values = int.from_bytes(data, "little")
    # Adding this carries into the sign bit only above infinity.
    headroom = repeated(sign - 1 - from_float(kind, math.inf), width, count)
    flags = ((values & repeated(sign - 1, width, count)) + headroom) & repeated(sign, width, count)
    return (values | (flags << 1) - (flags >> (width - 1))).to_bytes(len(data), "little")
