#include "libraries/blas/elements.h"

#include <cstring>

namespace anywarp::blas {
namespace {

template <std::size_t kBytes>
void copy_stepping(const std::byte* from, Int from_step, std::byte* to, Int to_step, Int count) {
  for (Int i = 0; i < count; ++i) {
    std::memmove(to + (i * to_step * Int{kBytes}), from + (i * from_step * Int{kBytes}), kBytes);
  }
}

}  // namespace

void convert(const Vector& from, const Vector& to) {
  const Elements source = from.slice(0, 1).data;
  const Elements target = to.slice(0, 1).data;
  const Int bytes = bytes_in(source.type);
  if (source.type != target.type || bytes < 4 || (from.step == 1 && to.step == 1)) {
    return products::convert({source.start, source.type, from.step},
                             {target.start, target.type, to.step}, 1, from.count);
  }
  const auto loop = bytes == 4   ? copy_stepping<4>
                    : bytes == 8 ? copy_stepping<8>
                                 : copy_stepping<16>;
  loop(source.start, from.step, target.start, to.step, from.count);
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
