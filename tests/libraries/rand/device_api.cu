// cuRAND in kernels, against plain reference code. nvcc can build this too, with NVIDIA's header.
//
// device_api [SEED [THREADS]]
#include <curand_kernel.h>
#include <curand_mtgp32_host.h>
#include <curand_mtgp32dc_p_11213.h>

#include <random>
#include <type_traits>

#include "expect.h"
#include "reference.h"

using reference::Generator;
using Long = unsigned long long;
using Philox = curandStatePhilox4_32_10_t;

static_assert(sizeof(curandState) == 48 && sizeof(curandStateMRG32k3a) == 48);
static_assert(sizeof(Philox) == 64 && alignof(Philox) == 16);
static_assert(sizeof(curandStateSobol32) == 140 && sizeof(curandStateScrambledSobol64) == 536);
static_assert(sizeof(curandStateMtgp32) == 4112);

// Words and uniform numbers must be exact. These are absolute, and relative for log-normal numbers.
constexpr double kFloatTolerance = 1e-5;
constexpr double kDoubleTolerance = 1e-13;

std::mt19937_64 chance;
int threads = 200;

Long of_any_size(int most_bits = 64) {
  return chance() % 8 == 0 ? 0 : chance() >> (63 - chance() % most_bits);
}

struct Start {
  Long seed, subsequence, offset, skip;
};
constexpr int kMostResults = 64;

/// Compares one thread's results in the order that it wrote them.
struct Results {
  const double* next;
  void are(const char* what, double wanted, double tolerance = 0) {
    expect_near(what, *next++, wanted, tolerance);
  }
  void are_normal(Generator& model, bool are_fine, bool are_logs = false) {
    for (const double z : model.normals(are_fine)) {
      const double wanted = are_logs ? std::exp(0.5 + 0.25 * z) : z;
      are(are_logs ? "log-normal" : "normal", wanted,
          (are_fine ? kDoubleTolerance : kFloatTolerance) * (are_logs ? wanted : 1));
    }
  }
};

struct Writer {
  double* next;
  __device__ void operator()(double value) { *next++ = value; }
  template <class Vector>
  __device__ void two(Vector v) {
    (*this)(v.x), (*this)(v.y);
  }
  template <class Vector>
  __device__ void four(Vector v) {
    two(v), (*this)(v.z), (*this)(v.w);
  }
};

template <class State>
__global__ void start(const Start* starts, State* states) {
  const Start own = starts[threadIdx.x];
  curand_init(own.seed, own.subsequence, own.offset, &states[threadIdx.x]);
}

template <class State>
__global__ void draw(const Start* starts, State* states, double* results) {
  State state = states[threadIdx.x];
  Writer put{results + kMostResults * threadIdx.x};
  put(curand(&state));
  skipahead(starts[threadIdx.x].skip, &state);
  put(curand_uniform(&state));
  skipahead_sequence(starts[threadIdx.x].skip >> 8, &state);
  put(curand_uniform_double(&state));
#pragma unroll 1
  for (int i = 0; i < 2; ++i) put(curand_normal(&state));
#pragma unroll 1
  for (int i = 0; i < 2; ++i) put(curand_log_normal_double(&state, 0.5, 0.25));
  put.two(curand_log_normal2(&state, 0.5F, 0.25F));
  if constexpr (std::is_same_v<State, Philox>) {
    put.four(curand4(&state));
    put.four(curand_uniform4(&state));
    put.two(curand_uniform2_double(&state));
    put.four(curand_normal4(&state));
  }
  put(curand_poisson(&state, 3.5));
  put(curand_poisson(&state, 1e6));
  put(curand(&state));
  states[threadIdx.x] = state;
}

void compare_draws(reference::Kind kind, const Start& start, Results results) {
  Generator model(kind, start.seed, start.subsequence, start.offset);
  results.are("word", model.word());
  model.skip(start.skip);
  results.are("uniform", model.uniform());
  model.skip(start.skip >> 8, kind == reference::kMrg ? 127 : 67);
  results.are("uniform double",
              kind == reference::kPhilox ? (model.word() + 1.0) * 0x1p-32 : model.fine_uniform());
  results.are_normal(model, false);
  results.are_normal(model, true, true);
  results.are_normal(model, false, true);
  if (kind == reference::kPhilox) {
    for (int i = 0; i < 4; ++i) results.are("curand4", model.word());
    for (int i = 0; i < 4; ++i) results.are("curand_uniform4", model.uniform());
    for (int i = 0; i < 2; ++i) results.are("curand_uniform2_double", model.fine_uniform());
    for (int i = 0; i < 2; ++i) results.are_normal(model, false);
  }
  int count = 0;
  for (double product = std::exp(3.5); (product *= model.uniform()) > 1;) ++count;
  results.are("Poisson by products", count);
  results.are("a rounded normal", std::floor(1e6 + 1e3 * model.normals(true)[0] + 0.5));
  results.are("the last word", model.word());
}

