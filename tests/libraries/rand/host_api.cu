// cuRAND's host API, against plain reference code. On a GPU this judges NVIDIA's library.
//
// host_api [SEED [CALLS]]
#include <curand.h>

#include <random>
#include <set>

#include "expect.h"
#include "reference.h"
#include "refusals.h"

using reference::Generator;
using Long = unsigned long long;

// Words and uniform numbers must be exact. These are absolute, and relative for log-normal numbers.
constexpr double kFloatTolerance = 1e-5;
constexpr double kDoubleTolerance = 1e-12;
constexpr double kMean = 0.5;
constexpr double kStddev = 0.25;

enum Call { kWords, kUniform, kUniformDouble, kNormal, kNormalDouble, kLog, kLogDouble, kCalls };
bool is_double(Call call) { return call != kWords && call % 2 == 0; }

std::mt19937_64 chance;
int calls = 40;

/// A generator of the library's, on the device or the host.
class Subject {
 public:
  Subject(curandRngType_t type, bool is_on_host) : is_on_host_(is_on_host) {
    EXPECT_OK((is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&handle_, type));
  }
  Subject(const Subject&) = delete;
  ~Subject() { EXPECT_OK(curandDestroyGenerator(handle_)); }
  operator curandGenerator_t() const { return handle_; }

  template <class T, class... Rest>
  std::vector<T> run(curandStatus_t (*function)(curandGenerator_t, T*, size_t, Rest...),
                     std::size_t count, std::common_type_t<Rest>... rest) {
    std::vector<T> on_host(count);
    const Buffer<T> on_device(count);
    EXPECT_OK(function(handle_, is_on_host_ ? on_host.data() : on_device, count, rest...));
    return is_on_host_ ? on_host : on_device.read();
  }

  std::vector<double> numbers(Call call, std::size_t count) {
    const auto widen = [](const auto& all) { return std::vector<double>(all.begin(), all.end()); };
    switch (call) {
      case kWords:
        return widen(run(curandGenerate, count));
      case kUniform:
        return widen(run(curandGenerateUniform, count));
      case kUniformDouble:
        return run(curandGenerateUniformDouble, count);
      case kNormal:
        return widen(run(curandGenerateNormal, count, kMean, kStddev));
      case kNormalDouble:
        return run(curandGenerateNormalDouble, count, kMean, kStddev);
      case kLog:
        return widen(run(curandGenerateLogNormal, count, kMean, kStddev));
      default:
        return run(curandGenerateLogNormalDouble, count, kMean, kStddev);
    }
  }

 private:
  curandGenerator_t handle_ = nullptr;
  bool is_on_host_;
};

/// `plain` is a word, a uniform number or a standard normal one.
bool expect_number(Call call, double got, double plain) {
  if (call < kNormal) return expect_near("number", got, plain, 0);
  const double tolerance = is_double(call) ? kDoubleTolerance : kFloatTolerance;
  const double normal = kMean + kStddev * plain;
  if (call < kLog) return expect_near("normal", got, normal, tolerance);
  return expect_near("log-normal", got, std::exp(normal), tolerance * std::exp(normal));
}

/// The states take turns. Only a sample of them is followed, since the reference is slow to start.
class Model {
 public:
  Model(reference::Kind kind, curandOrdering_t order, Long seed, Long offset)
      : kind_(kind), position_(offset) {
    const bool is_legacy = order == CURAND_ORDERING_PSEUDO_LEGACY;
    states_ = kind == reference::kPhilox              ? 65536
              : kind == reference::kMrg && !is_legacy ? 81920
                                                      : 4096;
    const Long width = kind == reference::kPhilox ? 4 : 1;
    const Long turn = offset / width;
    for (int i = 0; i < 200; ++i) {
      const Long state = (i < 40 ? turn + i : chance()) % states_;
      const Long steps = width * (turn / states_ + (state < turn % states_ ? 1 : 0));
      sample_.emplace(state, order == CURAND_ORDERING_PSEUDO_SEEDED
                                 ? Generator(kind, seed + 3133713 * state, 0, steps)
                                 : Generator(kind, seed, state, steps));
    }
  }

  void compare(Call call, const std::vector<double>& got) {
    const bool is_philox = kind_ == reference::kPhilox;
    const std::size_t width = is_philox ? 4 : call >= kNormal ? 2 : 1;
    bool agrees = true;
    for (std::size_t done = 0, count = 0; done < got.size(); done += count) {
      // Philox's position counts numbers, and a call may begin or end within a turn.
      const std::size_t skipped = is_philox ? position_ % 4 : 0;
      count = std::min(width - skipped, got.size() - done);
      const auto found = sample_.find((is_philox ? position_ / 4 : position_) % states_);
      position_ += is_philox ? count : 1;
      if (found == sample_.end()) continue;
      Generator state = found->second;
      const std::vector<double> turn = take_turn(state, call, width);
      if (skipped + count == width) found->second = state;
      for (std::size_t i = 0; agrees && i < count; ++i) {
        agrees = expect_number(call, got[done + i], turn[skipped + i]);
      }
    }
  }

