// Plain arithmetic on dense matrices.
#include "trial.h"

Dense operator*(const Dense& a, const Dense& b) {
  Dense product{a.rows, b.columns};
  for (int j = 0; j < b.columns; ++j) {
    for (int p = 0; p < a.columns; ++p) {
      const Z y = b(p, j);
      if (y == 0.0) continue;
      for (int i = 0; i < a.rows; ++i) product(i, j) += a(i, p) * y;
    }
  }
  return product;
}

Dense operator*(Z factor, Dense a) {
  for (Z& value : a.values) value *= factor;
  return a;
}

Dense operator+(Dense a, const Dense& b) {
  for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] += b.values.at(i);
  return a;
}

Dense op(cublasOperation_t operation, const Dense& a) {
  if (operation == CUBLAS_OP_N) return a;
  Dense result{a.columns, a.rows};
  for (int j = 0; j < a.columns; ++j) {
    for (int i = 0; i < a.rows; ++i)
      result(j, i) = operation == CUBLAS_OP_C ? conj(a(i, j)) : a(i, j);
  }
  return result;
}

Dense identity(int n) {
  Dense result{n, n};
  for (int i = 0; i < n; ++i) result(i, i) = 1;
  return result;
}

Dense mirrored(const Dense& triangle, cublasOperation_t mirror) {
  Dense whole = triangle + op(mirror, triangle);
  for (int i = 0; i < whole.rows; ++i) whole(i, i) /= 2;
  return whole;
}
