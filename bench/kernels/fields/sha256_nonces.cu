// One SHA-256 block for each of many nonces, with unrolled rounds and constants in __constant__.
#include "../kernels.h"

constexpr int rounds = 64, nonce_word = 3;

struct Job {
  uint32_t round_constant[rounds], start[8], message[16];
};

__constant__ Job d_job;

__host__ __device__ inline uint32_t turn(uint32_t x, int bits) {
  return x >> bits | x << (32 - bits);
}

__host__ __device__ inline uint32_t next_word(uint32_t back16, uint32_t back15, uint32_t back7,
                                              uint32_t back2) {
  return back16 + (turn(back15, 7) ^ turn(back15, 18) ^ back15 >> 3) + back7 +
         (turn(back2, 17) ^ turn(back2, 19) ^ back2 >> 10);
}

__host__ __device__ inline uint32_t mix_upper(uint32_t a, uint32_t b, uint32_t c) {
  return (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
}

__host__ __device__ inline uint32_t mix_lower(uint32_t e, uint32_t f, uint32_t g) {
  return (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & f) ^ (~e & g));
}

__global__ void hash_nonces(uint32_t* digests, int count) {
  const int nonce = blockIdx.x * blockDim.x + threadIdx.x;
  if (nonce >= count) return;
  uint32_t w[16], s[8];
#pragma unroll
  for (int i = 0; i < 16; ++i) w[i] = d_job.message[i];
  w[nonce_word] = nonce;
#pragma unroll
  for (int i = 0; i < 8; ++i) s[i] = d_job.start[i];
#pragma unroll
  for (int r = 0; r < rounds; ++r) {
    if (r >= 16)
      w[r % 16] = next_word(w[r % 16], w[(r - 15) % 16], w[(r - 7) % 16], w[(r - 2) % 16]);
    const uint32_t lower = s[7] + mix_lower(s[4], s[5], s[6]) + d_job.round_constant[r] + w[r % 16];
    const uint32_t upper = mix_upper(s[0], s[1], s[2]);
#pragma unroll
    for (int i = 7; i > 0; --i) s[i] = s[i - 1];
    s[4] += lower;
    s[0] = lower + upper;
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) digests[nonce * 8 + i] = d_job.start[i] + s[i];
}

// Hashes a batch of nonces side by side. Rows r to r + 3 of a and e are the state before round r.
LOOP void hash_loop(const Job& job, uint32_t* __restrict__ digests, int count) {
  constexpr int batch = 32;
  uint32_t w[rounds][batch], a[rounds + 4][batch], e[rounds + 4][batch];
  for (int i = 0; i < 16; ++i) std::fill_n(w[i], batch, job.message[i]);
  for (int i = 0; i < 4; ++i) {
    std::fill_n(a[3 - i], batch, job.start[i]);
    std::fill_n(e[3 - i], batch, job.start[4 + i]);
  }
  for (int first = 0; first < count; first += batch) {
    for (int n = 0; n < batch; ++n) w[nonce_word][n] = first + n;
    for (int r = 16; r < rounds; ++r)
      for (int n = 0; n < batch; ++n)
        w[r][n] = next_word(w[r - 16][n], w[r - 15][n], w[r - 7][n], w[r - 2][n]);
    for (int r = 0; r < rounds; ++r)
      for (int n = 0; n < batch; ++n) {
        const uint32_t lower = e[r][n] + mix_lower(e[r + 3][n], e[r + 2][n], e[r + 1][n]) +
                               job.round_constant[r] + w[r][n];
        e[r + 4][n] = a[r][n] + lower;
        a[r + 4][n] = lower + mix_upper(a[r + 3][n], a[r + 2][n], a[r + 1][n]);
      }
    for (int n = 0; n < std::min(batch, count - first); ++n, digests += 8)
      for (int i = 0; i < 4; ++i) {
        digests[i] = job.start[i] + a[rounds + 3 - i][n];
        digests[4 + i] = job.start[4 + i] + e[rounds + 3 - i][n];
      }
  }
}

// The standard's constants are the fractions of the square and cube roots of the first primes.
Job make_job() {
  Job job = {};
  const auto fraction = [](double root) { return uint32_t((root - std::floor(root)) * 0x1p32); };
  for (int found = 0, number = 2; found < rounds; ++number) {
    int divisor = 2;
    while (number % divisor) ++divisor;
    if (divisor < number) continue;
    if (found < 8) job.start[found] = fraction(std::sqrt(double(number)));
    job.round_constant[found++] = fraction(std::cbrt(double(number)));
  }
  for (int i = 0; i < 13; ++i) job.message[i] = random_int(0, 1 << 30);
  job.message[13] = 0x80000000;
  job.message[15] = 13 * 32;
  return job;
}

int main(int argc, char** argv) {
  Benchmark benchmark("sha256_nonces", argc, argv);
  const int count = benchmark.size(100000, 300);
  const Job job = make_job();
  std::vector<uint32_t> want(8 * count);
  Buffer<uint32_t> d_digests(want.size());
  require(cudaMemcpyToSymbol(d_job, &job, sizeof job));
  benchmark.time(
      2, [&] { hash_nonces<<<(count + 255) / 256, 256>>>(d_digests.data(), count); },
      [&] { hash_loop(job, want.data(), count); });
  return benchmark.report(d_digests.read() == want);
}