 private:
  static std::vector<double> take_turn(Generator& state, Call call, std::size_t width) {
    std::vector<double> turn;
    while (turn.size() < width) {
      if (call == kWords) turn.push_back(state.word());
      if (call == kUniform) turn.push_back(state.uniform());
      if (call == kUniformDouble) turn.push_back(state.fine_uniform());
      if (call < kNormal) continue;
      for (const double z : state.normals(is_double(call))) turn.push_back(z);
    }
    return turn;
  }

  reference::Kind kind_;
  Long states_;
  Long position_;
  std::map<Long, Generator> sample_;
};

std::size_t any_count() {
  return chance() % (chance() % 4 == 0 ? 400'000 : chance() % 2 ? 40 : 9000);
}

void test_pseudorandom(curandRngType_t type, reference::Kind kind, curandOrdering_t order) {
  for (int done = 0; done < calls; done += 10) {
    Subject subject(type, done == 10);
    const Long seed = chance() >> chance() % 64;
    const Long offset = done == 0 ? 0 : chance() >> (1 + chance() % 63);
    EXPECT_OK(curandSetGeneratorOrdering(subject, order));
    EXPECT_OK(curandSetPseudoRandomGeneratorSeed(subject, seed));
    EXPECT_OK(curandSetGeneratorOffset(subject, offset));
    Model model(kind, order, seed, offset);
    std::string history = std::to_string(type) + " in order " + std::to_string(order) + " from " +
                          std::to_string(offset) + (done == 10 ? " on the host" : "");
    for (int i = 0; i < 10; ++i) {
      const auto call = Call(chance() % kCalls);
      const std::size_t count = any_count() & (call >= kNormal ? ~1 : ~0);
      context = history += ", " + std::to_string(count) + " of kind " + std::to_string(call);
      model.compare(call, subject.numbers(call, count));
    }
  }
}

/// A new seed does not rewind, though Philox's offset has moved on by only a quarter.
void test_reseeding(curandRngType_t type, std::size_t resumed_at) {
  context = "reseeding " + std::to_string(type);
  Subject subject(type, false);
  subject.run(curandGenerate, 40);
  EXPECT_OK(curandSetPseudoRandomGeneratorSeed(subject, 8));
  const unsigned resumed = subject.run(curandGenerate, 1)[0];
  EXPECT_OK(curandSetGeneratorOffset(subject, 0));
  expect_near("word", resumed, subject.run(curandGenerate, 41)[resumed_at], 0);
}

/// Their streams are not NVIDIA's, so this tests what holds for both.
void test_twister(curandRngType_t type) {
  context = "twister " + std::to_string(type);
  constexpr std::size_t kCount = 200'000;
  Subject whole(type, false);
  // On a GPU, NVIDIA's MTGP32 does not go on exactly where the call before left off.
  Subject in_parts(type, type == CURAND_RNG_PSEUDO_MTGP32);
  EXPECT_OK(curandSetPseudoRandomGeneratorSeed(whole, 5));
  const std::vector<unsigned> words = whole.run(curandGenerate, kCount);
  expect(in_parts.run(curandGenerate, 1)[0] != words[0], "another seed gives other words");
  EXPECT_OK(curandSetPseudoRandomGeneratorSeed(in_parts, 5));
  for (std::size_t done = 0, count = 0; done < kCount; done += count) {
    count = std::min(any_count() / 8, kCount - done);
    const Call call = chance() % 2 ? kWords : kNormal;
    const std::vector<double> got = in_parts.numbers(call, count);
    for (std::size_t i = 0; i < count; i += 7) {
      const unsigned word = words[done + i];
      if (!expect_number(call, got[i], call == kWords ? word : reference::quantile(word))) break;
    }
  }
  // About five of the words repeat by chance.
  expect_near("distinct words", std::set(words.begin(), words.end()).size(), kCount, 25);
  for (int bit = 0; bit < 32; ++bit) {
    const auto is_set = [&](unsigned word) { return (word >> bit & 1) != 0; };
    expect_near("set bits", std::count_if(words.begin(), words.end(), is_set), kCount / 2,
                3 * std::sqrt(kCount));
  }
}

template <class Bits, std::size_t kBits>
void test_sobol(curandRngType_t type, Bits (*vectors)[kBits], const Bits* constants,
                curandStatus_t (*generate)(curandGenerator_t, Bits*, size_t)) {
  for (int done = 0; done < calls; done += 10) {
    Subject subject(type, done == 10);
    const std::size_t dimensions = done == 0 ? 20'000 : 1 + chance() % 9;
    Long position = chance() >> (65 - kBits + chance() % (kBits - 1));
    // Past 2^32, NVIDIA's scrambled points do not follow its own direction vectors.
    if (constants != nullptr) position %= 1U << 31;
    EXPECT_OK(curandSetQuasiRandomGeneratorDimensions(subject, dimensions));
    EXPECT_OK(curandSetGeneratorOffset(subject, position));
    for (int i = 0; i < kCalls; ++i) {
      const auto call = Call(i);
      const std::size_t points = 1 + any_count() / dimensions;
      const std::size_t count = points * dimensions;
      context = "Sobol " + std::to_string(type) + ", kind " + std::to_string(call);
      const auto words = call == kWords ? subject.run(generate, count) : std::vector<Bits>();
      const auto got = call == kWords ? std::vector<double>() : subject.numbers(call, count);
      bool agrees = true;
      for (std::size_t k = 0; agrees && k < count; k += 1 + count / 500) {
        const Bits constant = constants == nullptr ? 0 : constants[k / points];
        const Bits word =
            reference::sobol_point(vectors[k / points], constant, position + k % points);
        const unsigned top = word >> (kBits - 32);
        const double fine = kBits == 32 ? (top + 1.0) * 0x1p-32 : (word >> 11) * 0x1p-53 + 0x1p-54;
        const double uniform = is_double(call) ? fine : float(top) * 0x1p-32F + 0x1p-33F;
        const double normal =
            is_double(call) ? reference::quantile(word) : reference::quantile(top);
        agrees = call == kWords ? expect(words[k] == word, "word", words[k], word)
                                : expect_number(call, got[k], call < kNormal ? uniform : normal);
      }
      position += points;
    }
  }
  // Scrambled or not, 256 points in two dimensions fill a grid of 16 by 16.
  Subject subject(type, false);
  EXPECT_OK(curandSetQuasiRandomGeneratorDimensions(subject, 2));
  const std::vector<Bits> words = subject.run(generate, 512);
  std::set<Bits> cells;
  for (int i = 0; i < 256; ++i)
    cells.insert((words[i] >> (kBits - 4)) * 16 + (words[256 + i] >> (kBits - 4)));
  expect_near("cells", cells.size(), 256, 0);
}

void test_all_sobol() {
  curandDirectionVectors32_t* narrow[2];
  curandDirectionVectors64_t* wide[2];
  unsigned* narrow_constants = nullptr;
  Long* wide_constants = nullptr;
  EXPECT_OK(curandGetDirectionVectors32(narrow, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  EXPECT_OK(curandGetDirectionVectors32(narrow + 1, CURAND_SCRAMBLED_DIRECTION_VECTORS_32_JOEKUO6));
  EXPECT_OK(curandGetDirectionVectors64(wide, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  EXPECT_OK(curandGetDirectionVectors64(wide + 1, CURAND_SCRAMBLED_DIRECTION_VECTORS_64_JOEKUO6));
  EXPECT_OK(curandGetScrambleConstants32(&narrow_constants));
  EXPECT_OK(curandGetScrambleConstants64(&wide_constants));
  unsigned checksum = 0;
  for (int i = 0; i < 20'000; ++i) {
    for (const Long vector : wide[0][i]) checksum = checksum * 1000003 + vector % 4294967291U;
    for (const unsigned vector : narrow[0][i]) checksum = checksum * 1000003 + vector % 65521;
  }
  expect_near("the checksum of NVIDIA's direction vectors", checksum, 3719381366U, 0);
  test_sobol<unsigned>(CURAND_RNG_QUASI_DEFAULT, narrow[0], nullptr, curandGenerate);
  test_sobol(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32, narrow[1], narrow_constants, curandGenerate);
  test_sobol<Long>(CURAND_RNG_QUASI_SOBOL64, wide[0], nullptr, curandGenerateLongLong);
  test_sobol(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64, wide[1], wide_constants, curandGenerateLongLong);
}

void test_poisson(curandRngType_t type) {
  Subject subject(type, false);
  for (const double mean : {0.01, 7.5, 1999.0, 2000.0, 400'000.0}) {
    context = "Poisson " + std::to_string(mean) + " from " + std::to_string(type);
    expect_poisson(subject.run(curandGeneratePoisson, 100'001, mean), mean);
  }
}

/// Each launch goes on in the sequence.
void test_graph() {
  context = "graph";
  constexpr std::size_t kCount = 2 * 4096;
  const std::vector<unsigned> wanted =
      Subject(CURAND_RNG_PSEUDO_DEFAULT, false).run(curandGenerate, 3 * kCount);
  Subject subject(CURAND_RNG_PSEUDO_DEFAULT, false);
  subject.run(curandGenerate, kCount);
  const Buffer<unsigned> words(kCount);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  EXPECT_OK(cudaStreamCreate(&stream));
  EXPECT_OK(curandSetStream(subject, stream));
  EXPECT_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT_OK(curandGenerate(subject, words, kCount));
  EXPECT_OK(cudaStreamEndCapture(stream, &graph));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  for (std::size_t launch = 1; launch < 3; ++launch) {
    EXPECT_OK(cudaGraphLaunch(executable, stream));
    const std::vector<unsigned> got = words.read();
    expect(std::equal(got.begin(), got.end(), &wanted[launch * kCount]), "the words of a launch");
  }
  EXPECT_OK(cudaGraphExecDestroy(executable));
  EXPECT_OK(cudaGraphDestroy(graph));
  EXPECT_OK(cudaStreamDestroy(stream));
}

/// Philox makes four numbers at a time, and these counts end among them. What NVIDIA's library
/// gives then is not documented.
void test_philox_in_graph(std::size_t count) {
  context = "Philox in a graph, " + std::to_string(count);
  cudaDeviceProp device;
  EXPECT_OK(cudaGetDeviceProperties(&device, 0));
  if (std::string(device.name).find("anywarp") == std::string::npos) return;
  const std::vector<double> first =
      Subject(CURAND_RNG_PSEUDO_PHILOX4_32_10, false).run(curandGenerateUniformDouble, count);
  Subject subject(CURAND_RNG_PSEUDO_PHILOX4_32_10, false);
  const Buffer<double> numbers(count);
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  EXPECT_OK(curandSetStream(subject, cudaStreamPerThread));
  EXPECT_OK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal));
  EXPECT_OK(curandGenerateUniformDouble(subject, numbers, count));
  EXPECT_OK(cudaStreamEndCapture(cudaStreamPerThread, &graph));
  EXPECT_OK(cudaGraphInstantiate(&executable, graph, 0));
  std::set<double> seen;
  for (std::size_t launch = 1; launch <= 3; ++launch) {
    EXPECT_OK(cudaGraphLaunch(executable, cudaStreamPerThread));
    const std::vector<double> got = numbers.read();
    if (launch == 1) expect(got == first, "the numbers of the first launch");
    seen.insert(got.begin(), got.end());
    expect_near("different numbers", seen.size(), launch * count, 0);
  }
  EXPECT_OK(cudaGraphExecDestroy(executable));
  EXPECT_OK(cudaGraphDestroy(graph));
}

int main(int argc, char** argv) {
  chance.seed(argc > 1 ? std::atoi(argv[1]) : 1);
  if (argc > 2) calls = std::atoi(argv[2]);
  test_pseudorandom(CURAND_RNG_PSEUDO_DEFAULT, reference::kXorwow, CURAND_ORDERING_PSEUDO_DEFAULT);
  test_pseudorandom(CURAND_RNG_PSEUDO_XORWOW, reference::kXorwow, CURAND_ORDERING_PSEUDO_SEEDED);
  test_pseudorandom(CURAND_RNG_PSEUDO_MRG32K3A, reference::kMrg, CURAND_ORDERING_PSEUDO_BEST);
  test_pseudorandom(CURAND_RNG_PSEUDO_MRG32K3A, reference::kMrg, CURAND_ORDERING_PSEUDO_LEGACY);
  test_pseudorandom(CURAND_RNG_PSEUDO_PHILOX4_32_10, reference::kPhilox,
                    CURAND_ORDERING_PSEUDO_DEFAULT);
  test_reseeding(CURAND_RNG_PSEUDO_XORWOW, 40);
  test_reseeding(CURAND_RNG_PSEUDO_PHILOX4_32_10, 10);
  test_twister(CURAND_RNG_PSEUDO_MTGP32);
  test_twister(CURAND_RNG_PSEUDO_MT19937);
  test_all_sobol();
  for (const auto type :
       {CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A, CURAND_RNG_PSEUDO_PHILOX4_32_10,
        CURAND_RNG_PSEUDO_MTGP32, CURAND_RNG_QUASI_SOBOL64}) {
    test_poisson(type);
  }
  test_graph();
  for (const std::size_t count : {1, 7}) test_philox_in_graph(count);
  test_refusals();
  return verdict();
}
