// Host and device parse the source separately, and must come to the same kernels, types and values.
#include <cfloat>
#include <cstddef>
#include <cstring>
#include <functional>
#include <type_traits>

#include "../harness/expect_in_kernels.h"

// Lambdas

__device__ int last_run;

template <class Body>
__global__ void run_body(Body body) {
  body();
}

__global__ void has_run(int number, int line) { expect(last_run == number, line); }

#define EXPECT_RUNS(number, ...)   \
  run_body<<<1, 1>>>(__VA_ARGS__); \
  has_run<<<1, 1>>>(number, __LINE__)

#ifdef __CUDA_ARCH__
#define IS_DEVICE_PASS 1
#define ON_HOST()
#else
#define IS_DEVICE_PASS 0
#define ON_HOST() [] { fflush(stdout); }()
#endif

#define RUN_TWO(first, second)                             \
  EXPECT_RUNS(first, [] __device__ { last_run = first; }); \
  ON_HOST();                                               \
  EXPECT_RUNS(second, [] __device__ { last_run = second; })

#define WITHIN_LAMBDAS(first, second)                                \
  ON_HOST();                                                         \
  [] { EXPECT_RUNS(first, [] __device__ { last_run = first; }); }(); \
  [] { EXPECT_RUNS(second, [] __device__ { last_run = second; }); }()

template <class Body>
struct Wrapped {
  Body body;
  __device__ void operator()() { body(); }
};

template <class Number>
void lambdas(Number number) {
  ON_HOST();
  EXPECT_RUNS(number, [=] __device__ { last_run = number; });
  EXPECT_RUNS(number + 1, [=] __host__ __device__ {
#ifdef __CUDA_ARCH__
    last_run = number + 1;
#else
    (void)number;
#endif
  });
  RUN_TWO(1, 2);
  WITHIN_LAMBDAS(3, 4);
#if IS_DEVICE_PASS
  const auto twin = [] __device__ { last_run = 5; };
#else
  const auto twin = [] __device__ {};
#endif
  EXPECT_RUNS(5, Wrapped<decltype(twin)>{twin});
}

// Layouts

struct Slot {
  char tag;
  alignas(std::max_align_t) int aligned;
  alignas(__BIGGEST_ALIGNMENT__) char biggest;
  long double wide[2];
#ifdef __OPTIMIZE__
  int only_if_optimized[8];
#endif
  char padded[sizeof(_Atomic(char3))];
  char digits[LDBL_MANT_DIG];
  int last;
};

__device__ long double thirds[2] = {1.0L / 3, -2.0L / 3};

__global__ void layouts(Slot by_value, Slot* slots, size_t size) {
  EXPECT(sizeof(Slot) == size && by_value.last == 7 && slots[1].last == 7);
  EXPECT(by_value.wide[1] == -2.5 && thirds[threadIdx.x + 1] == -2.0 / 3);
  slots[0].wide[0] = by_value.wide[1] * 0.5L + 1;
  slots[0].wide[1] = DBL_TRUE_MIN * (threadIdx.x + 1);
  slots[1].wide[0] = slots[1].wide[1] / threadIdx.x;
  EXPECT(sizeof threadIdx == sizeof(uint3));
}

// Tables

struct Entry {
  char name[4];
  const char* text;
  double weight;
};

namespace tables {
__device__ const Entry kEntries[2] = {{"a", "first", 1.5}, {"b", "second", 2.5}};
}
static __constant__ const int kPrimes[4] = {2, 3, 5, 7};
template <class Number>
__device__ const Number kPair[2] = {1, 2};
// Too large for constant memory.
__device__ const int kLarge[40000] = {1, 2, 3};
static __device__ const int kOnlyCopied = 9;
struct Link {
  int number;
  int (*function)();
  const Link* next;
};
__device__ int only_on_device() { return 1; }
__device__ const Link kLast = {3, only_on_device, nullptr};
__device__ const Link kMiddle = {2, only_on_device, &kLast};
__device__ const Link kFirst[1] = {{1, nullptr, &kMiddle}};
__device__ int changing[2] = {1, 2};

__global__ void tables_on_device() {
  EXPECT(kLarge[threadIdx.x + 2] == 3 && __isGlobal(kLarge + threadIdx.x));
}

// Traits

struct Twice {
  __device__ long operator()(int number) const noexcept { return 2 * number; }
};
struct Derived : Twice {};
template <class Base>
struct Mixin : Base {};
template <class T>
struct Partial;
template <class T>
struct Partial<T*> : Mixin<Twice> {};
struct BySide {
  float operator()(float number) const { return number; }
  __device__ double operator()(double number) const { return number; }
};
struct Plain {};
__device__ int weight_of(Plain /*plain*/) { return 1; }

template <class T>
auto has_weight(int) -> decltype(weight_of(T()), std::true_type());
template <class T>
std::false_type has_weight(...);

// Linters read this without anywarp's plugin.
#if __has_attribute(anywarp_shared)
static_assert(std::is_invocable_v<Twice, int> && !std::is_invocable_v<Twice, char*>);
static_assert(std::is_invocable_v<Mixin<Derived>, int> && std::is_invocable_v<Partial<int*>, int>);
static_assert(std::is_same_v<std::invoke_result_t<BySide, float>, float>);
static_assert(std::is_nothrow_invocable_v<const Derived&, int>);
static_assert(std::is_same_v<std::invoke_result_t<Twice, int>, long>);
static_assert(std::is_invocable_v<std::reference_wrapper<Twice>, int>);
static_assert(decltype(has_weight<Plain>(0))::value && !decltype(has_weight<Twice>(0))::value);

/// Its signature is checked as for both sides, and then it is a host function again.
template <class Functor>
auto on_host(Functor /*functor*/) -> decltype(Functor()(1)) {
  return fflush(stdout) + 3;
}
long from_host() { return on_host(Twice()); }
#else
long from_host();
#endif

__global__ void holds_on_host(bool holds, int line) { expect(holds, line); }
#define EXPECT_ON_HOST(...) holds_on_host<<<1, 1>>>((__VA_ARGS__), __LINE__)

int main(int one, char** /*arguments*/) {
  lambdas(10);
  lambdas(20L);

  Slot* slots = nullptr;
  cudaMallocManaged(&slots, 2 * sizeof(Slot));
  slots[1].last = 7;
  slots[1].wide[1] = -2.5;
  layouts<<<1, 1>>>(slots[1], slots, sizeof(Slot));
  cudaDeviceSynchronize();
  EXPECT_ON_HOST(slots[0].wide[0] == -0.25 && slots[0].wide[1] == DBL_TRUE_MIN &&
                 slots[1].wide[0] == -INFINITY);

  tables_on_device<<<1, 1>>>();
  const Entry& entry = tables::kEntries[one];
  EXPECT_ON_HOST(entry.name[0] == 'b' && strcmp(entry.text, "second") == 0 && entry.weight == 2.5);
  EXPECT_ON_HOST(kPrimes[one] == 3 && kPair<char>[one] == 2 && kPair<float>[one] == 2);
  EXPECT_ON_HOST(kLarge[one] == 2 && changing[one] == 0);
  EXPECT_ON_HOST(kFirst[one - 1].next->next->number == 3);
  int copied = 0;
  cudaMemcpyFromSymbol(&copied, kOnlyCopied, sizeof copied);
  EXPECT_ON_HOST(copied == 9);

  EXPECT_ON_HOST(from_host() == 3);
  return verdict();
}
