// The arguments of a call: checking them, and telling the device which memory they cover.
#pragma once

#include <algorithm>
#include <functional>

#include "libraries/blas/elements.h"
#include "libraries/blas/handle.h"

namespace anywarp::blas {

using libraries::Work;
/// Work::reads or one of its kin.
using Use = void (Work::*)(const libraries::Range&, const char*);

/// Refuses a value that OpenBLAS's 32 bits cannot hold.
void require_narrow(Int value);
/// Refuses one that is negative, or not narrow.
void require_size(Int size);
void require_valid(cublasOperation_t operation);
void require_valid(cublasSideMode_t side);
void require_valid(cublasFillMode_t part);

/// For the functions that take a leading dimension of 0 if the matrix is empty, as most do not.
inline Int lenient_leading(bool is_empty, Int leading, Int rows) {
  return is_empty ? std::max({leading, rows, Int{1}}) : leading;
}

/// Refuses a step of 0, as nearly all of level 2 does.
Vector stepped_vector(Elements data, Int count, Int step);
void name(Work& work, Use use, const Vector& vector, const char* argument);

/// The part of a matrix that a call uses, and where its elements lie. The functions that make one
/// refuse invalid arguments.
struct Region {
  enum class Storage : std::uint8_t { kFull, kBand, kPacked };

  static Region general(Elements data, Int rows, Int columns, Int leading);
  /// A matrix that has these sizes after the operation.
  static Region before(cublasOperation_t operation, Elements data, Int rows, Int columns,
                       Int leading);
  static Region triangle(Elements data, cublasFillMode_t part, Int n, Int leading);
  static Region packed(Elements data, cublasFillMode_t part, Int n);
  static Region band(Elements data, Int rows, Int columns, Int below, Int above, Int leading);
  static Region triangular_band(Elements data, cublasFillMode_t part, Int n, Int k, Int leading);

  /// A triangle's diagonal is not used if it is taken to be 1.
  [[nodiscard]] Region with(cublasDiagType_t diagonal) const;
  /// The same shape in other memory.
  [[nodiscard]] Region at(Elements other) const;
  /// Of a general matrix.
  [[nodiscard]] Region block(Int row, Int column, Int height, Int width) const;
  /// The elements of column `j` that are used.
  [[nodiscard]] Vector column(Int j) const;
  [[nodiscard]] bool is_empty() const { return rows == 0 || columns == 0; }

  Elements data;
  Int rows = 0;
  Int columns = 0;
  Int leading = 0;
  Int below = 0;  ///< the number of diagonals below the main one; -1 leaves that out too
  Int above = 0;
  Storage storage = Storage::kFull;
};

void name(Work& work, Use use, const Region& region, const char* argument);
/// A factor of 0 gives zeros whatever was there, as for beta.
void scale(const Vector& vector, Number factor);
void scale(const Region& region, Number factor);
/// The two have the same shape.
void convert(const Region& from, const Region& to);
/// How a result is used that is first scaled by beta.
inline Use use_of_result(Number beta) { return beta == 0.0 ? &Work::writes : &Work::updates; }

/// A number such as alpha. It is copied at once if the handle's pointer mode says host.
class Factor {
 public:
  /// Zero.
  Factor() = default;
  /// Refuses a null pointer.
  Factor(const Handle& handle, Elements pointer);
  Number get(Work& work, const char* argument) const;

 private:
  Elements on_device_;
  Number value_;
};

/// Where the arrays of a batch are: in a list on the device, or at equal distances.
class ArrayList {
 public:
  template <class T>
  ArrayList(T* const* list)
      : first_(nullptr, type_of(static_cast<T*>(nullptr))),
        list_(reinterpret_cast<const void* const*>(list)),
        is_listed_(true) {}
  explicit ArrayList(Elements first, Int stride = 0) : first_(first), stride_(stride) {}

  /// A null pointer of the arrays' type, to describe their shape with.
  [[nodiscard]] Elements nowhere() const { return {nullptr, first_.type}; }
  Elements operator[](Int index) const {
    return is_listed_ ? Elements(list_[index], first_.type) : first_ + (index * stride_);
  }
  /// Names the list, and then each array with the given shape.
  void name(Work& work, Use use, const Region& shape, Int count, const char* argument) const;
  void name(Work& work, Use use, const Vector& shape, Int count, const char* argument) const;

 private:
  Elements first_;
  Int stride_ = 0;
  const void* const* list_ = nullptr;
  bool is_listed_ = false;
};

/// Cuts each of `count` jobs of `size` items into blocks of `block` items, and runs them on all
/// threads. The cuts do not depend on the number of threads, so neither does any rounding. `cost`
/// is an item's, in multiplications; cheap blocks go to a thread many at a time.
void for_blocks(Work& work, Int count, Int size, Int block, double cost,
                const std::function<void(Int job, Int first, Int end)>& body);

/// The least cost, in multiplications, that is worth waking another thread for.
constexpr Int kCostOfPart = 1 << 16;

}  // namespace anywarp::blas