template <class State>
void test_pseudorandom(reference::Kind kind) {
  std::vector<Start> starts(threads);
  // MRG32k3a has 2^51 subsequences in a sequence.
  const int bits = kind == reference::kMrg ? 51 : 64;
  for (Start& one : starts)
    one = {of_any_size(), of_any_size(bits), of_any_size(63), of_any_size(63)};
  const Buffer<Start> on_device(starts.data(), threads);
  const Buffer<State> states(threads);
  const Buffer<double> results(kMostResults * threads);
  EXPECT_OK(cudaMemset(results, 0, kMostResults * threads * sizeof(double)));
  start<State><<<1, threads>>>(on_device, states);
  draw<State><<<1, threads>>>(on_device, states, results);
  const std::vector<double> all = results.read();
  for (int i = 0; i < threads; ++i) {
    context = "generator " + std::to_string(kind) + ", thread " + std::to_string(i);
    compare_draws(kind, starts[i], {&all[kMostResults * i]});
  }
}

template <class State, class Bits, bool kIsScrambled>
__global__ void draw_sobol(Bits* vectors, Bits* constants, Bits offset, Bits* words,
                           double* results) {
  State state;
  Bits* const own = vectors + 8 * sizeof(Bits) * threadIdx.x;
  if constexpr (kIsScrambled) {
    curand_init(own, constants[threadIdx.x], offset, &state);
  } else {
    curand_init(own, offset, &state);
  }
  skipahead(Bits{threadIdx.x}, &state);
  words[threadIdx.x] = curand(&state);
  Writer put{results + 3 * threadIdx.x};
  put(curand_uniform(&state));
  put(curand_normal(&state));
  put(curand_normal_double(&state));
}

template <class State, bool kIsScrambled, class Bits, std::size_t kBits>
void test_sobol(Bits (*vectors)[kBits], Bits* constants) {
  context = "Sobol " + std::to_string(kBits) + (kIsScrambled ? ", scrambled" : "");
  const Bits offset = of_any_size(kBits - 1);
  const Buffer<Bits> device_vectors(vectors[0], kBits * threads);
  const Buffer<Bits> device_constants(constants, threads);
  const Buffer<Bits> words(threads);
  const Buffer<double> results(3 * threads);
  draw_sobol<State, Bits, kIsScrambled>
      <<<1, threads>>>(device_vectors, device_constants, offset, words, results);
  const std::vector<Bits> all_words = words.read();
  const std::vector<double> all = results.read();
  for (int i = 0; i < threads; ++i) {
    const auto point = [&](int step) {
      return reference::sobol_point(vectors[i], kIsScrambled ? constants[i] : 0, offset + i + step);
    };
    expect(all_words[i] == point(0), "word", all_words[i], point(0));
    Results own{&all[3 * i]};
    own.are("uniform", float(point(1) >> (kBits - 32)) * 0x1p-32F + 0x1p-33F);
    own.are("normal", reference::quantile(unsigned(point(2) >> (kBits - 32))), kFloatTolerance);
    own.are("normal double", reference::quantile(point(3)), 1e-12);
  }
}

constexpr int kSamplesPerThread = 100;

/// In each of four ways.
__global__ void draw_poisson(double mean, curandDiscreteDistribution_t table, unsigned* counts) {
  curandState xorwow;
  Philox philox;
  curand_init(1, threadIdx.x, 0, &xorwow);
  curand_init(1, threadIdx.x, 0, &philox);
  for (int i = 0; i < kSamplesPerThread; ++i) {
    unsigned* const own = counts + 4 * (kSamplesPerThread * threadIdx.x + i);
    own[0] = curand_poisson(&xorwow, mean);
    own[1] = curand_poisson4(&philox, mean).y;
    own[2] = curand_discrete(&xorwow, table);
    own[3] = curand_discrete4(&philox, table).z;
  }
}

