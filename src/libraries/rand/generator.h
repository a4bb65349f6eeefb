// The host API's generators: their settings, and the calls that ask them for numbers.
#pragma once

#include <curand.h>

#include <cstddef>

#include "libraries/rand/request.h"

namespace anywarp::rand {

void create(curandGenerator_t* handle, curandRngType_t type);
void create_on_host(curandGenerator_t* handle, curandRngType_t type);
void destroy(curandGenerator_t handle);
void set_stream(curandGenerator_t handle, cudaStream_t stream);
void set_seed(curandGenerator_t handle, unsigned long long seed);
void set_offset(curandGenerator_t handle, unsigned long long offset);
void set_ordering(curandGenerator_t handle, curandOrdering_t ordering);
void set_dimensions(curandGenerator_t handle, unsigned dimensions);
void generate_seeds(curandGenerator_t handle);
void get_version(int* version);
void get_property(libraryPropertyType property, int* value);

void generate(curandGenerator_t handle, const Request& request);
void generate_poisson(curandGenerator_t handle, unsigned* output, std::size_t count, double mean);

template <class Word>
void generate_words(curandGenerator_t handle, Word* output, std::size_t count) {
  generate(handle, {Distribution::kWords, output, count, sizeof(Word)});
}
template <class Real>
void generate_uniform(curandGenerator_t handle, Real* output, std::size_t count) {
  generate(handle, {Distribution::kUniform, output, count, sizeof(Real)});
}
template <class Real>
void generate_normal(curandGenerator_t handle, Real* output, std::size_t count, Real mean,
                     Real stddev) {
  generate(handle, {Distribution::kNormal, output, count, sizeof(Real), mean, stddev});
}
template <class Real>
void generate_log_normal(curandGenerator_t handle, Real* output, std::size_t count, Real mean,
                         Real stddev) {
  generate(handle, {Distribution::kLogNormal, output, count, sizeof(Real), mean, stddev});
}

}  // namespace anywarp::rand
