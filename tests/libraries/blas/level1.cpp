// Level 1, with its Ex forms.
#include <cmath>

#include "trial.h"

namespace {

constexpr int kLong = 150000;

/// Chooses whether to call the Ex form, which may then have halves. Gives the type of arithmetic.
cudaDataType choose_form(Trial& t, bool& is_ex) {
  is_ex = t.one_in(2);
  const cudaDataType execution = t.type;
  if (is_ex && t.type == CUDA_R_32F && !t.one_in(3))
    t.type = t.one_in(2) ? CUDA_R_16F : CUDA_R_16BF;
  return execution;
}

/// A vector that is only read may also repeat one element.
Operand& input(Trial& t, int n) {
  if (!t.one_in(8)) return t.vector(n, t.increment());
  Operand& x = t.vector(n, 0);
  x.assign({n, 1, std::vector<Z>(n, t.noise(1, 1)(0, 0))});
  return x;
}

void axpy(Trial& t) {
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const int n = t.size(kLong);
  Operand &alpha = t.factor(execution), &x = input(t, n), &y = t.vector(n, t.increment());
  y.expect((alpha.value(0, 0) * x.value) + y.value, 2);
  t.run("axpy", [&] {
    return is_ex ? SIZED(AxpyEx, n, alpha, execution, x, x.type, x.ld, y, y.type, y.ld, execution)
                 : ALL(axpy, n, alpha, x, x.ld, y, y.ld);
  });
}

void copy_or_swap(Trial& t) {
  bool is_ex = false;
  choose_form(t, is_ex);
  const bool is_swap = t.one_in(2);
  const int n = t.size(kLong);
  Operand &x = is_swap ? t.vector(n, t.increment()) : input(t, n), &y = t.vector(n, t.increment());
  y.after = x.value;
  if (is_swap) {
    x.after = y.value;
    return t.run("swap", [&] {
      return is_ex ? SIZED(SwapEx, n, x, x.type, x.ld, y, y.type, y.ld)
                   : ALL(swap, n, x, x.ld, y, y.ld);
    });
  }
  y.spoil();
  t.run("copy", [&] {
    return is_ex ? SIZED(CopyEx, n, x, x.type, x.ld, y, y.type, y.ld)
                 : ALL(copy, n, x, x.ld, y, y.ld);
  });
}

void scal(Trial& t) {
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const bool is_mixed = !is_ex && t.is_complex() && t.one_in(2);
  const int n = t.size(kLong);
  Operand &alpha = t.factor(is_mixed ? t.real_type() : execution), &x = t.vector(n, t.increment());
  if (x.ld > 0) x.expect(alpha.value(0, 0) * x.value, 2);
  t.run("scal", [&] {
    if (is_mixed) return EITHER(SIZED, Csscal, Zdscal, n, alpha, x, x.ld);
    return is_ex ? SIZED(ScalEx, n, alpha, execution, x, x.type, x.ld, execution)
                 : ALL(scal, n, alpha, x, x.ld);
  });
}

void rot(Trial& t) {
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const bool is_mixed = t.is_complex() && (is_ex || t.one_in(2));
  const int n = t.size(kLong);
  Operand &c = t.numbers(t.real_type()), &s = t.numbers(is_mixed ? t.real_type() : t.type);
  Operand &x = t.vector(n, t.increment()), &y = t.vector(n, t.increment());
  x.expect((c.value(0, 0) * x.value) + (s.value(0, 0) * y.value), 2);
  y.expect((c.value(0, 0) * y.value) + (-conj(s.value(0, 0)) * x.value), 2);
  t.run("rot", [&] {
    if (is_ex) return SIZED(RotEx, n, x, x.type, x.ld, y, y.type, y.ld, c, s, s.type, execution);
    return is_mixed ? EITHER(SIZED, Csrot, Zdrot, n, x, x.ld, y, y.ld, c, s)
                    : ALL(rot, n, x, x.ld, y, y.ld, c, s);
  });
}

/// The matrix that rotm's five numbers stand for.
Dense rotation_of(const Dense& param) {
  const Z flag = param(0, 0);
  if (flag == -2.0) return identity(2);
  if (flag == 0.0) return {2, 2, {1, param(2, 0), param(3, 0), 1}};
  if (flag == 1.0) return {2, 2, {param(1, 0), -1, 1, param(4, 0)}};
  return {2, 2, {param(1, 0), param(2, 0), param(3, 0), param(4, 0)}};
}

void rotm(Trial& t) {
  t.make_real();
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const int n = t.size(kLong);
  Operand &param = t.numbers(t.type, 5), &x = t.vector(n, t.increment()),
          &y = t.vector(n, t.increment());
  param.after(0, 0) = param.value(0, 0) = t.between(-2, 1);
  const Dense h = rotation_of(param.value);
  x.expect((h(0, 0) * x.value) + (h(0, 1) * y.value), 2);
  y.expect((h(1, 0) * x.value) + (h(1, 1) * y.value), 2);
  t.run("rotm", [&] {
    return is_ex ? SIZED(RotmEx, n, x, x.type, x.ld, y, y.type, y.ld, param, param.type, execution)
                 : REAL(rotm, n, x, x.ld, y, y.ld, param);
  });
}

void rotg(Trial& t) {
  const bool is_ex = !t.is_complex() && t.one_in(2);
  Operand &a = t.numbers(t.type), &b = t.numbers(t.type), &c = t.numbers(t.real_type()),
          &s = t.numbers(t.type);
  const Z f = a.value(0, 0), g = b.value(0, 0);
  const Z lead = t.is_complex() || abs(f) > abs(g) ? f : g;
  const Z r = lead / abs(lead) * std::hypot(abs(f), abs(g));
  const Z cosine = f / r, sine = conj(g / r);
  a.expect({1, 1, {r}}, 2);
  if (!t.is_complex()) b.expect({1, 1, {abs(f) > abs(g) ? sine : 1.0 / cosine}}, 2);
  c.spoil(), c.expect({1, 1, {cosine}}, 2);
  s.spoil(), s.expect({1, 1, {sine}}, 2);
  t.run("rotg", [&] {
    return is_ex ? NARROW(RotgEx, a, b, t.type, c, s, t.type, t.type)
                 : ALL_NARROW(rotg, a, b, c, s);
  });
}

void rotmg(Trial& t) {
  t.make_real();
  const bool is_ex = t.one_in(2);
  Operand &d1 = t.numbers(t.type), &d2 = t.numbers(t.type), &x = t.numbers(t.type),
          &y = t.numbers(t.type), &param = t.numbers(t.type, 5);
  for (Operand* weight : {&d1, &d2}) weight->assign(weight->value + (2.0 * identity(1)));
  for (Operand* result : {&d1, &d2, &x, &param}) result->expect_anything();
  t.run("rotmg", [&] {
    return is_ex ? NARROW(RotmgEx, d1, t.type, d2, t.type, x, t.type, y, t.type, param, t.type,
                          t.type)
                 : EITHER(NARROW, Srotmg, Drotmg, d1, d2, x, y, param);
  });
  const Dense h = rotation_of(param.after);
  t.expect_near("H x", h * Dense{2, 1, {x.value(0, 0), y.value(0, 0)}}, {2, 1, {x.after(0, 0), 0}},
                4);
  const Dense weights{2, 2, {d1.after(0, 0), 0, 0, d2.after(0, 0)}};
  t.expect_near("H' D H", op(CUBLAS_OP_T, h) * weights * h,
                {2, 2, {d1.value(0, 0), 0, 0, d2.value(0, 0)}}, 4);
}

void dot(Trial& t) {
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const bool conjugates = t.one_in(2);
  const int n = t.size(kLong);
  Operand &x = t.vector(n, t.increment()), &y = input(t, n), &result = t.numbers(t.type);
  result.spoil();
  result.expect(op(conjugates ? CUBLAS_OP_C : CUBLAS_OP_T, x.value) * y.value, 4 * n);
  t.run("dot", [&] {
    if (!is_ex)
      return conjugates ? EACH(dot, dotc, n, x, x.ld, y, y.ld, result)
                        : EACH(dot, dotu, n, x, x.ld, y, y.ld, result);
    return conjugates
               ? SIZED(DotcEx, n, x, x.type, x.ld, y, y.type, y.ld, result, t.type, execution)
               : SIZED(DotEx, n, x, x.type, x.ld, y, y.type, y.ld, result, t.type, execution);
  });
}

double size_of(Z value) { return std::abs(value.real()) + std::abs(value.imag()); }

void nrm2_or_asum(Trial& t) {
  bool is_ex = false;
  const cudaDataType execution = choose_form(t, is_ex);
  const bool is_norm = t.one_in(2);
  const int n = t.size(kLong);
  Operand &x = t.vector(n, t.increment()),
          &result = t.numbers(is_norm || t.is_complex() ? t.real_type() : execution);
  const cudaDataType norm_execution = t.is_complex() ? result.type : execution;
  double sum = 0;
  for (const Z value : x.value.values) sum += x.ld < 0 ? 0 : is_norm ? norm(value) : size_of(value);
  result.spoil();
  result.expect({1, 1, {is_norm ? std::sqrt(sum) : sum}}, n);
  t.run(is_norm ? "nrm2" : "asum", [&] {
    if (is_ex)
      return is_norm ? SIZED(Nrm2Ex, n, x, x.type, x.ld, result, result.type, norm_execution)
                     : SIZED(AsumEx, n, x, x.type, x.ld, result, result.type, execution);
    if (!t.is_complex())
      return is_norm ? REAL(nrm2, n, x, x.ld, result) : REAL(asum, n, x, x.ld, result);
    return is_norm ? EITHER(SIZED, Scnrm2, Dznrm2, n, x, x.ld, result)
                   : EITHER(SIZED, Scasum, Dzasum, n, x, x.ld, result);
  });
}

void amax_or_amin(Trial& t) {
  bool is_ex = false;
  choose_form(t, is_ex);
  const bool is_max = t.one_in(2);
  const int n = t.size(kLong);
  Operand &x = t.vector(n, t.increment()), &result = t.numbers(t.is_wide ? CUDA_R_64I : CUDA_R_32I);
  // Whole numbers have exact sizes, and there are ties.
  Dense values = Z(n / 4 + 2) * x.value;
  for (Z& value : values.values) value = Z(std::round(value.real()), std::round(value.imag()));
  x.assign(values);
  int best = n > 0 && x.ld > 0 ? 1 : 0;
  for (int i = 1; best != 0 && i < n; ++i) {
    const double gain = size_of(x.value(i, 0)) - size_of(x.value(best - 1, 0));
    if (is_max ? gain > 0 : gain < 0) best = i + 1;
  }
  result.spoil();
  result.expect({1, 1, {Z(best)}}, 0);
#define INDEX(name)                                                       \
  (t.is_complex() ? EITHER(SIZED, Ic##name, Iz##name, n, x, x.ld, result) \
                  : EITHER(SIZED, Is##name, Id##name, n, x, x.ld, result))
  t.run(is_max ? "amax" : "amin", [&] {
    if (!is_ex) return is_max ? INDEX(amax) : INDEX(amin);
    return is_max ? SIZED(IamaxEx, n, x, x.type, x.ld, result)
                  : SIZED(IaminEx, n, x, x.type, x.ld, result);
  });
}

}  // namespace

std::vector<Test> level1_tests() {
  return {axpy, copy_or_swap, scal, rot, rotm, rotg, rotmg, dot, nrm2_or_asum, amax_or_amin};
}
