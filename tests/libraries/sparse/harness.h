// What the tests of cuSPARSE share. Every reference is computed in complex doubles, whatever the
// type on the device, so that no test needs a template.
#pragma once

#include <cusparse.h>

#include <complex>
#include <functional>
#include <memory>
#include <string>
#include <vector>

using Number = std::complex<double>;
using Values = std::vector<Number>;
using Integers = std::vector<int>;

constexpr auto kPlain = CUSPARSE_OPERATION_NON_TRANSPOSE;
constexpr auto kTransposed = CUSPARSE_OPERATION_TRANSPOSE;
constexpr auto kAdjoint = CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE;
constexpr auto kCsr = CUSPARSE_FORMAT_CSR;
constexpr auto kCsc = CUSPARSE_FORMAT_CSC;
constexpr auto kCoo = CUSPARSE_FORMAT_COO;
constexpr auto kBsr = CUSPARSE_FORMAT_BSR;
constexpr auto kSlicedEll = CUSPARSE_FORMAT_SLICED_ELLPACK;
constexpr auto kBlockedEll = CUSPARSE_FORMAT_BLOCKED_ELL;

extern cusparseHandle_t handle;
/// In a large case the sizes are such that several threads take part.
extern bool is_large;
extern bool has_device_scalars;
/// Asks that the next sparse matrix have one index or offset out of range, and is cleared by that.
extern bool wants_damage;

int between(int least, int most);
bool one_in(int count);
template <class T>
T pick(std::initializer_list<T> choices) {
  return choices.begin()[between(0, choices.size() - 1)];
}
/// Mostly small, and at least `least`.
int random_size(int least = 0);
bool is_complex(cudaDataType type);
cudaDataType random_type();
cusparseOperation_t random_operation(cudaDataType type);
/// Small multiples of 1/4, or integers, which every type holds exactly. None is zero.
Number random_number(cudaDataType type);
Values random_values(std::size_t count, cudaDataType type);
/// Often 0 or 1.
Number random_factor(cudaDataType type);

/// Adds to what a failure of this case will say.
void note(const char* name, long value);
void expect(bool condition, const std::string& what);
/// Within the type's tolerance, times the largest value wanted. A NaN must stay one.
void expect_near(const char* what, const Values& got, const Values& wanted, cudaDataType type);
/// A status other than success ends the case.
void must_succeed(int status, const char* call);
#define MUST(call) must_succeed(call, #call)
void expect_status(int status, int wanted, const char* call);
#define GIVES(wanted, call) expect_status(call, CUSPARSE_STATUS_##wanted, #call)
/// Makes the call, now and then by way of a graph.
void launch(const char* what, const std::function<cusparseStatus_t()>& call,
            bool may_capture = true);
/// For the end of the case.
void later(std::function<void()> cleanup);

/// Device memory that lasts for the case, and has no value yet.
void* allocate(std::size_t bytes);
template <class T = void>
T* upload(const Values& values, cudaDataType type);
template <>
void* upload(const Values& values, cudaDataType type);
template <class T>
T* upload(const Values& values, cudaDataType type) {
  return static_cast<T*>(upload(values, type));
}
void overwrite(void* data, const Values& values, cudaDataType type);
Values download(const void* data, std::size_t count, cudaDataType type);
/// With 64-bit indices, the pointer is only good for passing on.
int* upload(const Integers& indices, cusparseIndexType_t type = CUSPARSE_INDEX_32I);
Integers download(const int* data, std::size_t count,
                  cusparseIndexType_t type = CUSPARSE_INDEX_32I);
/// On the host or the device, as the case's pointer mode says.
void* scalar(Number value, cudaDataType type);
Number scalar_at(const void* data, cudaDataType type);

/// Converts to any pointer, so that one list of arguments serves the S, D, C and Z forms.
struct Any {
  const void* data;
  template <class T>
  operator T*() const {
    return static_cast<T*>(const_cast<void*>(data));
  }
};
#define TYPED(type, name, ...)                           \
  ((type) == CUDA_R_32F   ? cusparseS##name(__VA_ARGS__) \
   : (type) == CUDA_R_64F ? cusparseD##name(__VA_ARGS__) \
   : (type) == CUDA_C_32F ? cusparseC##name(__VA_ARGS__) \
                          : cusparseZ##name(__VA_ARGS__))

// Each runs one random case.
void test_spmv();
void test_spmm();
void test_sddmm();
void test_block_products();
void test_spgemm();
void test_sum();
void test_vectors();
void test_spsv();
void test_spsm();
void test_block_solves();
void test_incomplete();
void test_bands();
void test_dense_conversions();
void test_compression();
void test_conversions();
void test_sorts();
// These run once.
void test_descriptors();
void test_refusals();
