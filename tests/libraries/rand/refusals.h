// The statuses of the host API for bad arguments.
#pragma once

#include <curand.h>

#include "expect.h"

inline void test_refusals() {
  context = "refusals";
  const std::vector<unsigned> before(8, 77);
  const Buffer<unsigned> words(before.data(), before.size());
  auto* const floats = reinterpret_cast<float*>(+words);
  curandGenerator_t pseudo, twister, quasi;
  EXPECT_STATUS(curandCreateGenerator(&pseudo, curandRngType_t(1)), CURAND_STATUS_TYPE_ERROR);
  EXPECT_OK(curandCreateGenerator(&pseudo, CURAND_RNG_PSEUDO_MRG32K3A));
  EXPECT_OK(curandCreateGenerator(&twister, CURAND_RNG_PSEUDO_MT19937));
  EXPECT_OK(curandCreateGenerator(&quasi, CURAND_RNG_QUASI_SOBOL64));
  EXPECT_STATUS(curandGenerate(nullptr, words, 2), CURAND_STATUS_NOT_INITIALIZED);
  EXPECT_STATUS(curandDestroyDistribution(nullptr), CURAND_STATUS_NOT_INITIALIZED);

  EXPECT_STATUS(curandSetPseudoRandomGeneratorSeed(quasi, 1), CURAND_STATUS_TYPE_ERROR);
  EXPECT_STATUS(curandSetQuasiRandomGeneratorDimensions(pseudo, 1), CURAND_STATUS_TYPE_ERROR);
  EXPECT_STATUS(curandSetGeneratorOffset(twister, 1), CURAND_STATUS_TYPE_ERROR);
  EXPECT_STATUS(curandGenerate(quasi, words, 2), CURAND_STATUS_TYPE_ERROR);
  EXPECT_STATUS(curandGenerateLongLong(pseudo, reinterpret_cast<unsigned long long*>(floats), 2),
                CURAND_STATUS_TYPE_ERROR);

  EXPECT_OK(curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_PSEUDO_DYNAMIC));
  EXPECT_OK(curandSetGeneratorOrdering(twister, CURAND_ORDERING_PSEUDO_BEST));
  curandDiscreteDistribution_t table;
  curandDirectionVectors32_t* vectors;
  for (const curandStatus_t status : {
           curandSetGeneratorOrdering(pseudo, CURAND_ORDERING_PSEUDO_SEEDED),
           curandSetGeneratorOrdering(twister, CURAND_ORDERING_PSEUDO_DYNAMIC),
           curandSetGeneratorOrdering(quasi, CURAND_ORDERING_PSEUDO_DEFAULT),
           curandSetQuasiRandomGeneratorDimensions(quasi, 0),
           curandSetQuasiRandomGeneratorDimensions(quasi, 20'001),
           curandGeneratePoisson(pseudo, words, 2, 0),
           curandGeneratePoisson(pseudo, words, 2, 400'001),
           curandCreatePoissonDistribution(-1, &table),
           curandCreatePoissonDistribution(400'001, &table),
           curandGetDirectionVectors32(&vectors, CURAND_DIRECTION_VECTORS_64_JOEKUO6),
       }) {
    context += '.';
    EXPECT_STATUS(status, CURAND_STATUS_OUT_OF_RANGE);
  }

  EXPECT_OK(curandSetQuasiRandomGeneratorDimensions(quasi, 3));
  EXPECT_STATUS(curandGenerateUniform(quasi, floats, 4), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  EXPECT_STATUS(curandGenerateNormal(pseudo, floats, 3, 0, 1), CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  expect(words.read() == before, "the output is as it was");
  for (curandGenerator_t generator : {pseudo, twister, quasi})
    EXPECT_OK(curandDestroyGenerator(generator));
}
