// What C++ leaves undefined and programs count on. The values are those of nvcc's build on an H100,
// but where a comment says that nvcc's are arbitrary.
#include <cfloat>
#include <climits>
#include <cmath>

#include "../harness/expect_in_kernels.h"

/// Hides a value from the optimiser.
template <class T>
__host__ __device__ T late(T value) {
  volatile T copy = value;
  return copy;
}

/// Hides it from the front end alone.
template <class T>
__host__ __device__ __forceinline__ T inlined(T value) {
  return value;
}

#define EXPECT_CONVERSIONS(hide, Real)                               \
  EXPECT((int)hide((Real)INFINITY) == INT_MAX);                      \
  EXPECT((int)hide((Real) - 1e30) == INT_MIN);                       \
  EXPECT((unsigned)hide((Real) - 1.5) == 0);                         \
  EXPECT((unsigned)hide((Real)5e9) == UINT_MAX);                     \
  EXPECT((long long)hide((Real)1e19) == LLONG_MAX);                  \
  EXPECT((long long)hide((Real)NAN) == LLONG_MIN);                   \
  EXPECT((int)hide((Real)NAN) == (sizeof(Real) == 4 ? 0 : INT_MIN)); \
  EXPECT((unsigned char)hide((Real)300.7) == 44);                    \
  EXPECT((short)hide((Real)1e9) == -13824)

__global__ void conversions() {
  EXPECT_CONVERSIONS(, float);
  EXPECT_CONVERSIONS(, double);
  EXPECT_CONVERSIONS(inlined, float);
  EXPECT_CONVERSIONS(inlined, double);
  EXPECT_CONVERSIONS(late, float);
  EXPECT_CONVERSIONS(late, double);
  const int best = INFINITY;
  const unsigned char byte = 300.f;
  EXPECT(best == INT_MAX && byte == 44);
  int sum = 5;
  sum += 1e10f;
  EXPECT(sum == INT_MAX);
}

__global__ void wide_integers() {
  using Wide = __int128;
  using Unsigned = unsigned __int128;
  const Wide big = Wide{late(1)} << 100;
  EXPECT(double(big + (Wide{1} << 47)) == 0x1p100);
  EXPECT(double(big + (Wide{1} << 47) + 1) == 0x1.0000000000001p100);
  EXPECT(float(-big) == -0x1p100f);
  EXPECT(double(Unsigned(-big)) == 0x1p128 - 0x1p100);
  EXPECT(Wide(late(-0x1p100f)) == -big);
  EXPECT(Unsigned(late(0x1p127)) == Unsigned{1} << 127);
  EXPECT(Unsigned(late(-2.0)) == 0 && Unsigned(late(INFINITY)) == ~Unsigned{0});
  EXPECT(Wide(late(1e60)) == Wide(~Unsigned{0} >> 1));
}

template <int kBits>
__host__ __device__ unsigned low_bits() {
  const unsigned mask = (1u << kBits) - 1;
  return mask;
}

template <int kBits>
struct Masks {
  __host__ __device__ explicit Masks(unsigned mask = (1u << kBits) - 1)
      : passed(mask), listed((1u << kBits) - 1) {}
  __host__ __device__ unsigned common() const { return passed & listed & preset; }
  unsigned passed, listed, preset = (1u << kBits) - 1;
};

__global__ void shifts() {
  EXPECT(Masks<32>().common() == UINT_MAX);
  EXPECT(low_bits<32>() == UINT_MAX);
  EXPECT((-8 >> 33) == -1);
  EXPECT(late(1u << late(32)) == 0 && (-8 >> late(40)) == -1);
  // nvcc's are arbitrary here.
  EXPECT((late(1u) << inlined(32)) == 0 && (late(-8) >> inlined(40)) == -1);
}

__host__ __device__ int hash_of(const char* text) {
  int hash = 7;
  for (; *text != 0; ++text) hash = hash * 31 + static_cast<unsigned char>(*text);
  return hash;
}

__global__ void overflow() {
  EXPECT(hash_of(late("overflowing")) < 0);
  EXPECT(late(INT_MAX) + late(5) < 0);
  EXPECT(late(abs(late(INT_MIN))) == INT_MIN);
  // nvcc's are arbitrary here.
  int bits = 0;
  for (int bit = 1; bit > 0; bit *= 2) ++bits;
  EXPECT(bits == 31);
}

struct Number {
  int value = 5;
  __device__ bool is_null() { return this == nullptr; }
};

__global__ void null_pointers() {
  constexpr size_t kBeyondHeap = size_t{1} << 30;
  char* bytes = new char[kBeyondHeap];
  EXPECT(bytes == nullptr);
  delete[] bytes;
  void* memory = malloc(kBeyondHeap);
  EXPECT(memory == nullptr);
  free(memory);
  EXPECT(late<Number*>(nullptr)->is_null());
}

struct Forgetful {
  int value;
  __host__ __device__ Forgetful& operator=(int other) { value = other; }
  __host__ __device__ Forgetful& step(bool returns) {
    ++value;
    if (returns) return *this;
  }
};

struct Owner {
  int value;
  __device__ ~Owner() {}
  __device__ Owner add(int other) {
    if (other == 0) return *this;
    value += other;
  }
};

__host__ __device__ int after_missing_returns() {
  Forgetful number;
  number = late(5);
  number.step(late(false));
  return number.step(late(true)).value;
}

__device__ int reached;

__global__ void code_after(const bool* flags) {
  Owner owner{1};
  owner.add(late(2));
  int unset;
  if (unset == 12345) reached = -1;
  int count = 0;
  for (int i = 0; i < 4; ++i) count += flags[i] ? 1 : 0;
  reached = 1000 * count + 100 * owner.value + after_missing_returns();
}

__global__ void has_reached() { EXPECT(reached == 3307); }

__global__ void holds_on_host(bool holds, int line) { expect(holds, line); }
#define EXPECT_ON_HOST(...) holds_on_host<<<1, 1>>>((__VA_ARGS__), __LINE__)

[[gnu::noinline]] void mismatch(int expected) { printf("expected %d\n", expected); }

bool holds_squares(const int* squares, int count) {
  for (int i = 0; i < count; ++i) {
    if (squares[i] == i * i) continue;
    mismatch(i * i);
    return false;
  }
  return true;
}

void as_gcc() {
  const int best = INFINITY;
  int also_best = INFINITY;
  EXPECT_ON_HOST(best == INT_MAX && also_best == INT_MAX);
  EXPECT_ON_HOST((unsigned char)300.f == 255);
  EXPECT_ON_HOST(low_bits<32>() == UINT_MAX && Masks<32>().common() == UINT_MAX);
  EXPECT_ON_HOST(static_cast<long long>(1u << late(33)) == 2);
  EXPECT_ON_HOST(after_missing_returns() == 7);
  constexpr int kCount = 100000;
  static int squares[kCount];
  for (unsigned i = 0; i < kCount; ++i) squares[i] = static_cast<int>(i * i);
  EXPECT_ON_HOST(holds_squares(late(squares), kCount));
}

int main() {
  conversions<<<1, 1>>>();
  wide_integers<<<1, 1>>>();
  shifts<<<1, 1>>>();
  overflow<<<1, 1>>>();
  null_pointers<<<1, 1>>>();
  const unsigned char bytes[] = {2, 255, 0, 128};
  bool* flags = nullptr;
  cudaMalloc(&flags, sizeof bytes);
  cudaMemcpy(flags, bytes, sizeof bytes, cudaMemcpyHostToDevice);
  code_after<<<1, 1>>>(flags);
  has_reached<<<1, 1>>>();
  as_gcc();
  return verdict();
}
