#include "libraries/blaslt/epilogue.h"

#include <array>
#include <mutex>

#include "libraries/blas/gemm/wide_loops.h"
#include "libraries/blaslt/activations.h"

namespace anywarp::blaslt {
namespace {

using libraries::Work;
using products::Block;
using products::Matrices;
using products::Tile;

float read_scale(Work& work, const Scale& scale, const char* name) {
  if (scale.pointer == nullptr || scale.mode != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F) return 1;
  work.reads(libraries::vector_of(scale.pointer, 1), name);
  return *scale.pointer;
}

/// What a result goes through before it is rounded to 8 bits: its largest magnitude is noted, from
/// which a program chooses the next scale, and it is multiplied by the present one.
class Scaling {
 public:
  Scaling(float scale, float* amax) : scale_(scale), amax_(amax) {}

  [[nodiscard]] bool does_anything() const { return scale_ != 1 || amax_ != nullptr; }

  template <class T>
  void apply(T* values, std::int64_t count) {
    if (!does_anything()) return;
    T largest = 0;
    for (std::int64_t row = 0; row < count; ++row) {
      largest = std::max(largest, std::abs(values[row]));
      values[row] *= scale_;
    }
    const std::scoped_lock lock(mutex_);
    largest_ = std::max<float>(largest_, largest);
  }

  void finish(Work& work, const char* name) const {
    if (amax_ == nullptr) return;
    work.writes(libraries::vector_of(amax_, 1), name);
    *amax_ = largest_;
  }

 private:
  float scale_;
  float* amax_;
  std::mutex mutex_;
  float largest_ = 0;
};

class Epilogue {
 public:
  Epilogue(Work& work, const Matmul& matmul, const Factors& factors)
      : matmul_(matmul),
        beta_(factors.beta.real()),
        alphas_{"alpha", factors.alpha_vector, matmul.scale_type, matmul.product.m,
                matmul.operation.alpha_stride},
        betas_{"beta", factors.beta_vector, matmul.scale_type, matmul.product.m},
        d_scaling_(read_scale(work, matmul.operation.d_scale, "D's scale"),
                   matmul.operation.d_amax),
        aux_scaling_(read_scale(work, matmul.operation.aux_scale, "the auxiliary matrix's scale"),
                     matmul.operation.aux_amax) {
    if (matmul.has_scale_vectors()) {
      a_scales_ = {"A's scales", matmul.operation.a_scale.pointer, CUDA_R_32F, matmul.product.m};
      b_scales_ = {"B's scales", matmul.operation.b_scale.pointer, CUDA_R_32F, matmul.product.n};
    }
    name_ranges(work);
  }

  /// Factors that differ between rows must not reach C, so the product cannot add it.
  [[nodiscard]] bool adds_c() const {
    return matmul_.has_alpha_vector() || matmul_.has_scale_vectors();
  }

  [[nodiscard]] bool does_anything() const {
    return adds_c() || matmul_.has(kBias | kRelu | kGelu | kAux) || d_scaling_.does_anything();
  }

  void apply(const Tile& tile, const Block& sums) {
    sums.type == CUDA_R_32F ? apply_as<float>(tile, sums) : apply_as<double>(tile, sums);
  }

  void finish(Work& work) const {
    d_scaling_.finish(work, "D's amax");
    aux_scaling_.finish(work, "the auxiliary matrix's amax");
  }

 private:
  template <class T>
  using Column = std::array<T, products::kLongestStagedSide>;

  template <class T>
  static Block block_of(Column<T>& column) {
    return {reinterpret_cast<std::byte*>(column.data()), sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F};
  }

  template <class T>
  static void load(const Matrices& from, const Tile& tile, std::int64_t column, Column<T>& to) {
    products::convert(from.at(tile.index, tile.row, column), block_of(to), tile.rows, 1);
  }

  void name_ranges(Work& work) const {
    const products::Product& product = matmul_.product;
    const auto name = [&](products::Use use, const Matrices& matrices, std::int64_t rows,
                          std::int64_t columns = 1) {
      products::name_ranges(work, use, matrices, rows, columns, product.count);
    };
    for (const Matrices* vector : {&alphas_, &betas_, &a_scales_, &b_scales_})
      if (vector->start != nullptr) name(&Work::reads, *vector, vector->leading);
    if (adds_c() && beta_ != 0) name(&Work::reads, product.c, product.m, product.n);
    if (matmul_.has(kBias)) name(&Work::reads, matmul_.bias, product.m);
    if (matmul_.has(kAux)) {
      name(matmul_.has(kRelu | kGelu) ? &Work::writes : &Work::reads, matmul_.aux,
           matmul_.has(kRelu | kReluGradient) ? (product.m + 7) / 8 : product.m, product.n);
    }
  }

