// Gustavson's method: a row of A B is the sum of the rows of B that the row of A names.
//
// The program must learn how many entries there are before it can give arrays for them. So the
// pattern is found first and kept in the descriptor, and the values follow in a second pass.
#include "libraries/sparse/sparse_product.h"

#include <utility>

#include "libraries/sparse/objects.h"
#include "libraries/sparse/sparse_descriptor.h"

namespace anywarp::sparse {
namespace {

struct ProductPlan {
  std::int64_t multiplications = 0;
  std::shared_ptr<const Pattern> pattern;
  std::shared_ptr<const Numbers> values;  ///< of A B, without alpha
};
using ProductPlans = Objects<cusparseSpGEMMDescr, ProductPlan>;

struct Operands {
  Operands(Work& work, const SparseMatrix& left, const SparseMatrix& right)
      : a(stored_lines(work, left, "matA")), b(stored_lines(work, right, "matB")) {
    for (auto [entry, end] = a.entries; entry < end; ++entry) {
      const Stretch row = b.line(a.index(entry));
      multiplications += row.end - row.first;
    }
  }

  /// Calls `visit` with the entries of A and B in each product that adds to a row.
  template <class Visit>
  void for_products(int row, Visit visit) const {
    const Lines right = b;
    for (auto [entry, end] = a.line(row); entry < end; ++entry) {
      for (auto [other, last] = right.line(a.index(entry)); other < last; ++other) {
        visit(entry, other, right.index(other));
      }
    }
  }
  /// Each part needs an array as long as a row, which must not cost more than its products.
  void share_rows(Work& work, const std::function<void(std::size_t, std::size_t)>& part) const {
    share(work, a.count, multiplications / (1 + b.width / kLeastWork), part);
  }

  Pattern a;
  Pattern b;
  std::int64_t multiplications = 0;
};

Pattern pattern_of_product(Work& work, const Operands& operands) {
  std::vector<int> offsets(operands.a.count + 1);
  std::mutex mutex;
  std::vector<std::pair<int, std::vector<int>>> pieces;
  operands.share_rows(work, [&](int first, int end) {
    std::vector<int> last_row_of(operands.b.width, -1);
    std::vector<int> columns;
    for (int row = first; row < end; ++row) {
      const std::size_t start = columns.size();
      operands.for_products(row, [&](int, int, int column) {
        if (std::exchange(last_row_of[column], row) != row) columns.push_back(column);
      });
      std::sort(columns.begin() + start, columns.end());
      offsets[row + 1] = columns.size() - start;
    }
    const std::scoped_lock lock(mutex);
    pieces.emplace_back(first, std::move(columns));
  });
  add_up(offsets);
  std::vector<int> indices(offsets.back());
  for (const auto& [row, columns] : pieces)
    std::ranges::copy(columns, indices.data() + offsets[row]);
  return {"matC", operands.b.width, std::move(offsets), std::move(indices)};
}

/// The arguments that all the steps have.
struct ProductCall {
  ProductCall(cusparseHandle_t handle, cusparseOperation_t a_operation,
              cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
              cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm,
              cusparseSpGEMMDescr_t plan)
      : handle(handle_of(handle)),
        a(operand(a)),
        b(operand(b)),
        c(operand(c)),
        plan(ProductPlans::find(plan)) {
    require_operation(a_operation);
    require_operation(b_operation);
    require_among(algorithm, CUSPARSE_SPGEMM_DEFAULT, CUSPARSE_SPGEMM_ALG3);
    require_support(a_operation == CUSPARSE_OPERATION_NON_TRANSPOSE && b_operation == a_operation);
    check_matrices();
  }

  void check_matrices() const {
    require(a.rows == c.rows && a.columns == b.rows && b.columns == c.columns);
    for (const SparseMatrix& matrix : {a, b, c}) {
      require_support(matrix.format == CUSPARSE_FORMAT_CSR && matrix.batches == 1);
    }
  }
  void check_types(cudaDataType compute) const {
    require_support(size_of(compute) != 0 && compute != CUDA_R_8I && compute != CUDA_R_32I);
    for (const SparseMatrix& matrix : {a, b, c}) require_support(matrix.values.type == compute);
  }
  /// For the steps after the one that finds the pattern.
  void check_pattern() const {
    require(plan.pattern != nullptr && plan.pattern->count == c.rows &&
            plan.pattern->width == c.columns && plan.pattern->size() == c.entries);
    require(c.entries == 0 ||
            (c.outer.data != nullptr && c.inner.data != nullptr && c.values.data != nullptr));
  }