void test_poisson() {
  for (const double mean : {0.1, 20.0, 64.0, 900.5, 3000.0, 5000.0}) {
    curandDiscreteDistribution_t table = nullptr;
    EXPECT_OK(curandCreatePoissonDistribution(mean, &table));
    const Buffer<unsigned> counts(4 * kSamplesPerThread * threads);
    draw_poisson<<<1, threads>>>(mean, table, counts);
    const std::vector<unsigned> all = counts.read();
    for (std::size_t way = 0; way < 4; ++way) {
      context = "Poisson " + std::to_string(mean) + ", way " + std::to_string(way);
      std::vector<unsigned> sample;
      for (std::size_t i = way; i < all.size(); i += 4) sample.push_back(all[i]);
      expect_poisson(sample, mean);
    }
    EXPECT_OK(curandDestroyDistribution(table));
  }
}

constexpr int kRounds = 30;

__global__ void draw_mtgp(curandStateMtgp32* states, double* results) {
  const unsigned count = blockDim.x;
  double* const own = results + blockIdx.x * kRounds * count + threadIdx.x;
  for (int round = 0; round < kRounds; round += 3) {
    own[round * count] = curand(&states[blockIdx.x]);
#ifdef ANYWARP_ARCH
    own[(round + 1) * count] = curand_mtgp32_single(&states[blockIdx.x]);
#else  // NVIDIA's function gives each thread the number of the next.
    own[(round + 1) * count] = 1 + (curand(&states[blockIdx.x]) >> 9) * 0x1p-23;
#endif
    own[(round + 2) * count] = curand_poisson(&states[blockIdx.x], 2.0);
  }
}

/// The paper's recursion, on whichever parameters the header has.
void test_mtgp() {
  context = "MTGP32";
  constexpr int kBlocks = 3;
  const unsigned per_round = 1 + chance() % 256;
  const Long seed = chance();
  const Buffer<mtgp32_kernel_params> constants(1);
  const Buffer<curandStateMtgp32> states(kBlocks);
  const Buffer<double> results(kBlocks * kRounds * per_round);
  EXPECT_OK(curandMakeMTGP32Constants(mtgp32dc_params_fast_11213, constants));
  EXPECT_OK(
      curandMakeMTGP32KernelState(states, mtgp32dc_params_fast_11213, constants, kBlocks, seed));
  draw_mtgp<<<kBlocks, per_round>>>(states, results);
  const std::vector<double> all = results.read();
  std::vector<unsigned> counts;
  for (int b = 0; b < kBlocks; ++b) {
    const std::vector<unsigned> words =
        reference::mtgp_words(mtgp32dc_params_fast_11213[b], seed, b, kRounds * per_round);
    for (std::size_t i = 0; i < words.size(); ++i) {
      const double got = all[b * words.size() + i];
      const std::size_t way = i / per_round % 3;
      if (way == 2) counts.push_back(got);
      if (way < 2 &&
          !expect_near("number", got, way == 0 ? words[i] : 1 + (words[i] >> 9) * 0x1p-23, 0))
        break;
    }
  }
  expect_poisson(counts, 2);
}

int main(int argc, char** argv) {
  chance.seed(argc > 1 ? std::atoi(argv[1]) : 1);
  if (argc > 2) threads = std::atoi(argv[2]);

  context = "recorded on an H100";
  EXPECT_STATUS(Generator(reference::kXorwow, 1234, 77, 1001).word(), 2007910389U);
  EXPECT_STATUS(Generator(reference::kPhilox, 1234, 77, 1001).word(), 189164107U);
  EXPECT_STATUS(Generator(reference::kMrg, 1234, 77, 1001).word(), 3568059602U);
  test_pseudorandom<curandState>(reference::kXorwow);
  test_pseudorandom<curandStateMRG32k3a>(reference::kMrg);
  test_pseudorandom<Philox>(reference::kPhilox);

  curandDirectionVectors32_t* narrow = nullptr;
  curandDirectionVectors64_t* wide = nullptr;
  unsigned* narrow_constants = nullptr;
  Long* wide_constants = nullptr;
  EXPECT_OK(curandGetDirectionVectors32(&narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  EXPECT_OK(curandGetDirectionVectors64(&wide, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6));
  EXPECT_OK(curandGetScrambleConstants32(&narrow_constants));
  EXPECT_OK(curandGetScrambleConstants64(&wide_constants));
  test_sobol<curandStateSobol32, false>(narrow, narrow_constants);
  test_sobol<curandStateScrambledSobol64, true>(wide, wide_constants);

  test_poisson();
  test_mtgp();
  return verdict();
}
