#include "libraries/rand/generator.h"

#include <cmath>
#include <cstdint>
#include <memory>

#include "libraries/common/handles.h"
#include "libraries/common/version.h"
#include "libraries/common/work.h"
#include "libraries/rand/directions.h"
#include "libraries/rand/poisson.h"
#include "libraries/rand/sequence.h"

namespace anywarp::rand {
namespace {

using libraries::require;

struct Generator {
  /// Its offset moves on with each call, so a new seed does not rewind.
  Settings settings;
  bool is_on_host = false;
  CUstream stream = nullptr;
  /// Null once a setting has changed.
  std::shared_ptr<Sequence> sequence;
  std::uint64_t position = 0;
  /// Programs mostly ask for the same mean again.
  double poisson_mean = 0;
  std::shared_ptr<const PoissonTable> poisson;

  [[nodiscard]] bool is(curandRngType_t type) const { return settings.type == type; }
  [[nodiscard]] bool is_quasi() const { return settings.type >= CURAND_RNG_QUASI_DEFAULT; }
  [[nodiscard]] bool has_wide_words() const { return settings.type >= CURAND_RNG_QUASI_SOBOL64; }

  template <class T, class Value>
  void change(T Settings::* setting, Value value) {
    if (settings.*setting != value) sequence = nullptr;
    settings.*setting = value;
  }
};

using Generators = libraries::Handles<curandGenerator_t, Generator>;

Generator& generator_of(curandGenerator_t handle) {
  return Generators::find(handle, CURAND_STATUS_NOT_INITIALIZED);
}

curandRngType_t exact_type(curandRngType_t type) {
  switch (type) {
    case CURAND_RNG_TEST:
      libraries::unsupported("CURAND_RNG_TEST");
    case CURAND_RNG_PSEUDO_DEFAULT:
      return CURAND_RNG_PSEUDO_XORWOW;
    case CURAND_RNG_QUASI_DEFAULT:
      return CURAND_RNG_QUASI_SOBOL32;
    case CURAND_RNG_PSEUDO_XORWOW:
    case CURAND_RNG_PSEUDO_MRG32K3A:
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937:
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
    case CURAND_RNG_QUASI_SOBOL32:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL32:
    case CURAND_RNG_QUASI_SOBOL64:
    case CURAND_RNG_QUASI_SCRAMBLED_SOBOL64:
      return type;
  }
  throw libraries::Refusal{CURAND_STATUS_TYPE_ERROR};
}

void create_generator(curandGenerator_t* handle, curandRngType_t type, bool is_on_host) {
  require(handle != nullptr, CURAND_STATUS_NOT_INITIALIZED);
  auto generator = std::make_unique<Generator>();
  generator->settings.type = exact_type(type);
  generator->settings.ordering =
      generator->is_quasi() ? CURAND_ORDERING_QUASI_DEFAULT : CURAND_ORDERING_PSEUDO_DEFAULT;
  generator->is_on_host = is_on_host;
  if (!is_on_host) libraries::current_context();
  *handle = Generators::add(std::move(generator));
}

bool takes_ordering(const Generator& generator, curandOrdering_t ordering) {
  if (generator.is_quasi()) return ordering == CURAND_ORDERING_QUASI_DEFAULT;
  switch (ordering) {
    case CURAND_ORDERING_PSEUDO_DEFAULT:
    case CURAND_ORDERING_PSEUDO_LEGACY:
      return true;
    case CURAND_ORDERING_PSEUDO_BEST:
      return !generator.is_on_host || !generator.is(CURAND_RNG_PSEUDO_MT19937);
    case CURAND_ORDERING_PSEUDO_DYNAMIC:
      return !generator.is_on_host && !generator.is(CURAND_RNG_PSEUDO_MT19937);
    case CURAND_ORDERING_PSEUDO_SEEDED:
      return generator.is(CURAND_RNG_PSEUDO_XORWOW);
    default:
      return false;
  }
}

std::shared_ptr<Sequence> start_sequence(const Generator& generator) {
  const Settings& settings = generator.settings;
  switch (settings.type) {
    case CURAND_RNG_PSEUDO_XORWOW:
      return start_xorwow(settings);
    case CURAND_RNG_PSEUDO_MRG32K3A:
      return start_mrg32k3a(settings);
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
      return start_philox(settings);
    case CURAND_RNG_PSEUDO_MTGP32:
      return start_mtgp32(settings);
    case CURAND_RNG_PSEUDO_MT19937:
      return start_mt19937(settings);
    default:
      return start_sobol(settings, generator.has_wide_words(),
                         generator.is(CURAND_RNG_QUASI_SCRAMBLED_SOBOL32) ||
                             generator.is(CURAND_RNG_QUASI_SCRAMBLED_SOBOL64));
  }
}

void check_request(const Generator& generator, const Request& request) {
  if (request.distribution == Distribution::kWords) {
    require(request.is_wide() == generator.has_wide_words(), CURAND_STATUS_TYPE_ERROR);
  }
  const bool makes_pairs =
      generator.is(CURAND_RNG_PSEUDO_XORWOW) || generator.is(CURAND_RNG_PSEUDO_MRG32K3A);
  const std::size_t multiple =
      makes_pairs && request.is_normal() ? 2 : generator.settings.dimensions;
  require(request.count % multiple == 0, CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  require(request.count <= PTRDIFF_MAX / request.element_bytes, CURAND_STATUS_OUT_OF_RANGE);
  // For device memory, the device reports a bad pointer as it does for a kernel.
  require(!generator.is_on_host || request.output != nullptr, CURAND_STATUS_OUT_OF_RANGE);
}

}  // namespace

void create(curandGenerator_t* handle, curandRngType_t type) {
  create_generator(handle, type, false);
}

void create_on_host(curandGenerator_t* handle, curandRngType_t type) {
  create_generator(handle, type, true);
}

void destroy(curandGenerator_t handle) {
  Generators::remove(handle, CURAND_STATUS_NOT_INITIALIZED);
}

void set_stream(curandGenerator_t handle, cudaStream_t stream) {
  generator_of(handle).stream = stream;
}

void set_seed(curandGenerator_t handle, unsigned long long seed) {
  Generator& generator = generator_of(handle);
  require(!generator.is_quasi(), CURAND_STATUS_TYPE_ERROR);
  generator.change(&Settings::seed, seed);
}

void set_offset(curandGenerator_t handle, unsigned long long offset) {
  Generator& generator = generator_of(handle);
  require(!generator.is(CURAND_RNG_PSEUDO_MTGP32) && !generator.is(CURAND_RNG_PSEUDO_MT19937),
          CURAND_STATUS_TYPE_ERROR);
  generator.settings.offset = generator.position = offset;
  // A Sobol sequence has nothing that depends on it.
  if (!generator.is_quasi()) generator.sequence = nullptr;
}

void set_ordering(curandGenerator_t handle, curandOrdering_t ordering) {
  Generator& generator = generator_of(handle);
  require(takes_ordering(generator, ordering), CURAND_STATUS_OUT_OF_RANGE);
  generator.change(&Settings::ordering, ordering);
}

void set_dimensions(curandGenerator_t handle, unsigned dimensions) {
  Generator& generator = generator_of(handle);
  require(generator.is_quasi(), CURAND_STATUS_TYPE_ERROR);
  require(dimensions >= 1 && dimensions <= kMostDimensions, CURAND_STATUS_OUT_OF_RANGE);
  generator.change(&Settings::dimensions, dimensions);
}

void generate_seeds(curandGenerator_t handle) { generator_of(handle).sequence = nullptr; }

void get_version(int* version) {
  require(version != nullptr, CURAND_STATUS_OUT_OF_RANGE);
  *version = CURAND_VERSION;
}

void get_property(libraryPropertyType property, int* value) {
  libraries::give_version_part({CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH}, property,
                               value, CURAND_STATUS_OUT_OF_RANGE, CURAND_STATUS_OUT_OF_RANGE);
}

void generate(curandGenerator_t handle, const Request& request) {
  Generator& generator = generator_of(handle);
  if (request.count == 0) return;
  check_request(generator, request);
  if (generator.sequence == nullptr) {
    generator.sequence = start_sequence(generator);
    generator.position = generator.settings.offset;
  }
  const std::uint64_t position = generator.position;
  if (generator.is_on_host) {
    generator.sequence->fill(request, position, nullptr);
  } else {
    libraries::submit(generator.stream, [=, sequence = generator.sequence](libraries::Work& work) {
      work.writes(libraries::bytes_of(request.output, request.count * request.element_bytes),
                  "outputPtr");
      sequence->fill(request, position, &work);
    });
  }
  const std::uint64_t steps = generator.sequence->steps(request);
  generator.position += steps;
  // NVIDIA's Philox counts a turn of four numbers as one here, and seeded programs depend on it.
  generator.settings.offset +=
      generator.is(CURAND_RNG_PSEUDO_PHILOX4_32_10) ? (position % 4 + steps) / 4 : steps;
}

void generate_poisson(curandGenerator_t handle, unsigned* output, std::size_t count, double mean) {
  Generator& generator = generator_of(handle);
  Request request{
      Distribution::kRoundedNormal, output, count, sizeof *output, mean, std::sqrt(mean)};
  if (has_poisson_table(mean)) {
    if (generator.poisson_mean != mean) generator.poisson = std::make_shared<PoissonTable>(mean);
    generator.poisson_mean = mean;
    request.distribution = Distribution::kPoissonByTable;
    request.poisson = generator.poisson;
  }
  generate(handle, request);
}

}  // namespace anywarp::rand
