#!/usr/bin/env bash
# Host OpenMP in CUDA source shares its threads with code from g++.
# shellcheck source=../script_helpers.sh
source "$(dirname "$0")/../script_helpers.sh"

cat >from_gcc.cpp <<'END'
#include <omp.h>
int thread_in_gcc() { return omp_get_thread_num(); }
void count_in_gcc(volatile int* count) {
#pragma omp critical
  *count = *count + 1;
}
void region_in_gcc(void (*body)(int*), int* data) {
#pragma omp parallel num_threads(3)
  body(data);
}
END
cat >main.cu <<'END'
#include <assert.h>
#include <stdio.h>
#include <omp.h>
int thread_in_gcc();
void count_in_gcc(volatile int*);
void region_in_gcc(void (*)(int*), int*);
#define PRAGMA(text) _Pragma(#text)
__global__ void add(int* sum, int value) { atomicAdd(sum, value); }

// Each step runs once, and the last one's value is kept.
#define LOOP(...)                                                                   \
  {                                                                                 \
    int visits[100] = {};                                                           \
    Index last = 0, sum = 0;                                                        \
    PRAGMA(omp parallel for lastprivate(last) reduction(+ : sum) __VA_ARGS__)       \
    for (Index i = 0; i < count; ++i) ++visits[i], sum += last = i;                 \
    for (Index i = 0; i < 100; ++i) assert(visits[i] == (i < count));               \
    assert(last == count - 1 && sum == count * (count - 1) / 2);                    \
  }
template <class Index>
void loops(Index count) {
  LOOP() LOOP(schedule(static, 3)) LOOP(schedule(static, 1 << 30)) LOOP(schedule(dynamic, 2))
  LOOP(schedule(guided)) LOOP(schedule(runtime)) LOOP(schedule(auto)) LOOP(if (count > 50))
}

struct Counted {
  static int alive;
  Counted() { __atomic_add_fetch(&alive, 1, __ATOMIC_RELAXED); }
  Counted(const Counted&) : Counted() {}
  ~Counted() { __atomic_sub_fetch(&alive, 1, __ATOMIC_RELAXED); }
};
int Counted::alive;

int fibonacci(int n) {
  if (n < 2) return n;
  int a, b;
  Counted copied;
#pragma omp task shared(a) firstprivate(copied) untied if (n > 4)
  {
#pragma omp taskyield
    a = fibonacci(n - 1);
  }
#pragma omp task shared(b) final(n < 6)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}

int main() {
  omp_set_num_threads(4);
  const int counts[] = {1, 3, 4, 99};
  for (int count : counts) loops<int>(count), loops<unsigned long>(count);

  int *sum, next = 0, chain = 1, sections = 0, inner = 0;
  volatile int count = 0;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;
  omp_set_max_active_levels(2);
#pragma omp parallel
  {
    assert(omp_get_num_threads() == 4 && thread_in_gcc() == omp_get_thread_num());
    add<<<1, 1>>>(sum, 1 << omp_get_thread_num());
    for (int i = 0; i < 2000; ++i) {
      count_in_gcc(&count);
#pragma omp critical
      count = count + 1;
    }
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 10; ++i) {
#pragma omp parallel for num_threads(2) schedule(dynamic) reduction(+ : inner)
      for (int j = 0; j < 3; ++j) ++inner;
#pragma omp ordered
      assert(next++ == i);
    }
    int value = 0;
#pragma omp single copyprivate(value)
    value = fibonacci(12);
    assert(value == 144);
#pragma omp sections reduction(| : sections)
    {
      sections |= 1;
#pragma omp section
      sections |= 2;
    }
#pragma omp master
    for (int i = 0; i < 5; ++i) {
#pragma omp task depend(inout : chain) depend(in : next)
      chain = chain * 10 + i;
    }
  }
  assert(cudaDeviceSynchronize() == cudaSuccess && *sum == 15);
  assert(count == 16000 && inner == 30 && sections == 3 && chain == 101234 && Counted::alive == 0);

  int owners[3] = {};
  region_in_gcc([](int* owners) {
#pragma omp for
    for (int i = 0; i < 3; ++i) owners[i] = omp_get_thread_num();
  }, owners);
  printf("%d %d %d\n", owners[0], owners[1], owners[2]);
}
END

export OMP_WAIT_POLICY=passive OMP_SCHEDULE=dynamic,5
g++ -fopenmp -c from_gcc.cpp
anywarp-cc -Xcompiler -fopenmp,-flto,-fno-gnu-unique -c main.cu
anywarp-cc -Xcompiler -fopenmp main.o from_gcc.o
prints '0 1 2' ./a.out
anywarp-cc -ccbin g++ main.o from_gcc.o -lgomp
prints '0 1 2' ./a.out

cat >add.h <<'END'
#include <unistd.h>
static void add_slowly(int* total) {
#pragma omp critical(totals)
  {
    const int old = *total;
    usleep(100);
    *total = old + 1;
  }
}
END
for compiler in gcc clang; do
  printf '#include "add.h"\nvoid add_in_%s(int* total) { add_slowly(total); }\n' $compiler >$compiler.cpp
done
cat >critical.cu <<'END'
#include "add.h"
void add_in_gcc(int*), add_in_clang(int*);
int main() {
  int total = 0;
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (int i = 0; i < 300; ++i) (i % 3 == 0 ? add_slowly : i % 3 == 1 ? add_in_gcc : add_in_clang)(&total);
  printf("%d\n", total);
}
END
g++ -fopenmp -c gcc.cpp
anywarp-cc -Xcompiler -fopenmp critical.cu clang.cpp gcc.o
prints 300 ./a.out

# A region is no part of a lambda's name, so the lambdas inside and outside it must be told apart.
cat >lambdas.cu <<'END'
template <class Body> __global__ void show(Body body) { printf("%d", body()); }
#define SHOW(number) show<<<1, 1>>>([] __device__ { return number; });
#define BOTH SHOW(1) _Pragma("omp parallel num_threads(1)") SHOW(2)
int main() {
  BOTH
  return cudaDeviceSynchronize();
}
END
prints 12 anywarp run -Xcompiler -fopenmp lambdas.cu
