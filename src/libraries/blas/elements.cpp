#include "libraries/blas/elements.h"

#include <cstring>

namespace anywarp::blas {
namespace {

/// Calls `body` with the array as a pointer to its real and imaginary parts.
template <class Body>
auto with_parts(Elements data, const Body& body) {
  switch (real_type(data.type)) {
    case CUDA_R_32F:
      return body(data.as<float>());
    case CUDA_R_16F:
      return body(data.as<__half>());
    case CUDA_R_16BF:
      return body(data.as<__nv_bfloat16>());
    case CUDA_R_8I:
      return body(data.as<std::int8_t>());
    case CUDA_R_32I:
      return body(data.as<std::int32_t>());
    case CUDA_R_64I:
      return body(data.as<std::int64_t>());
    default:
      support::ensure(real_type(data.type) == CUDA_R_64F, "the call has refused other types");
      return body(data.as<double>());
  }
}

/// Each element has `kParts` parts.
template <int kParts, class From, class To>
void convert_parts(const From* source, Int from_step, To* target, Int to_step, Int count) {
  source += from_step < 0 ? (1 - count) * from_step * kParts : 0;
  target += to_step < 0 ? (1 - count) * to_step * kParts : 0;
  for (Int i = 0; i < count; ++i) {
    for (int part = 0; part < kParts; ++part) {
      target[(i * to_step * kParts) + part] =
          static_cast<To>(source[(i * from_step * kParts) + part]);
    }
  }
}

template <class From, class To>
void convert_as(const Vector& from, const Vector& to) {
  const auto loop =
      is_complex(from.data.type) ? convert_parts<2, From, To> : convert_parts<1, From, To>;
  loop(from.data.as<From>(), from.step, to.data.as<To>(), to.step, from.count);
}

void copy_bits(const Vector& from, const Vector& to) {
  if (from.step == to.step && (from.step == 1 || from.step == -1)) {
    std::memmove(to.data.start, from.data.start, from.count * element_bytes(from.data.type));
    return;
  }
  const Int bytes = element_bytes(real_type(from.data.type));
  if (bytes == 2) return convert_as<std::uint16_t, std::uint16_t>(from, to);
  if (bytes == 4) return convert_as<float, float>(from, to);
  support::ensure(bytes == 8, "only floating-point vectors are copied");
  convert_as<double, double>(from, to);
}

}  // namespace

cudaDataType real_type(cudaDataType type) {
  switch (type) {
    case CUDA_C_32F:
      return CUDA_R_32F;
    case CUDA_C_64F:
      return CUDA_R_64F;
    case CUDA_C_16F:
      return CUDA_R_16F;
    case CUDA_C_16BF:
      return CUDA_R_16BF;
    case CUDA_C_8I:
      return CUDA_R_8I;
    default:
      return type;
  }
}

cudaDataType working_type(cudaDataType type) {
  if (real_type(type) == CUDA_R_64F) return type;
  return is_complex(type) ? CUDA_C_32F : CUDA_R_32F;
}

Int element_bytes(cudaDataType type) {
  const Int part = with_parts({nullptr, type}, [](auto* parts) { return sizeof(*parts); });
  return is_complex(type) ? 2 * part : part;
}

Number Elements::get(Int index) const {
  return with_parts(*this + index, [&]<class T>(T* parts) {
    using Exact = std::conditional_t<std::is_class_v<T>, float, double>;
    return Number(static_cast<Exact>(parts[0]),
                  is_complex(type) ? static_cast<Exact>(parts[1]) : 0);
  });
}

void Elements::set(Number value, Int index) const {
  with_parts(*this + index, [&]<class T>(T* parts) {
    parts[0] = static_cast<T>(value.real());
    if (is_complex(type)) parts[1] = static_cast<T>(value.imag());
  });
}

void convert(const Vector& from, const Vector& to) {
  if (from.data.type == to.data.type) return copy_bits(from, to);
  const cudaDataType source = real_type(from.data.type);
  const cudaDataType target = real_type(to.data.type);
  if (source == CUDA_R_16F) return convert_as<__half, float>(from, to);
  if (source == CUDA_R_16BF) return convert_as<__nv_bfloat16, float>(from, to);
  if (source == CUDA_R_8I) return convert_as<std::int8_t, float>(from, to);
  if (target == CUDA_R_16F) return convert_as<float, __half>(from, to);
  support::ensure(target == CUDA_R_16BF, "one type is the other's working type");
  convert_as<float, __nv_bfloat16>(from, to);
}

Widened::Widened(const Vector& original) : Vector(original), original_(original) {
  if (working_type(data.type) == data.type) return;
  copy_ = std::make_unique<Scratch>(working_type(data.type), count);
  data = copy_->data();
  step = 1;
  convert(original_, *this);
}

void Widened::store() const {
  if (copy_) convert(*this, original_);
}

}  // namespace anywarp::blas
