#include "libraries/solver/dense/svd.h"

#include <climits>

#include "libraries/solver/dense/lapack.h"

namespace anywarp::solver {
namespace {

/// The outputs take as many values and vectors as they have room for, which may be none.
struct Svd {
  Matrix a;
  Matrix s;
  Matrix u;
  Matrix v;
  bool is_v_adjoint = false;

  void name_ranges(Work& work) const {
    work.reads(a.range(), "A");
    work.writes(s.range(), "S");
    work.writes(u.range(), "U");
    work.writes(v.range(), is_v_adjoint ? "VT" : "V");
  }
};

/// Gives devInfo. For a failure, Jacobi's method has one more than the number of values.
int decompose(const Svd& svd, bool is_jacobi = false) {
  if (!is_finite(svd.a)) {
    for (const Matrix& output : {svd.s, svd.u, svd.v}) fill_with_nan(output);
    return svd.s.rows + (is_jacobi ? 1 : 0);
  }
  const Scratch a(svd.a);
  const cudaDataType type = a.type();
  const int m = a.rows;
  const int n = a.columns;
  const int k = std::min(m, n);
  const int v_count = svd.is_v_adjoint ? svd.v.rows : svd.v.columns;
  const bool has_vectors = !svd.u.is_empty() || !svd.v.is_empty();
  const bool is_full = std::max(svd.u.columns, v_count) > k;
  const char job = !has_vectors ? 'N' : is_full ? 'A' : 'S';
  const Scratch s(svd.s.type(), k);
  const Scratch u(type, has_vectors ? m : 0, is_full ? m : k);
  const Scratch vt(type, !has_vectors ? 0 : is_full ? n : k, n);
  const int real_count = has_vectors ? std::max((5 * k) + 7, (2 * (m + n)) + 1) : 7;
  const Scratch reals(s.type(), is_complex(type) ? real_count : 0, k);
  std::vector<int> integers(8 * k);
  const int info = with_workspace(type, [&](Pointer space, int size) {
    if (is_complex(type)) {
      return LAPACK_COMPLEX(type, gesdd, job, m, n, Pointer(a), m, Pointer(s), Pointer(u),
                            u.leading, Pointer(vt), vt.leading, space, size, Pointer(reals),
                            integers.data());
    }
    return LAPACK_REAL(type, gesdd, job, m, n, Pointer(a), m, Pointer(s), Pointer(u), u.leading,
                       Pointer(vt), vt.leading, space, size, integers.data());
  });
  copy(s, svd.s);
  copy(u, svd.u);
  svd.is_v_adjoint ? copy(vt, svd.v) : copy_adjoint(vt, svd.v);
  return info;
}

std::function<double()> residual_measure(const Matrix& matrix) {
  return [a = std::make_shared<Scratch>(matrix)] {
    const int k = std::min(a->rows, a->columns);
    const Scratch s(real_of(a->type()), k);
    const Scratch u(a->type(), a->rows, k);
    const Scratch v(a->type(), a->columns, k);
    decompose({*a, s, u, v});
    return residual_of(*a, v, u, s);
  };
}

/// `position` is that of `m`, which `n`, `A` and `lda` follow.
Matrix input_of(const Call& call, Size m, Size n, Strided a, int position) {
  call.demand(m >= 0, position);
  call.demand(n >= 0, position + 1);
  const Matrix matrix = call.matrix(a.array, m, n, a.leading, position + 3);
  const double k = std::min(m, n);
  require_at_most(std::max(m, n), kMostBlocked);
  require_at_most((k * ((5 * k) + (2 * (m + n)))) + (64 * (m + n)), INT_MAX);
  return matrix;
}

/// Empty if there are to be no vectors.
Matrix vectors_of(const Call& call, bool is_wanted, Strided output, Size rows, Size columns,
                  int position) {
  return is_wanted ? call.matrix(output.array, rows, columns, output.leading, position) : Matrix{};
}

void submit_one(const Call& call, const Svd& svd, const std::shared_ptr<Jacobi>& jacobi = {}) {
  call.submit([=](Work& work) {
    if (svd.a.is_empty()) return 0;
    svd.name_ranges(work);
    if (jacobi) jacobi->keep(residual_measure(svd.a));
    return decompose(svd, jacobi != nullptr);
  });
}

/// Gives each member's devInfo, and its residual if there is a place for that.
void decompose_batch(Work& work, int count, const std::function<Svd(Size)>& member, int* infos,
                     double* residuals) {
  const Matrix shape = member(0).a;
  std::fill_n(infos, count, 0);
  if (shape.is_empty()) return;
  for (int i = 0; i < count; ++i) member(i).name_ranges(work);
  for_batch(work, count, std::max(shape.rows, shape.columns), [&](Size i) {
    const Svd svd = member(i);
    infos[i] = decompose(svd, true);
    if (residuals == nullptr) return;
    residuals[i] =
        svd.u.is_empty() ? residual_measure(svd.a)() : residual_of(svd.a, svd.v, svd.u, svd.s);
  });
}

}  // namespace

void gesvd(const Call& call, char u_job, char v_job, Size m, Size n, Strided a, Array s, Strided u,
           Strided v) {
  constexpr std::string_view kJobs = "ASON";
  call.demand(kJobs.find(u_job) != std::string_view::npos, 1);
  call.demand(kJobs.find(v_job) != std::string_view::npos && (u_job != 'O' || v_job != 'O'), 2);
  Svd svd{.a = input_of(call, m, n, a, 3), .s = column_of(s, n), .is_v_adjoint = true};
  call.demand(m >= n || m == 0, 0);
  svd.u = vectors_of(call, u_job == 'A' || u_job == 'S', u, m, u_job == 'A' ? m : n, 9);
  svd.v = vectors_of(call, v_job == 'A' || v_job == 'S', v, n, n, 11);
  if (u_job == 'O') svd.u = svd.a;
  if (v_job == 'O') svd.v = svd.a.part(0, 0, n, n);
  submit_one(call, svd);
}

void gesvdj(const Call& call, cusolverEigMode_t mode, int is_thin, Size m, Size n, Strided a,
            Array s, Strided u, Strided v, const std::shared_ptr<Jacobi>& jacobi) {
  const bool has_vectors = call.wants_vectors(mode, 1);
  const Size k = std::min(m, n);
  if (jacobi) {
    call.checking_queries().demand(m >= 0, 3);
    call.checking_queries().demand(n >= 0, 4);
    call.demand(a.leading >= m, 6);
    // Even where there are to be no vectors.
    call.demand(u.leading >= m, 9);
    call.demand(v.leading >= n, 11);
  }
  submit_one(call,
             {input_of(call, m, n, a, 3), column_of(s, k),
              vectors_of(call, has_vectors, u, m, is_thin ? k : m, 9),
              vectors_of(call, has_vectors, v, n, is_thin ? k : n, 11)},
             jacobi);
}

void gesvdp(const Call& call, cusolverEigMode_t mode, int is_thin, Size m, Size n, Strided a,
            Array s, Strided u, Strided v, double* error) {
  gesvdj(call, mode, is_thin, m, n, a, s, u, v, nullptr);
  // The method here needs no perturbation.
  if (error != nullptr) *error = 0;
}

void gesvdr(Call call, char u_job, char v_job, Size m, Size n, Size rank, Size oversampling,
            Size iterations, Strided a, Array s, Strided u, Strided v) {
  call = call.checking_queries();
  const auto wants = [&](char job, int position) {
    call.demand(std::string_view("SsNn").find(job) != std::string_view::npos, position);
    return job == 'S' || job == 's';
  };
  const bool has_u = wants(u_job, 2);
  const bool has_v = wants(v_job, 3);
  call.demand(rank >= 0, 6);
  call.demand(oversampling >= 0 && rank + oversampling <= std::min(m, n), 7);
  call.demand(iterations >= 0, 8);
  submit_one(call,
             {input_of(call, m, n, a, 8), column_of(s, rank),
              vectors_of(call, has_u, u, m, rank, 16), vectors_of(call, has_v, v, n, rank, 19)});
}

void gesvdj_batch(const Call& call, cusolverEigMode_t mode, int m, int n, Strided a, Array s,
                  Strided u, Strided v, int count, const std::shared_ptr<Jacobi>& jacobi) {
  // NVIDIA's takes nothing larger.
  constexpr int kLargest = 32;
  const bool has_vectors = call.wants_vectors(mode, 1);
  call.demand(m <= kLargest, 2);
  call.demand(n <= kLargest, 3);
  const int k = std::min(m, n);
  const Svd first{input_of(call, m, n, a, 2), column_of(s, k),
                  vectors_of(call, has_vectors, u, m, m, 8),
                  vectors_of(call, has_vectors, v, n, n, 10)};
  call.demand(count >= 0, 15);
  call.submit_batch(count, [=](Work& work, int* infos) {
    jacobi->keep(nullptr);
    const auto member = [&](Size i) {
      return Svd{first.a.after(i * a.leading * n), first.s.after(i * k),
                 first.u.after(i * u.leading * m), first.v.after(i * v.leading * n)};
    };
    decompose_batch(work, count, member, infos, nullptr);
  });
}

void gesvda(const Call& call, cusolverEigMode_t mode, int rank, int m, int n, Strided a, Strided s,
            Strided u, Strided v, double* residuals, int count) {
  const bool has_vectors = call.wants_vectors(mode, 1);
  call.demand(rank >= 0 && rank <= n, 2);
  call.demand(m >= n, 3);
  const Matrix matrix = input_of(call, m, n, a, 3);
  const Svd first{matrix, column_of(s.array, rank), vectors_of(call, has_vectors, u, m, rank, 11),
                  vectors_of(call, has_vectors, v, n, rank, 14)};
  call.demand(a.stride >= a.leading * n, 7);
  call.demand(s.stride >= rank, 9);
  call.demand(!has_vectors || u.stride >= u.leading * rank, 12);
  call.demand(!has_vectors || v.stride >= v.leading * rank, 15);
  call.demand(count >= 0, 20);
  call.submit_batch(
      count,
      [=](Work& work, int* infos) {
        const auto member = [&](Size i) {
          return Svd{first.a.after(i * a.stride), first.s.after(i * s.stride),
                     first.u.after(i * u.stride), first.v.after(i * v.stride)};
        };
        decompose_batch(work, count, member, infos, residuals);
      },
      residuals != nullptr);
}

}  // namespace anywarp::solver
