"""Polynomials that jump ahead in linear generators: x^n modulo the generator's own polynomial.

A polynomial over GF(2) is an integer whose bit i is the coefficient of x^i.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Polynomial = TypeVar("Polynomial")
Triple = tuple[int, int, int]
WORD = 0xFFFFFFFF


def minimal_polynomial(bits: Iterable[int]) -> int:
    """By Berlekamp and Massey's method, which needs twice as many bits as the degree."""
    current = previous = 1
    degree = history = 0
    for index, bit in enumerate(bits):
        history = history << 1 | bit
        previous <<= 1
        if (current & history).bit_count() % 2:
            corrected = current ^ previous
            if 2 * degree <= index:
                previous, degree = current, index + 1 - degree
            current = corrected
    return int(f"{current:0{degree + 1}b}"[::-1], 2)


def binary_product(a: int, b: int, modulus: int) -> int:
    product = 0
    for bit in f"{a:b}":
        product <<= 1
        product = min(product, product ^ modulus) ^ (b if bit == "1" else 0)
    return product


def digit_table(
    multiply: Callable[[Polynomial, Polynomial], Polynomial],
    one: Polynomial,
    x: Polynomial,
    unit_log2: int,
    digit_bits: int,
) -> Iterator[Polynomial]:
    """For each digit of a 64-bit count of units, and each of its values, that power of x."""
    for _ in range(unit_log2):
        x = multiply(x, x)
    for _ in range(0, 64, digit_bits):
        power = one
        for _ in range(1 << digit_bits):
            yield power
            power = multiply(power, x)
        x = power


def words_of(polynomial: int, count: int) -> list[int]:
    return [polynomial >> 32 * i & WORD for i in range(count)]


def xorwow_table(unit_log2: int, digit_bits: int) -> list[list[int]]:
    words = [1, 0, 0, 0, 0]
    while len(words) < 2 * 160:
        mixed = words[-5] ^ words[-5] >> 2
        words.append((mixed ^ mixed << 1 ^ words[-1] ^ words[-1] << 4) & WORD)
    modulus = minimal_polynomial(word & 1 for word in words)
    assert modulus.bit_length() == 161
    table = digit_table(lambda a, b: binary_product(a, b, modulus), 1, 2, unit_log2, digit_bits)
    return [words_of(power, 5) for power in table]


def mrg_table(unit_log2: int, digit_bits: int) -> list[list[int]]:
    def part(prime: int, x_cubed: Triple) -> Iterator[Triple]:
        def multiply(a: Triple, b: Triple) -> Triple:
            low = middle = high = 0
            for factor in reversed(a):
                low, middle, high = (
                    (shifted + high * cubed + factor * term) % prime
                    for shifted, cubed, term in zip((0, low, middle), x_cubed, b, strict=True)
                )
            return low, middle, high

        return digit_table(multiply, (1, 0, 0), (0, 1, 0), unit_log2, digit_bits)

    first = part(2**32 - 209, (-810728, 1403580, 0))
    second = part(2**32 - 22853, (-1370589, 0, 527612))
    return [[*one, *other] for one, other in zip(first, second, strict=True)]