  void count_multiplications() const {
    run_and_wait(handle,
                 [&](Work& work) { plan.multiplications = Operands(work, a, b).multiplications; });
  }
  void find_pattern(Work& work, const Operands& operands) const {
    plan.pattern = std::make_shared<Pattern>(pattern_of_product(work, operands));
    plan.values = nullptr;
    c.entries = plan.pattern->size();
    if (c.outer.data != nullptr) {
      write_indices(work, plan.pattern->own_offsets, c.base, c.outer, "matC");
    }
  }

  const Handle& handle;
  const SparseMatrix& a;
  const SparseMatrix& b;
  SparseMatrix& c;
  ProductPlan& plan;
};

Numbers values_of_product(Work& work, const Operands& operands, const SparseMatrix& a,
                          const SparseMatrix& b, const Pattern& c) {
  const cudaDataType type = working_type(a.values.type);
  const Numbers left = values_of(work, &Work::reads, a.value_view(), operands.a, type);
  const Numbers right = values_of(work, &Work::reads, b.value_view(), operands.b, type);
  Numbers result = temporary(type, c.size());
  operands.share_rows(work, [&](int first, int last) {
    std::vector<int> entry_of(c.width, -1);
    with_type(type, [&]<class T>(T) {
      T* const sums = result.row<T>(0);
      const T* const a_values = left.row<T>(0);
      const T* const b_values = right.row<T>(0);
      for (int row = first; row < last; ++row) {
        const Stretch entries = c.line(row);
        for (int entry = entries.first; entry < entries.end; ++entry) {
          entry_of[c.indices[entry]] = entry;
          sums[entry] = T{};
        }
        operands.for_products(row, [&](int a_entry, int b_entry, int column) {
          if (entry_of[column] < entries.first) {
            throw WrongMatrix(
                "the pattern of matA or matB has changed since that of matC was found");
          }
          sums[entry_of[column]] += a_values[a_entry] * b_values[b_entry];
        });
      }
    });
  });
  return result;
}

void write_pattern(Work& work, const Pattern& pattern, const SparseMatrix& c) {
  if (c.outer.data != nullptr) write_indices(work, pattern.own_offsets, c.base, c.outer, "matC");
  write_indices(work, pattern.own_indices, c.base, c.inner, "matC");
}

void write_product(Work& work, Number alpha, const Numbers& product, Number beta,
                   const Pattern& pattern, const SparseMatrix& c) {
  const Numbers values = values_of(work, use_with(beta), c.value_view(), pattern, product.type);
  share(work, product.rows, product.rows, [&](int first, int end) {
    with_type(product.type, [&]<class T>(T) {
      for (int i = first; i < end; ++i) {
        const T scaled = as<T>(alpha) * *product.row<T>(i);
        *values.row<T>(i) = beta == 0.0 ? scaled : scaled + as<T>(beta) * *values.row<T>(i);
      }
    });
  });
  put_back(work, values, pattern, c.value_view());
}

/// Whether the call only asks for the size of its buffer, which it is then given.
bool asks_for_size(std::size_t* size, const void* buffer) {
  require(size != nullptr);
  if (buffer == nullptr) *size = kWorkspaceBytes;
  return buffer == nullptr;
}

}  // namespace

void create_product(cusparseSpGEMMDescr_t* plan) { ProductPlans::create(plan); }

void destroy(cusparseSpGEMMDescr_t plan) { ProductPlans::destroy(plan); }

void get_multiplications(cusparseSpGEMMDescr_t plan, std::int64_t* count) {
  give(count, ProductPlans::find(plan).multiplications);
}

void estimate_work(cusparseHandle_t handle, cusparseOperation_t a_operation,
                   cusparseOperation_t b_operation, const void*, cusparseConstSpMatDescr_t a,
                   cusparseConstSpMatDescr_t b, const void*, cusparseSpMatDescr_t c,
                   cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan,
                   std::size_t* size, void* buffer) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  call.check_types(compute);
  if (!asks_for_size(size, buffer)) call.count_multiplications();
}

void estimate_memory(cusparseHandle_t handle, cusparseOperation_t a_operation,
                     cusparseOperation_t b_operation, const void*, cusparseConstSpMatDescr_t a,
                     cusparseConstSpMatDescr_t b, const void*, cusparseSpMatDescr_t c,
                     cudaDataType compute, cusparseSpGEMMAlg_t algorithm,
                     cusparseSpGEMMDescr_t plan, float fraction, std::size_t* size, void* buffer,
                     std::size_t* next_size) {
  ProductCall(handle, a_operation, b_operation, a, b, c, algorithm, plan).check_types(compute);
  require(algorithm != CUSPARSE_SPGEMM_ALG3 || (fraction > 0 && fraction <= 1));
  if (!asks_for_size(size, buffer)) give(next_size, kWorkspaceBytes);
}

