// One call of a dense solver: how it refuses an argument, and how it reports in devInfo.
//
// A function such as `potrf(call, ...)` serves both cusolverDnDpotrf and its _bufferSize. For the
// second, the table passes a Call that only gives the size where the first would submit its work.
//
// NVIDIA's functions do not all refuse an argument in one way, and each here does as its model was
// seen to do. Most queries check nothing, and programs count on that.
#pragma once

#include <vector>

#include "libraries/solver/dense/handle.h"
#include "libraries/solver/dense/matrix.h"

namespace anywarp::solver {

using Size = std::int64_t;

/// How a function refuses an argument.
struct Manner {
  cusolverStatus_t status = CUSOLVER_STATUS_INVALID_VALUE;
  int sign = -1;  ///< of the position in devInfo, which 0 leaves alone
  bool checks_queries = false;
};

class Call {
 public:
  Call(cusolverDnHandle_t handle, int* info)
      : stream_(DenseHandles::find(handle).stream), info_(info) {}
  static Call query(cusolverDnHandle_t handle, int* elements);
  static Call query(cusolverDnHandle_t handle, std::size_t* on_device,
                    std::size_t* on_host = nullptr);

  [[nodiscard]] Call refusing(Manner manner) const;
  [[nodiscard]] Call checking_queries() const { return refusing({.checks_queries = true}); }
  /// For the X forms whose positions count the params and the types.
  [[nodiscard]] Call counting_types() const;

  [[nodiscard]] bool is_query() const { return is_query_; }
  [[nodiscard]] bool counts_types() const { return counts_types_; }

  // `position` counts the arguments after the handle from 1. A bad one is named in devInfo.
  // In a query that checks nothing, it ends the call with the answer.
  void demand(bool condition, int position) const;
  /// Demands a leading dimension that holds the rows.
  [[nodiscard]] Matrix matrix(Array array, Size rows, Size columns, Size leading,
                              int position) const;
  [[nodiscard]] Triangle triangle(cublasFillMode_t uplo, int position) const;
  [[nodiscard]] bool wants_vectors(cusolverEigMode_t mode, int position) const;

  /// The body gives devInfo.
  void submit(std::function<int(Work&)> body) const;
  /// For a body that has results for the host too.
  void submit_and_wait(const std::function<int(Work&)>& body) const;
  /// The body fills an array of `count` statuses, which this names.
  void submit_batch(int count, std::function<void(Work&, int* infos)> body,
                    bool is_awaited = false) const;

 private:
  /// False if this is no query.
  [[nodiscard]] bool answer_query() const;

  CUstream stream_;
  int* info_;
  Manner manner_;
  bool is_query_ = false;
  bool counts_types_ = false;
  int* elements_ = nullptr;
  std::size_t* bytes_on_device_ = nullptr;
  std::size_t* bytes_on_host_ = nullptr;
};

/// An array of an X form, whose type must be one of the four, and the one expected.
Array typed(cudaDataType type, const void* start, cudaDataType expected,
            cusolverStatus_t otherwise = CUSOLVER_STATUS_INVALID_VALUE);
/// Refuses what LAPACK's 32-bit sizes cannot hold.
void require_at_most(double size, double limit);
/// LAPACK's workspaces have up to 64 elements for each row or column, and one more block.
constexpr Size kMostBlocked = 1 << 23;

/// Row numbers from 1, in either width. They may be absent.
class Pivots {
 public:
  Pivots() = default;
  Pivots(const int* start) : narrow_(const_cast<int*>(start)) {}
  Pivots(const std::int64_t* start) : wide_(const_cast<std::int64_t*>(start)) {}

  [[nodiscard]] bool is_present() const { return narrow_ != nullptr || wide_ != nullptr; }
  /// Fails the device for one that is 0, or larger than `count` either way.
  std::vector<int> read(Work& work, int count) const;
  void write(Work& work, const std::vector<int>& pivots) const;

 private:
  int* narrow_ = nullptr;
  std::int64_t* wide_ = nullptr;
};

}  // namespace anywarp::solver