  template <class T>
  void scale_and_add_c(const Tile& tile, const Block& sums) const {
    Column<T> alphas, betas, c;
    alphas.fill(1);
    betas.fill(1);
    if (alphas_.start != nullptr) load(alphas_, tile, 0, alphas);
    if (a_scales_.start != nullptr) load(a_scales_, tile, 0, alphas);
    if (betas_.start != nullptr) load(betas_, tile, 0, betas);
    const auto* b_scales = static_cast<const float*>(b_scales_.start);
    for (std::int64_t column = 0; column < tile.columns; ++column) {
      T* values = reinterpret_cast<T*>(sums.column(column));
      const T b_scale = b_scales != nullptr ? b_scales[tile.column + column] : 1;
      for (std::int64_t row = 0; row < tile.rows; ++row) values[row] *= alphas[row] * b_scale;
      if (beta_ == 0) continue;
      load(matmul_.product.c, tile, tile.column + column, c);
      for (std::int64_t row = 0; row < tile.rows; ++row)
        values[row] += betas[row] == 0 ? 0 : static_cast<T>(beta_) * betas[row] * c[row];
    }
  }

  template <class T>
  void activate(const Tile& tile, std::int64_t column, T* values) {
    const auto mask = [&] {
      const Block bytes = matmul_.aux.at(tile.index, tile.row / 8, column);
      return reinterpret_cast<std::uint8_t*>(bytes.start);
    };
    Column<T> inputs;
    if (matmul_.has(kRelu)) {
      if (matmul_.has(kAux)) write_relu_mask(values, mask(), tile.rows);
      apply_relu(values, tile.rows);
    } else if (matmul_.has(kReluGradient)) {
      apply_relu_mask(values, mask(), tile.rows);
    } else if (matmul_.has(kGelu)) {
      if (matmul_.has(kAux)) {
        std::copy_n(values, tile.rows, inputs.data());
        aux_scaling_.apply(inputs.data(), tile.rows);
        products::convert(block_of(inputs), matmul_.aux.at(tile.index, tile.row, column), tile.rows,
                          1);
      }
      products::run_widest<apply_gelu<T>>(values, tile.rows);
    } else if (matmul_.has(kGeluGradient)) {
      load(matmul_.aux, tile, column, inputs);
      products::run_widest<apply_gelu_gradient<T>>(values, inputs.data(), tile.rows);
    }
  }

  template <class T>
  void apply_as(const Tile& tile, const Block& sums) {
    if (adds_c()) scale_and_add_c<T>(tile, sums);
    Column<T> bias;
    if (matmul_.has(kBias)) load(matmul_.bias, tile, 0, bias);
    for (std::int64_t column = 0; column < tile.columns; ++column) {
      T* values = reinterpret_cast<T*>(sums.column(column));
      if (matmul_.has(kBias))
        for (std::int64_t row = 0; row < tile.rows; ++row) values[row] += bias[row];
      activate(tile, tile.column + column, values);
      d_scaling_.apply(values, tile.rows);
    }
  }

  const Matmul& matmul_;
  double beta_;
  // Vectors, as matrices of one column. Those that the call lacks have no start.
  Matrices alphas_;
  Matrices betas_;
  Matrices a_scales_;
  Matrices b_scales_;
  Scaling d_scaling_;
  Scaling aux_scaling_;
};

/// A bias's gradient is the sums of a matrix's rows, which are its product with a vector of ones.
void write_row_sums(Work& work, const Matmul& matmul, const Matrices& matrices, std::int64_t rows,
                    std::int64_t columns) {
  // With a leading dimension of 0, one byte serves as all of them.
  static constexpr std::int8_t kOne = 1;
  const Matrices ones{.start = &kOne, .type = CUDA_R_8I, .is_transposed = true, .is_on_host = true};
  products::compute(work,
                    {rows, 1, columns, matmul.product.count, matrices, ones, matmul.bias,
                     matmul.bias, matmul.product.arithmetic},
                    1, 0);
}

}  // namespace

void run_matmul(Work& work, const Matmul& matmul, Factors factors) {
  const products::Product& product = matmul.product;
  factors.alpha *= read_scale(work, matmul.operation.a_scale, "A's scale");
  factors.alpha *= read_scale(work, matmul.operation.b_scale, "B's scale");
  factors.beta *= read_scale(work, matmul.operation.c_scale, "C's scale");
  Epilogue epilogue(work, matmul, factors);
  products::Epilogue on_tile;
  if (epilogue.does_anything())
    on_tile = [&](const Tile& tile, const Block& sums) { epilogue.apply(tile, sums); };
  products::compute(work, product, factors.alpha, epilogue.adds_c() ? 0 : factors.beta, on_tile);
  epilogue.finish(work);
  if (matmul.has(kSumsOfA)) write_row_sums(work, matmul, product.a, product.m, product.k);
  if (matmul.has(kSumsOfB))
    write_row_sums(work, matmul, product.b.transposed(), product.n, product.k);
  if (matmul.has(kGradientOfBias)) write_row_sums(work, matmul, product.d, product.m, product.n);
}

}  // namespace anywarp::blaslt
