// The operations of level 1 that change vectors, and those that make rotations.
#include <algorithm>
#include <array>
#include <climits>
#include <vector>

#include "libraries/blas/level1.h"
#include "libraries/blas/operands.h"
#include "libraries/blas/routine.h"

namespace anywarp::blas {
namespace {

constinit Routine axpy_routine("saxpy daxpy caxpy zaxpy");
constinit Routine swap_routine("sswap dswap cswap zswap");
constinit Routine scal_routine("sscal dscal cscal zscal");
constinit Routine real_scal_routine("sscal dscal csscal zdscal");
constinit Routine rot_routine("srot drot crot zrot");
constinit Routine real_rot_routine("srot drot csrot zdrot");
constinit Routine rotm_routine("srotm drotm - -");
constinit Routine rotg_routine("srotg drotg crotg zrotg");
constinit Routine rotmg_routine("srotmg drotmg - -");

/// Two vectors of one length. The call changes y, and perhaps x.
struct VectorPair {
  Vector x;
  Vector y;
  Int stretch = stretch_for(x.step, y.step);

  template <class Body>
  void for_stretches(Work& work, bool changes_x, const Body& body) const {
    // Elements that all lie in one place must be changed in order.
    const bool is_serial = y.step == 0 || (changes_x && x.step == 0);
    for_blocks(work, 1, x.count, is_serial ? x.count : stretch, 1, [&](Int, Int first, Int end) {
      for (; first < end; first += stretch) {
        const Int last = std::min(first + stretch, end);
        body(x.slice(first, last), y.slice(first, last));
      }
    });
  }

  /// For the rotations, which change both.
  template <class Body>
  void rotate(Work& work, const Body& body) const {
    name(work, &Work::updates, x, "x");
    name(work, &Work::updates, y, "y");
    for_stretches(work, true, [&](const Vector& xs, const Vector& ys) {
      const Widened wide_x(xs);
      const Widened wide_y(ys);
      body(wide_x, wide_y);
      wide_x.store();
      wide_y.store();
    });
  }
};

/// A modified rotation is a flag and a matrix. Whether the flag leaves an entry to be stored.
bool is_stored(double flag, int entry) {
  const bool is_diagonal = entry == 1 || entry == 4;
  return entry == 0 || flag == -1 || (flag == 0 && !is_diagonal) || (flag == 1 && is_diagonal);
}
constexpr int kRotationEntries = 5;

/// The numbers that rotg and rotmg work on, which lie on the host if there is no work.
class FewNumbers {
 public:
  FewNumbers(Work* work, cudaDataType type) : work_(work), type_(type) {}

  /// Room for a copy of number `index` in the working type.
  Elements operator[](int index) { return {&storage_.at(index), type_}; }
  void load(int index, Elements from, const char* argument) {
    if (work_ != nullptr) name(*work_, &Work::reads, Vector{from, 1}, argument);
    (*this)[index].set(from.get());
  }
  void store(Elements from, Elements to, const char* argument) {
    if (work_ != nullptr) name(*work_, &Work::writes, Vector{to, 1}, argument);
    to.set(from.get());
  }

 private:
  Work* work_;
  cudaDataType type_;
  std::array<Number, 4 + kRotationEntries> storage_{};
};

/// At once if the pointer mode says host, and otherwise in the stream.
template <class Body>
void where_numbers_lie(const Handle& own, const Body& body) {
  if (own.pointer_mode == CUBLAS_POINTER_MODE_HOST) return body(nullptr);
  libraries::submit(own.stream, [body](Work& work) { body(&work); });
}

}  // namespace

Int stretch_for(Int incx, Int incy) {
  require_narrow(incx);
  require_narrow(incy);
  const Int step = std::max({std::abs(incx), std::abs(incy), Int{1}});
  return std::clamp<Int>(INT_MAX / 2 / step, 1, kCostOfPart);
}

void axpy(cublasHandle_t handle, Int n, Elements alpha, Elements x, Int incx, Elements y,
          Int incy) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  const VectorPair pair{{x, n, incx}, {y, n, incy}};
  libraries::submit(own.stream, [pair, factor = Factor(own, alpha)](Work& work) {
    const Number alpha = factor.get(work, "alpha");
    if (alpha == 0.0) return;
    name(work, &Work::reads, pair.x, "x");
    name(work, &Work::updates, pair.y, "y");
    pair.for_stretches(work, false, [&](const Vector& xs, const Vector& ys) {
      const Widened x(xs);
      const Widened y(ys);
      axpy_routine(x.data.type, {x.count, alpha, x.data, x.step, y.data, y.step});
      y.store();
    });
  });
}

void copy(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  libraries::submit(own.stream, [pair = VectorPair{{x, n, incx}, {y, n, incy}}](Work& work) {
    name(work, &Work::peeks, pair.x, "x");
    name(work, &Work::writes, pair.y, "y");
    pair.for_stretches(work, false, [](const Vector& x, const Vector& y) { convert(x, y); });
  });
}

