// The operations of level 1 that give one number. Each stretch of the vector gives its own, and
// those are put together in order.
#include <cmath>
#include <numeric>
#include <vector>

#include "libraries/blas/level1.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine dot_routine("sdot ddot cdotu zdotu");
constinit Routine dotc_routine("sdot ddot cdotc zdotc");
constinit Routine nrm2_routine("snrm2 dnrm2 scnrm2 dznrm2");
constinit Routine asum_routine("sasum dasum scasum dzasum");

/// A result on the host is waited for, unless it is the 0 of an empty vector.
void give_result(const Handle& own, Elements result, bool is_empty,
                 const std::function<Number(Work&)>& compute) {
  require(result.start != nullptr);
  if (own.pointer_mode == CUBLAS_POINTER_MODE_HOST) {
    Number value;
    if (!is_empty)
      libraries::submit_and_wait(own.stream, [&](Work& work) { value = compute(work); });
    return result.set(value);
  }
  libraries::submit(own.stream, [=](Work& work) {
    const Number value = is_empty ? 0 : compute(work);
    name(work, &Work::writes, Vector{result, 1}, "result");
    result.set(value);
  });
}

template <class Part, class Join>
Number reduce_stretches(Work& work, Int n, Int stretch, const Part& part, const Join& join) {
  if (n <= stretch) return part(0, n);
  std::vector<Number> parts((n + stretch - 1) / stretch);
  for_blocks(work, 1, n, stretch, 1,
             [&](Int, Int first, Int end) { parts[first / stretch] = part(first, end); });
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0], join);
}

void sum_products(Routine& routine, cublasHandle_t handle, const Vector& x, const Vector& y,
                  Elements result) {
  const Handle& own = handle_of(handle);
  const Int stretch = stretch_for(x.step, y.step);
  give_result(own, result, x.count <= 0, [=, &routine](Work& work) {
    name(work, &Work::reads, x, "x");
    name(work, &Work::reads, y, "y");
    const auto part = [&](Int first, Int end) {
      const Widened xs(x.slice(first, end));
      const Widened ys(y.slice(first, end));
      return routine.value(xs.data.type, xs.data.type,
                           {xs.count, xs.data, xs.step, ys.data, ys.step});
    };
    return reduce_stretches(work, x.count, stretch, part, std::plus());
  });
}

void measure(Routine& routine, Number (*join)(Number, Number), cublasHandle_t handle,
             const Vector& x, Elements result) {
  const Handle& own = handle_of(handle);
  const Int stretch = stretch_for(x.step, 1);
  give_result(own, result, x.count <= 0 || x.step <= 0, [=, &routine](Work& work) {
    name(work, &Work::reads, x, "x");
    const auto part = [&](Int first, Int end) {
      const Widened xs(x.slice(first, end));
      return routine.value(xs.data.type, real_type(xs.data.type), {xs.count, xs.data, xs.step});
    };
    return reduce_stretches(work, x.count, stretch, part, join);
  });
}

template <class T>
auto size_in_parts(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::abs(value);
  } else {
    return std::abs(value.real()) + std::abs(value.imag());
  }
}

/// Gives an index from 1, and the first of a tie. A NaN never wins, which OpenBLAS does not
/// promise.
void find_extreme(bool is_largest, cublasHandle_t handle, const Vector& x, Elements result) {
  const Handle& own = handle_of(handle);
  const Int stretch = stretch_for(x.step, 1);
  give_result(own, result, x.count <= 0 || x.step <= 0, [=](Work& work) {
    name(work, &Work::reads, x, "x");
    // A stretch gives its best index as the real part, and that element's rank as the imaginary.
    const auto part = [&](Int first, Int end) {
      const Widened xs(x.slice(first, end));
      Int best = 0;
      double best_rank = -HUGE_VAL;
      with_type(xs.data.type, [&]<class T>(T) {
        for (Int i = 0; i < xs.count; ++i) {
          const double size = size_in_parts(xs.data.as<T>()[i * xs.step]);
          const double rank = is_largest ? size : -size;
          if (rank > best_rank) [[unlikely]] {
            best = i;
            best_rank = rank;
          }
        }
      });
      return Number(static_cast<double>(first + best + 1), best_rank);
    };
    return reduce_stretches(work, x.count, stretch, part,
                            [](Number a, Number b) { return b.imag() > a.imag() ? b : a; });
  });
}

}  // namespace

void dot(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy,
         Elements result) {
  sum_products(dot_routine, handle, {x, n, incx}, {y, n, incy}, result);
}

void dotc(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy,
          Elements result) {
  sum_products(dotc_routine, handle, {x, n, incx}, {y, n, incy}, result);
}

void nrm2(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result) {
  const auto join = [](Number a, Number b) { return Number(std::hypot(a.real(), b.real())); };
  measure(nrm2_routine, join, handle, {x, n, incx}, result);
}

void asum(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result) {
  measure(asum_routine, [](Number a, Number b) { return a + b; }, handle, {x, n, incx}, result);
}

void iamax(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result) {
  find_extreme(true, handle, {x, n, incx}, result);
}

void iamin(cublasHandle_t handle, Int n, Elements x, Int incx, Elements result) {
  find_extreme(false, handle, {x, n, incx}, result);
}

}  // namespace anywarp::blas
