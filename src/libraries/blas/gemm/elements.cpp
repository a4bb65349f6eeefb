#include "libraries/blas/gemm/elements.h"

#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

#include "libraries/blas/gemm/wide_loops.h"
#include "support/internal_error.h"

namespace anywarp::products {
namespace {

float from_bfloat(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

std::uint16_t to_bfloat(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  return std::isnan(value) ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
}

float from_half(std::uint16_t bits) { return std::bit_cast<_Float16>(bits); }
std::uint16_t to_half(float value) { return std::bit_cast<std::uint16_t>(_Float16(value)); }
float from_half_in_software(std::uint16_t bits) { return __half2float(__half_raw{bits}); }
std::uint16_t to_half_in_software(float value) { return __half_raw(__float2half(value)).x; }

float from_byte(std::int8_t value) { return value; }

template <class Integer, class Real>
Integer to_integer(Real value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  return static_cast<Integer>(std::rint(std::clamp<Real>(value, Limits::min(), Limits::max())));
}

template <class Fp8>
const std::array<float, 256> kValuesOf = [] {
  std::array<float, 256> values{};
  for (unsigned bits = 0; bits < values.size(); ++bits)
    values[bits] = static_cast<float>(std::bit_cast<Fp8>(static_cast<std::uint8_t>(bits)));
  return values;
}();

template <class Fp8>
float from_fp8(std::uint8_t bits) {
  return kValuesOf<Fp8>[bits];
}

template <class Fp8>
std::uint8_t to_fp8(float value) {
  return std::bit_cast<std::uint8_t>(Fp8(value));
}

using Conversion = void (*)(const void* from, void* to, std::int64_t count);

template <class From, class To, To (*kOne)(From)>
[[gnu::always_inline]] inline void convert_each(const void* from, void* to, std::int64_t count) {
  const From* __restrict source = static_cast<const From*>(from);
  To* __restrict target = static_cast<To*>(to);
  for (std::int64_t index = 0; index < count; ++index) target[index] = kOne(source[index]);
}

/// `kPlain` serves a CPU that lacks the instructions for `kWide`.
template <class From, class To, To (*kWide)(From), To (*kPlain)(From) = kWide>
Conversion conversion() {
  if (has_wide_loops()) return wide<convert_each<From, To, kWide>>;
  return convert_each<From, To, kPlain>;
}

/// Null if there is no loop for the type.
Conversion to_floats(cudaDataType from) {
  switch (from) {
    case CUDA_R_16F:
      return conversion<std::uint16_t, float, from_half, from_half_in_software>();
    case CUDA_R_16BF:
      return conversion<std::uint16_t, float, from_bfloat>();
    case CUDA_R_8I:
      return conversion<std::int8_t, float, from_byte>();
    case CUDA_R_8F_E4M3:
      return convert_each<std::uint8_t, float, from_fp8<__nv_fp8_e4m3>>;
    case CUDA_R_8F_E5M2:
      return convert_each<std::uint8_t, float, from_fp8<__nv_fp8_e5m2>>;
    default:
      return nullptr;
  }
}

Conversion from_floats(cudaDataType to) {
  switch (to) {
    case CUDA_R_16F:
      return conversion<float, std::uint16_t, to_half, to_half_in_software>();
    case CUDA_R_16BF:
      return conversion<float, std::uint16_t, to_bfloat>();
    case CUDA_R_8I:
      return conversion<float, std::int8_t, to_integer<std::int8_t>>();
    case CUDA_R_8F_E4M3:
      return convert_each<float, std::uint8_t, to_fp8<__nv_fp8_e4m3>>;
    case CUDA_R_8F_E5M2:
      return convert_each<float, std::uint8_t, to_fp8<__nv_fp8_e5m2>>;
    default:
      return nullptr;
  }
}

/// A panel's columns are too short for the CPU to learn by itself where the next one lies.
void prefetch(const std::byte* column, std::int64_t bytes) {
  constexpr std::int64_t kLineBytes = 64;
  for (std::int64_t offset = 0; offset < bytes; offset += kLineBytes)
    __builtin_prefetch(column + offset);
}

template <class T>
T load(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return value;
}

template <class T>
void store(void* element, T value) {
  std::memcpy(element, &value, sizeof value);
}

}  // namespace

Number read_number(const void* element, cudaDataType type) {
  switch (type) {
    case CUDA_R_32F:
      return load<float>(element);
    case CUDA_R_64F:
      return load<double>(element);
    case CUDA_R_32I:
      return load<std::int32_t>(element);
    case CUDA_C_32F:
      return load<std::complex<float>>(element);
    case CUDA_C_64F:
      return load<Number>(element);
    case CUDA_C_8I: {
      const auto parts = load<std::array<std::int8_t, 2>>(element);
      return {from_byte(parts[0]), from_byte(parts[1])};
    }
    default:
      break;
  }
  const Conversion widen = to_floats(type);
  support::ensure(widen != nullptr, "the type of a number that is read has been checked");
  float value = 0;
  widen(element, &value, 1);
  return value;
}

void write_number(void* element, cudaDataType type, Number value) {
  switch (type) {
    case CUDA_R_32F:
      return store(element, static_cast<float>(value.real()));
    case CUDA_R_64F:
      return store(element, value.real());
    case CUDA_R_32I:
      return store(element, to_integer<std::int32_t>(value.real()));
    case CUDA_R_64I:  // only an index has this type
      return store(element, static_cast<std::int64_t>(value.real()));
    case CUDA_C_32F:
      return store(element, std::complex<float>(value));
    case CUDA_C_64F:
      return store(element, value);
    default:
      break;
  }
  const Conversion narrow = from_floats(type);
  support::ensure(narrow != nullptr, "the type of a number that is written has been checked");
  const auto single = static_cast<float>(value.real());
  narrow(&single, element, 1);
}

void convert(const Block& from, const Block& to, std::int64_t rows, std::int64_t columns) {
  if (from.leading == rows && to.leading == rows) {
    rows *= columns;
    columns = 1;
  }
  const Conversion loop = to.type == CUDA_R_32F     ? to_floats(from.type)
                          : from.type == CUDA_R_32F ? from_floats(to.type)
                                                    : nullptr;
  const std::int64_t from_bytes = bytes_in(from.type), to_bytes = bytes_in(to.type);
  for (std::int64_t column = 0; column < columns; ++column) {
    const std::byte* source = from.start + column * from.leading * from_bytes;
    std::byte* target = to.start + column * to.leading * to_bytes;
    if (column + 1 < columns) prefetch(source + from.leading * from_bytes, rows * from_bytes);
    if (loop != nullptr) {
      loop(source, target, rows);
    } else if (from.type == to.type) {
      std::memmove(target, source, rows * to_bytes);
    } else if (from.type == CUDA_C_8I && to.type == CUDA_C_32F) {
      to_floats(CUDA_R_8I)(source, target, 2 * rows);
    } else {
      for (std::int64_t row = 0; row < rows; ++row, source += from_bytes, target += to_bytes)
        write_number(target, to.type, read_number(source, from.type));
    }
  }
}

}  // namespace anywarp::products