void swap(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  libraries::submit(own.stream, [pair = VectorPair{{x, n, incx}, {y, n, incy}}](Work& work) {
    // Either may have no value yet, and writing each covers its read.
    name(work, &Work::writes, pair.x, "x");
    name(work, &Work::writes, pair.y, "y");
    pair.for_stretches(work, true, [](const Vector& x, const Vector& y) {
      if (working_type(x.data.type) == x.data.type) {
        return swap_routine(x.data.type, {x.count, x.data, x.step, y.data, y.step});
      }
      const Scratch kept(x.data.type, x.count);
      convert(x, kept.vector());
      convert(y, x);
      convert(kept.vector(), y);
    });
  });
}

void scal(cublasHandle_t handle, Int n, Elements alpha, Elements x, Int incx) {
  const Handle& own = handle_of(handle);
  if (n <= 0 || incx <= 0) return;
  Routine* routine = is_complex(alpha.type) ? &scal_routine : &real_scal_routine;
  const Vector whole{x, n, incx};
  const Int stretch = stretch_for(incx, 1);
  libraries::submit(own.stream, [=, factor = Factor(own, alpha)](Work& work) {
    const Number alpha = factor.get(work, "alpha");
    name(work, &Work::updates, whole, "x");
    for_blocks(work, 1, n, stretch, 1, [&](Int, Int first, Int end) {
      const Widened x(whole.slice(first, end));
      (*routine)(x.data.type, {x.count, alpha, x.data, x.step});
      x.store();
    });
  });
}

void rot(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy, Elements c,
         Elements s) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  const VectorPair pair{{x, n, incx}, {y, n, incy}};
  Routine* routine = is_complex(s.type) ? &rot_routine : &real_rot_routine;
  libraries::submit(
      own.stream, [pair, routine, c = Factor(own, c), s = Factor(own, s)](Work& work) {
        const Number cosine = c.get(work, "c");
        const Number sine = s.get(work, "s");
        pair.rotate(work, [&](const Vector& x, const Vector& y) {
          (*routine)(x.data.type, {x.count, x.data, x.step, y.data, y.step, cosine, sine});
        });
      });
}

void rotm(cublasHandle_t handle, Int n, Elements x, Int incx, Elements y, Int incy,
          Elements param) {
  const Handle& own = handle_of(handle);
  if (n <= 0) return;
  const VectorPair pair{{x, n, incx}, {y, n, incy}};
  std::vector<Factor> entries;
  for (int i = 0; i < kRotationEntries; ++i) entries.emplace_back(own, param + i);
  libraries::submit(own.stream, [pair, entries](Work& work) {
    const double flag = entries[0].get(work, "param").real();
    if (flag == -2) return;
    const Scratch rotation(working_type(pair.x.data.type), kRotationEntries);
    for (int i = 0; i < kRotationEntries; ++i) {
      rotation.data().set(is_stored(flag, i) ? entries[i].get(work, "param") : 0, i);
    }
    pair.rotate(work, [&](const Vector& x, const Vector& y) {
      rotm_routine(x.data.type, {x.count, x.data, x.step, y.data, y.step, rotation.data()});
    });
  });
}

void rotg(cublasHandle_t handle, Elements a, Elements b, Elements c, Elements s) {
  const Handle& own = handle_of(handle);
  for (const Elements& number : {a, b, c, s}) require(number.start != nullptr);
  where_numbers_lie(own, [=](Work* work) {
    const cudaDataType type = working_type(a.type);
    FewNumbers numbers(work, type);
    numbers.load(0, a, "a");
    numbers.load(1, b, "b");
    rotg_routine(type, {numbers[0], numbers[1], numbers[2], numbers[3]});
    numbers.store(numbers[0], a, "a");
    if (!is_complex(type)) numbers.store(numbers[1], b, "b");
    numbers.store(numbers[2], c, "c");
    numbers.store(numbers[3], s, "s");
  });
}

void rotmg(cublasHandle_t handle, Elements d1, Elements d2, Elements x1, Elements y1,
           Elements param) {
  const Handle& own = handle_of(handle);
  for (const Elements& number : {d1, d2, x1, y1, param}) require(number.start != nullptr);
  where_numbers_lie(own, [=](Work* work) {
    const cudaDataType type = working_type(d1.type);
    FewNumbers numbers(work, type);
    numbers.load(0, d1, "d1");
    numbers.load(1, d2, "d2");
    numbers.load(2, x1, "x1");
    numbers.load(3, y1, "y1");
    const Elements rotation = numbers[4];
    rotmg_routine(type, {numbers[0], numbers[1], numbers[2], numbers[3], rotation});
    numbers.store(numbers[0], d1, "d1");
    numbers.store(numbers[1], d2, "d2");
    numbers.store(numbers[2], x1, "x1");
    for (int i = 0; i < kRotationEntries; ++i) {
      if (is_stored(rotation.get().real(), i)) numbers.store(rotation + i, param + i, "param");
    }
  });
}

}  // namespace anywarp::blas