void compute_product(cusparseHandle_t handle, cusparseOperation_t a_operation,
                     cusparseOperation_t b_operation, const void*, cusparseConstSpMatDescr_t a,
                     cusparseConstSpMatDescr_t b, const void*, cusparseSpMatDescr_t c,
                     cudaDataType compute, cusparseSpGEMMAlg_t algorithm,
                     cusparseSpGEMMDescr_t plan, std::size_t* size, void* buffer) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  call.check_types(compute);
  if (asks_for_size(size, buffer)) return;
  run_and_wait(call.handle, [&](Work& work) {
    const Operands operands(work, call.a, call.b);
    call.find_pattern(work, operands);
    call.plan.values = std::make_shared<Numbers>(
        values_of_product(work, operands, call.a, call.b, *call.plan.pattern));
  });
}

void copy_product(cusparseHandle_t handle, cusparseOperation_t a_operation,
                  cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                  cusparseConstSpMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                  cudaDataType compute, cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  call.check_types(compute);
  call.check_pattern();
  require(call.plan.values != nullptr && call.plan.values->type == working_type(compute));
  run(call.handle, [c = call.c, plan = call.plan, alpha = Factor(call.handle, {alpha, compute}),
                    beta = Factor(call.handle, {beta, compute})](Work& work) {
    write_pattern(work, *plan.pattern, c);
    write_product(work, alpha.get(work, "alpha"), *plan.values, beta.get(work, "beta"),
                  *plan.pattern, c);
  });
}

void reuse_estimate(cusparseHandle_t handle, cusparseOperation_t a_operation,
                    cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                    cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c,
                    cusparseSpGEMMAlg_t algorithm, cusparseSpGEMMDescr_t plan, std::size_t* size,
                    void* buffer) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  if (!asks_for_size(size, buffer)) call.count_multiplications();
}

void reuse_count(cusparseHandle_t handle, cusparseOperation_t a_operation,
                 cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                 cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm,
                 cusparseSpGEMMDescr_t plan, std::size_t* size2, void* buffer2, std::size_t* size3,
                 void* buffer3, std::size_t* size4, void* buffer4) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  require(size2 != nullptr && size3 != nullptr && size4 != nullptr);
  if (buffer2 == nullptr && buffer3 == nullptr && buffer4 == nullptr) {
    *size2 = *size3 = *size4 = kWorkspaceBytes;
    return;
  }
  run_and_wait(call.handle,
               [&](Work& work) { call.find_pattern(work, Operands(work, call.a, call.b)); });
}

void reuse_copy(cusparseHandle_t handle, cusparseOperation_t a_operation,
                cusparseOperation_t b_operation, cusparseConstSpMatDescr_t a,
                cusparseConstSpMatDescr_t b, cusparseSpMatDescr_t c, cusparseSpGEMMAlg_t algorithm,
                cusparseSpGEMMDescr_t plan, std::size_t* size, void* buffer) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  if (asks_for_size(size, buffer)) return;
  call.check_pattern();
  run(call.handle,
      [c = call.c, pattern = call.plan.pattern](Work& work) { write_pattern(work, *pattern, c); });
}

void reuse_compute(cusparseHandle_t handle, cusparseOperation_t a_operation,
                   cusparseOperation_t b_operation, const void* alpha, cusparseConstSpMatDescr_t a,
                   cusparseConstSpMatDescr_t b, const void* beta, cusparseSpMatDescr_t c,
                   cudaDataType compute, cusparseSpGEMMAlg_t algorithm,
                   cusparseSpGEMMDescr_t plan) {
  const ProductCall call(handle, a_operation, b_operation, a, b, c, algorithm, plan);
  call.check_types(compute);
  call.check_pattern();
  run(call.handle, [a = call.a, b = call.b, c = call.c, pattern = call.plan.pattern,
                    alpha = Factor(call.handle, {alpha, compute}),
                    beta = Factor(call.handle, {beta, compute})](Work& work) {
    const Numbers product = values_of_product(work, Operands(work, a, b), a, b, *pattern);
    write_product(work, alpha.get(work, "alpha"), product, beta.get(work, "beta"), *pattern, c);
  });
}

}  // namespace anywarp::sparse
