#include "libraries/solver/dense/call.h"

#include <climits>

namespace anywarp::solver {
namespace {

void report(Work& work, int* info, int value) {
  if (info == nullptr) return;
  work.writes(libraries::vector_of(info, 1), "devInfo");
  *info = value;
}

}  // namespace

Call Call::query(cusolverDnHandle_t handle, int* elements) {
  Call call(handle, nullptr);
  require(elements != nullptr);
  call.is_query_ = true;
  call.elements_ = elements;
  return call;
}

Call Call::query(cusolverDnHandle_t handle, std::size_t* on_device, std::size_t* on_host) {
  Call call(handle, nullptr);
  require(on_device != nullptr);
  call.is_query_ = true;
  call.bytes_on_device_ = on_device;
  call.bytes_on_host_ = on_host;
  return call;
}

bool Call::answer_query() const {
  if (elements_ != nullptr) *elements_ = kTokenBytes / sizeof(float);
  if (bytes_on_device_ != nullptr) *bytes_on_device_ = kTokenBytes;
  if (bytes_on_host_ != nullptr) *bytes_on_host_ = 0;
  return is_query_;
}

Call Call::refusing(Manner manner) const {
  Call call = *this;
  call.manner_ = manner;
  return call;
}

Call Call::counting_types() const {
  Call call = *this;
  call.counts_types_ = true;
  return call;
}

void Call::demand(bool condition, int position) const {
  if (condition) return;
  if (!manner_.checks_queries && answer_query()) throw libraries::Refusal{CUSOLVER_STATUS_SUCCESS};
  if (info_ != nullptr && manner_.sign != 0) {
    submit([value = manner_.sign * position](Work&) { return value; });
  }
  throw libraries::Refusal{manner_.status};
}

Matrix Call::matrix(Array array, Size rows, Size columns, Size leading, int position) const {
  demand(leading >= std::max<Size>(rows, 1), position);
  require_at_most(std::max(leading, columns), INT_MAX);
  return Matrix(array, rows, columns, leading);
}

Triangle Call::triangle(cublasFillMode_t uplo, int position) const {
  demand(uplo == CUBLAS_FILL_MODE_LOWER || uplo == CUBLAS_FILL_MODE_UPPER, position);
  return {uplo == CUBLAS_FILL_MODE_LOWER};
}

bool Call::wants_vectors(cusolverEigMode_t mode, int position) const {
  demand(static_cast<unsigned>(mode) <= CUSOLVER_EIG_MODE_VECTOR, position);
  return mode == CUSOLVER_EIG_MODE_VECTOR;
}

void Call::submit(std::function<int(Work&)> body) const {
  if (answer_query()) return;
  libraries::submit(stream_, [info = info_, body = std::move(body)](Work& work) {
    report(work, info, body(work));
  });
}

void Call::submit_and_wait(const std::function<int(Work&)>& body) const {
  if (answer_query()) return;
  libraries::submit_and_wait(stream_, [&](Work& work) { report(work, info_, body(work)); });
}

void Call::submit_batch(int count, std::function<void(Work&, int*)> body, bool is_awaited) const {
  if (answer_query()) return;
  const auto whole = [count, infos = info_, body = std::move(body)](Work& work) {
    work.writes(libraries::vector_of(infos, count), "info");
    body(work, infos);
  };
  is_awaited ? libraries::submit_and_wait(stream_, whole) : libraries::submit(stream_, whole);
}

Array typed(cudaDataType type, const void* start, cudaDataType expected,
            cusolverStatus_t otherwise) {
  libraries::require(is_known(type) && type == expected, otherwise);
  return {type, start};
}

void require_at_most(double size, double limit) {
  if (size > limit) libraries::unsupported("a matrix this large");
}

std::vector<int> Pivots::read(Work& work, int count) const {
  work.reads(wide_ ? libraries::vector_of(wide_, count) : libraries::vector_of(narrow_, count),
             "ipiv");
  std::vector<int> pivots(count);
  for (int i = 0; i < count; ++i) {
    const std::int64_t pivot = wide_ ? wide_[i] : narrow_[i];
    if (pivot == 0 || pivot > count || pivot < -count) work.fail("ipiv names no row of A");
    pivots[i] = pivot;
  }
  return pivots;
}

void Pivots::write(Work& work, const std::vector<int>& pivots) const {
  if (wide_ != nullptr) {
    work.writes(libraries::vector_of(wide_, pivots.size()), "ipiv");
    std::ranges::copy(pivots, wide_);
  } else {
    work.writes(libraries::vector_of(narrow_, pivots.size()), "ipiv");
    std::ranges::copy(pivots, narrow_);
  }
}

}  // namespace anywarp::solver
