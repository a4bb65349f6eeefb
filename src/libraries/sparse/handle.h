// A cuSPARSE handle, the older API's descriptor, and the checks that all functions share.
#pragma once

#include <cusparse.h>

#include <tuple>

#include "libraries/common/work.h"
#include "libraries/sparse/matrix_description.h"

namespace anywarp::sparse {

using libraries::Work;

struct Handle {
  CUstream stream = nullptr;
  cusparsePointerMode_t pointer_mode = CUSPARSE_POINTER_MODE_HOST;

  [[nodiscard]] bool has_device_scalars() const {
    return pointer_mode == CUSPARSE_POINTER_MODE_DEVICE;
  }
};

/// These refuse one that is null or destroyed.
Handle& handle_of(cusparseHandle_t handle);
cusparseMatDescr& description_of(cusparseMatDescr_t description);

/// Refuses the call as CUSPARSE_STATUS_INVALID_VALUE otherwise.
void require(bool condition);
/// For what NVIDIA's library also answers with CUSPARSE_STATUS_NOT_SUPPORTED.
void require_support(bool condition);

/// Refuses a number that names none of an enumeration's values.
template <class Enum>
void require_among(Enum value, Enum first, Enum last) {
  require(static_cast<int>(value) >= first && static_cast<int>(value) <= last);
}
/// The base as a number.
int base_of(cusparseIndexBase_t base);
/// Refuses a matrix that is not described as general.
int base_of(cusparseMatDescr_t description);

/// Gives a result to the caller, who must have asked for it.
template <class T, class Value>
void give(T* result, Value value) {
  require(result != nullptr);
  *result = value;
}

void require_operation(cusparseOperation_t operation);

/// Temporary arrays are the library's own, so a program's workspace is never used. It still has a
/// size, since a null pointer asks for the size in some functions.
constexpr std::size_t kWorkspaceBytes = 256;

/// For a function that takes a handle first and the place for the workspace's size last.
template <class... Arguments>
void workspace_size(cusparseHandle_t handle, Arguments... arguments) {
  handle_of(handle);
  give(std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)), kWorkspaceBytes);
}

void create(cusparseHandle_t* handle);
void destroy(cusparseHandle_t handle);
void set_stream(cusparseHandle_t handle, cudaStream_t stream);
void get_stream(cusparseHandle_t handle, cudaStream_t* stream);
void set_pointer_mode(cusparseHandle_t handle, cusparsePointerMode_t mode);
void get_pointer_mode(cusparseHandle_t handle, cusparsePointerMode_t* mode);
void get_version(cusparseHandle_t handle, int* version);
void get_property(libraryPropertyType type, int* value);
const char* error_name(cusparseStatus_t status);
const char* error_string(cusparseStatus_t status);

void create_description(cusparseMatDescr_t* description);
void destroy_description(cusparseMatDescr_t description);
void set_matrix_type(cusparseMatDescr_t description, cusparseMatrixType_t type);
void set_fill_mode(cusparseMatDescr_t description, cusparseFillMode_t mode);
void set_diagonal_type(cusparseMatDescr_t description, cusparseDiagType_t type);
void set_index_base(cusparseMatDescr_t description, cusparseIndexBase_t base);
cusparseMatrixType_t get_matrix_type(cusparseMatDescr_t description);
cusparseFillMode_t get_fill_mode(cusparseMatDescr_t description);
cusparseDiagType_t get_diagonal_type(cusparseMatDescr_t description);
cusparseIndexBase_t get_index_base(cusparseMatDescr_t description);

}  // namespace anywarp::sparse
