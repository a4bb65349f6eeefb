#include "libraries/sparse/bands.h"

#include <limits>

#include "libraries/common/openblas.h"
#include "libraries/sparse/pattern.h"

namespace anywarp::sparse {
namespace {

/// Of LAPACK's four forms of a function, the one for T.
template <class T, class... Forms>
auto form_for(Forms... forms) {
  constexpr int kPrecision = sizeof(std::real(T{})) == sizeof(float) ? 0 : 1;
  return std::get<(std::is_floating_point_v<T> ? 0 : 2) + kPrecision>(std::tuple(forms...));
}

/// Each view has a column for each system, and a row for each equation. One matrix may also have
/// many right-hand sides, and then its diagonals have one column.
struct Bands {
  std::vector<View> diagonals;  ///< from the lowest
  View x;
  const char* x_name;

  [[nodiscard]] int reach() const { return diagonals.size() / 2; }
  /// The rows that a diagonal has inside the matrix.
  [[nodiscard]] Stretch rows_in(int diagonal) const {
    const int shift = diagonal - reach();
    const int size = x.rows;
    return {std::min(std::max(-shift, 0), size), std::max(size - std::max(shift, 0), 0)};
  }
  template <class T>
  [[nodiscard]] static T& element(const View& view, int row, int system) {
    return view.row<T>(row)[system * view.column_step];
  }

  /// Both give false for a matrix that is singular.
  template <class T>
  bool solve_three(int system, int count, T* sides, std::vector<T>& copy) const {
    const int size = x.rows;
    copy.resize(std::size_t{3} * size);
    T* const starts[] = {copy.data(), copy.data() + size, copy.data() + std::size_t{2} * size};
    for (int diagonal = 0; diagonal < 3; ++diagonal) {
      for (auto [row, end] = rows_in(diagonal); row < end; ++row) {
        starts[diagonal][row] = element<T>(diagonals[diagonal], row, system);
      }
    }
    const auto solve = form_for<T>(OPENBLAS(LAPACKE_sgtsv_work), OPENBLAS(LAPACKE_dgtsv_work),
                                   OPENBLAS(LAPACKE_cgtsv_work), OPENBLAS(LAPACKE_zgtsv_work));
    return solve(LAPACK_COL_MAJOR, size, count, starts[0] + 1, starts[1], starts[2], sides, size) ==
           0;
  }
  template <class T>
  bool solve_five(int system, int count, T* sides, std::vector<T>& copy) const {
    // LAPACK keeps a band by columns, below two more rows for what pivoting fills in.
    constexpr std::size_t kHeight = 7;
    const int size = x.rows;
    copy.assign(kHeight * size, T{});
    for (int diagonal = 0; diagonal < 5; ++diagonal) {
      for (auto [row, end] = rows_in(diagonal); row < end; ++row) {
        copy[(row + diagonal - 2) * kHeight + 6 - diagonal] =
            element<T>(diagonals[diagonal], row, system);
      }
    }
    std::vector<lapack_int> pivots(size);
    const auto solve = form_for<T>(OPENBLAS(LAPACKE_sgbsv_work), OPENBLAS(LAPACKE_dgbsv_work),
                                   OPENBLAS(LAPACKE_cgbsv_work), OPENBLAS(LAPACKE_zgbsv_work));
    return solve(LAPACK_COL_MAJOR, size, 2, 2, count, copy.data(), kHeight, pivots.data(), sides,
                 size) == 0;
  }

  template <class T>
  void solve_some(const View& sides, int first, int end) const {
    // Right-hand sides go in fixed groups, since LAPACK has other code for one than for several.
    const bool is_shared = diagonals[0].columns == 1;
    std::vector<T> copy;
    for (int group = first; group < end; ++group) {
      const int system = is_shared ? 0 : group;
      const int count = std::min<std::int64_t>(group_size(), x.columns - group * group_size());
      T* const own = sides.row<T>(group * group_size());
      if (!(reach() == 1 ? solve_three(system, count, own, copy)
                         : solve_five(system, count, own, copy))) {
        std::fill_n(own, count * x.rows, as<T>(std::numeric_limits<double>::quiet_NaN()));
      }
    }
  }
  [[nodiscard]] std::int64_t group_size() const { return diagonals[0].columns == 1 ? 8 : 1; }

  void operator()(Work& work) const {
    constexpr const char* kNames[] = {"ds", "dl", "d", "du", "dw"};
    for (int diagonal = 0; diagonal <= 2 * reach(); ++diagonal) {
      const auto [first, end] = rows_in(diagonal);
      work.reads(diagonals[diagonal].some_rows(first, end).range(), kNames[diagonal + 2 - reach()]);
    }
    work.updates(x.range(), x_name);
    const Numbers sides = copy_of(work, x.transposed(), x.type);
    const std::int64_t groups = (x.columns + group_size() - 1) / group_size();
    share(work, groups, 8 * x.rows * x.columns, [&](int first, int end) {
      with_type(x.type, [&]<class T>(T) { solve_some<T>(sides, first, end); });
    });
    copy_numbers(work, sides, x.transposed());
  }
};

/// `shape` has the sizes and steps that the arrays share.
void solve_bands(cusparseHandle_t handle, std::initializer_list<Array> diagonals, Array x,
                 const char* x_name, View shape, int matrices) {
  const Handle& own = handle_of(handle);
  require(shape.rows >= 0 && shape.columns >= 0);
  if (shape.rows == 0 || shape.columns == 0) return;
  const auto view = [&](Array array, std::int64_t columns) {
    require(array.data != nullptr);
    return View{array.data, array.type, shape.rows, columns, shape.row_step, shape.column_step};
  };
  Bands bands{{}, view(x, shape.columns), x_name};
  for (const Array diagonal : diagonals) bands.diagonals.push_back(view(diagonal, matrices));
  run(own, bands);
}

}  // namespace

void gtsv(cusparseHandle_t handle, int m, int n, Array below, Array diagonal, Array above, Array b,
          int ldb, void*) {
  require(m >= 3 && ldb >= m);
  solve_bands(handle, {below, diagonal, above}, b, "B",
              {.rows = m, .columns = n, .column_step = ldb}, 1);
}

void gtsv_strided(cusparseHandle_t handle, int m, Array below, Array diagonal, Array above, Array x,
                  int batches, int stride, void*) {
  require(m >= 3 && stride >= m);
  solve_bands(handle, {below, diagonal, above}, x, "x",
              {.rows = m, .columns = batches, .column_step = stride}, batches);
}

void gtsv_interleaved(cusparseHandle_t handle, int algorithm, int m, Array below, Array diagonal,
                      Array above, Array x, int batches, void*) {
  require(algorithm >= 0 && algorithm <= 2);
  solve_bands(handle, {below, diagonal, above}, x, "x",
              {.rows = m, .columns = batches, .row_step = batches}, batches);
}

void gpsv_interleaved(cusparseHandle_t handle, int algorithm, int m, Array two_below, Array below,
                      Array diagonal, Array above, Array two_above, Array x, int batches, void*) {
  require(algorithm == 0);
  solve_bands(handle, {two_below, below, diagonal, above, two_above}, x, "x",
              {.rows = m, .columns = batches, .row_step = batches}, batches);
}

}  // namespace anywarp::sparse
