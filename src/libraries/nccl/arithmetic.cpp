#include "libraries/nccl/arithmetic.h"

#include <cstring>
#include <type_traits>

#include "support/internal_error.h"

namespace anywarp::nccl {
namespace {

/// Calls `body` with a value of the type.
template <class Body>
auto with_type(ncclDataType_t type, Body body) {
  // clang-format off
  switch (type) {
    case ncclInt8: return body(std::int8_t{});
    case ncclUint8: return body(std::uint8_t{});
    case ncclInt32: return body(std::int32_t{});
    case ncclUint32: return body(std::uint32_t{});
    case ncclInt64: return body(std::int64_t{});
    case ncclUint64: return body(std::uint64_t{});
    case ncclFloat16: return body(__half{});
    case ncclFloat32: return body(float{});
    case ncclFloat64: return body(double{});
    case ncclBfloat16: return body(__nv_bfloat16{});
    case ncclFloat8e4m3: return body(__nv_fp8_e4m3{});
    case ncclFloat8e5m2: return body(__nv_fp8_e5m2{});
    default: throw support::InternalError("a type was not checked when its call was made");
  }
  // clang-format on
}

/// The type that holds every value of a T, and has operators.
template <class T>
using Number = std::conditional_t<std::is_arithmetic_v<T>, T, float>;

/// For sums and products, in which a signed integer must not overflow.
template <class N>
auto wrapping(N number) {
  if constexpr (std::is_integral_v<N>) {
    return static_cast<std::make_unsigned_t<N>>(number);
  } else {
    return number;
  }
}

// The program's buffers need not be aligned.
template <class T>
Number<T> load(const void* place) {
  T element;
  std::memcpy(static_cast<void*>(&element), place, sizeof(T));
  return static_cast<Number<T>>(element);
}

template <class T, class N>
void store(void* place, N number) {
  const T element(number);
  std::memcpy(place, &element, sizeof(T));
}

template <class T, class Step>
void fold(std::byte* total, const std::byte* part, std::size_t bytes, Step step) {
  for (std::size_t at = 0; at < bytes; at += sizeof(T))
    store<T>(total + at, step(load<T>(total + at), load<T>(part + at)));
}

template <class N>
bool is_nan(N number) {
  return std::is_floating_point_v<N> && __builtin_isnan(static_cast<double>(number));
}

}  // namespace

std::size_t element_bytes(ncclDataType_t type) {
  return with_type(type, [](auto element) { return sizeof(element); });
}

void combine(ncclDataType_t type, int reduction, std::byte* total, const std::byte* part,
             std::size_t bytes) {
  with_type(type, [&]<class T>(T) {
    using N = Number<T>;
    switch (reduction) {
      case ncclProd:
        return fold<T>(total, part, bytes, [](N a, N b) { return wrapping(a) * wrapping(b); });
      case ncclMax:
        return fold<T>(total, part, bytes, [](N a, N b) { return b > a || is_nan(a) ? b : a; });
      case ncclMin:
        return fold<T>(total, part, bytes, [](N a, N b) { return b < a || is_nan(a) ? b : a; });
      default:
        return fold<T>(total, part, bytes, [](N a, N b) { return wrapping(a) + wrapping(b); });
    }
  });
}

void multiply(ncclDataType_t type, std::byte* to, const std::byte* from, std::size_t bytes,
              std::uint64_t factor) {
  with_type(type, [&]<class T>(T) {
    const auto by = wrapping(load<T>(&factor));
    for (std::size_t at = 0; at < bytes; at += sizeof(T))
      store<T>(to + at, wrapping(load<T>(from + at)) * by);
  });
}

void divide(ncclDataType_t type, std::byte* elements, std::size_t bytes, int divisor) {
  with_type(type, [&]<class T>(T) {
    for (std::size_t at = 0; at < bytes; at += sizeof(T))
      store<T>(elements + at, load<T>(elements + at) / divisor);
  });
}

std::uint64_t reciprocal(ncclDataType_t type, int number) {
  std::uint64_t factor = 0;
  with_type(type, [&]<class T>(T) { store<T>(&factor, static_cast<Number<T>>(1.0 / number)); });
  return factor;
}

}  // namespace anywarp::nccl
