// The time and peak memory of a grid of as many blocks as the argument says. The blocks have shared
// memory and state that lives across a barrier, but the data is one word, so memory must not grow.
#include <sys/resource.h>

#include "../harness/bench.h"

constexpr unsigned kBlock = 256;

__global__ void exchange(unsigned* checksum) {
  __shared__ unsigned values[kBlock];
  unsigned own = blockIdx.x * (threadIdx.x + 1);
  values[threadIdx.x] = own;
  __syncthreads();
  unsigned product = own * values[kBlock - 1 - threadIdx.x];
  if (threadIdx.x == blockIdx.x % kBlock && blockIdx.x % 17 == 0) atomicAdd(checksum, product);
}

struct Problem {
  unsigned blocks;
  const char* name = "grid";
  bench::Tolerance tolerance{};

  void reference(unsigned* checksum) const {
    *checksum = 0;
    for (unsigned block = 0; block < blocks; block += 17)
      *checksum += block * (block % kBlock + 1) * block * (kBlock - block % kBlock);
  }
};

int main(int argc, char** argv) {
  const int blocks = argc == 2 ? std::atoi(argv[1]) : 0;
  if (blocks <= 0) {
    std::fputs("usage: grid BLOCKS\n", stderr);
    return 2;
  }
  bench::Buffer<unsigned> checksum(1);
  const auto launch = [&] { exchange<<<blocks, kBlock>>>(checksum.data); };
  const double ms = bench::best_ms(launch, [&] { checksum.zero(); });
  rusage usage{};
  CHECK(getrusage(RUSAGE_SELF, &usage));
  std::printf("peak_mib %.1f\n", usage.ru_maxrss / 1024.0);
  return bench::report(Problem{static_cast<unsigned>(blocks)}, checksum.read(), ms);
}
