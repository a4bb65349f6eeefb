#include "libraries/sparse/handle.h"

#include "libraries/common/handles.h"
#include "libraries/common/version.h"

namespace anywarp::sparse {
namespace {

using Handles = libraries::Handles<cusparseHandle_t, Handle>;
using Descriptions = libraries::Handles<cusparseMatDescr_t, cusparseMatDescr>;

/// For the functions that have no status to refuse with.
cusparseMatDescr or_default(cusparseMatDescr_t description) {
  return description == nullptr ? cusparseMatDescr{} : *description;
}

struct StatusText {
  const char* name;
  const char* meaning;
};

StatusText text_of(cusparseStatus_t status) {
  static constexpr auto kTexts = std::to_array<StatusText>({
      {"CUSPARSE_STATUS_SUCCESS", "success"},
      {"CUSPARSE_STATUS_NOT_INITIALIZED", "initialization error"},
      {"CUSPARSE_STATUS_ALLOC_FAILED", "out of memory"},
      {"CUSPARSE_STATUS_INVALID_VALUE", "invalid value"},
      {"CUSPARSE_STATUS_ARCH_MISMATCH", "architecture mismatch"},
      {"CUSPARSE_STATUS_MAPPING_ERROR", "texture memory mapping error"},
      {"CUSPARSE_STATUS_EXECUTION_FAILED", "kernel launch failure"},
      {"CUSPARSE_STATUS_INTERNAL_ERROR", "internal error"},
      {"CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED", "matrix type not supported"},
      {"CUSPARSE_STATUS_ZERO_PIVOT", "zero pivot"},
      {"CUSPARSE_STATUS_NOT_SUPPORTED", "operation not supported"},
      {"CUSPARSE_STATUS_INSUFFICIENT_RESOURCES", "insufficient resources"},
  });
  const auto index = static_cast<std::size_t>(status);
  return index < kTexts.size() ? kTexts[index]
                               : StatusText{"unrecognized error code", "unrecognized error code"};
}

}  // namespace

Handle& handle_of(cusparseHandle_t handle) {
  return Handles::find(handle, CUSPARSE_STATUS_INVALID_VALUE);
}

cusparseMatDescr& description_of(cusparseMatDescr_t description) {
  return Descriptions::find(description, CUSPARSE_STATUS_INVALID_VALUE);
}

void require(bool condition) { libraries::require(condition, CUSPARSE_STATUS_INVALID_VALUE); }

void require_support(bool condition) {
  libraries::require(condition, CUSPARSE_STATUS_NOT_SUPPORTED);
}

int base_of(cusparseIndexBase_t base) {
  require_among(base, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_INDEX_BASE_ONE);
  return base;
}

int base_of(cusparseMatDescr_t description) {
  const cusparseMatDescr& own = description_of(description);
  libraries::require(own.type == CUSPARSE_MATRIX_TYPE_GENERAL,
                     CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED);
  return own.index_base;
}

void require_operation(cusparseOperation_t operation) {
  require_among(operation, CUSPARSE_OPERATION_NON_TRANSPOSE,
                CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE);
}

void create(cusparseHandle_t* handle) {
  require(handle != nullptr);
  libraries::current_context();
  *handle = Handles::add(std::make_unique<Handle>());
}

void destroy(cusparseHandle_t handle) {
  if (handle != nullptr) Handles::remove(handle, CUSPARSE_STATUS_INVALID_VALUE);
}

void set_stream(cusparseHandle_t handle, cudaStream_t stream) { handle_of(handle).stream = stream; }

void get_stream(cusparseHandle_t handle, cudaStream_t* stream) {
  give(stream, handle_of(handle).stream);
}

void set_pointer_mode(cusparseHandle_t handle, cusparsePointerMode_t mode) {
  Handle& own = handle_of(handle);
  require_among(mode, CUSPARSE_POINTER_MODE_HOST, CUSPARSE_POINTER_MODE_DEVICE);
  own.pointer_mode = mode;
}

void get_pointer_mode(cusparseHandle_t handle, cusparsePointerMode_t* mode) {
  give(mode, handle_of(handle).pointer_mode);
}

void get_version(cusparseHandle_t handle, int* version) {
  handle_of(handle);
  give(version, CUSPARSE_VERSION);
}

void get_property(libraryPropertyType type, int* value) {
  libraries::give_version_part({CUSPARSE_VER_MAJOR, CUSPARSE_VER_MINOR, CUSPARSE_VER_PATCH}, type,
                               value, CUSPARSE_STATUS_INVALID_VALUE, CUSPARSE_STATUS_INVALID_VALUE);
}

const char* error_name(cusparseStatus_t status) { return text_of(status).name; }

const char* error_string(cusparseStatus_t status) { return text_of(status).meaning; }

void create_description(cusparseMatDescr_t* description) {
  require(description != nullptr);
  *description = Descriptions::add(std::make_unique<cusparseMatDescr>());
}

void destroy_description(cusparseMatDescr_t description) {
  if (description != nullptr) Descriptions::remove(description, CUSPARSE_STATUS_INVALID_VALUE);
}

void set_matrix_type(cusparseMatDescr_t description, cusparseMatrixType_t type) {
  require_among(type, CUSPARSE_MATRIX_TYPE_GENERAL, CUSPARSE_MATRIX_TYPE_TRIANGULAR);
  description_of(description).type = type;
}

void set_fill_mode(cusparseMatDescr_t description, cusparseFillMode_t mode) {
  require_among(mode, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_FILL_MODE_UPPER);
  description_of(description).fill_mode = mode;
}

void set_diagonal_type(cusparseMatDescr_t description, cusparseDiagType_t type) {
  require_among(type, CUSPARSE_DIAG_TYPE_NON_UNIT, CUSPARSE_DIAG_TYPE_UNIT);
  description_of(description).diagonal_type = type;
}

void set_index_base(cusparseMatDescr_t description, cusparseIndexBase_t base) {
  base_of(base);
  description_of(description).index_base = base;
}

cusparseMatrixType_t get_matrix_type(cusparseMatDescr_t description) {
  return or_default(description).type;
}

cusparseFillMode_t get_fill_mode(cusparseMatDescr_t description) {
  return or_default(description).fill_mode;
}

cusparseDiagType_t get_diagonal_type(cusparseMatDescr_t description) {
  return or_default(description).diagonal_type;
}

cusparseIndexBase_t get_index_base(cusparseMatDescr_t description) {
  return or_default(description).index_base;
}

}  // namespace anywarp::sparse
