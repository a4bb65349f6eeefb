// Particles in an array of structs spread their charge on a periodic 3-D grid with float atomics.
#include "../kernels.h"

struct Particle {
  float3 position, velocity;
  float charge;
};

struct Mesh {
  int3 size;
  float cells_per_unit;
};

// The two nodes around a coordinate, and the weight of each.
struct Nodes {
  int index[2];
  float weight[2];
};

__host__ __device__ inline Nodes nodes_around(float coordinate, int size) {
  const int low = int(floorf(coordinate));
  const float share = coordinate - low;
  return {{low, low + 1 == size ? 0 : low + 1}, {1 - share, share}};
}

__global__ void deposit(const Particle* __restrict__ particles, float* density, Mesh mesh,
                        int count) {
  const int p = blockIdx.x * blockDim.x + threadIdx.x;
  if (p >= count) return;
  const Particle particle = particles[p];
  const Nodes x = nodes_around(particle.position.x * mesh.cells_per_unit, mesh.size.x);
  const Nodes y = nodes_around(particle.position.y * mesh.cells_per_unit, mesh.size.y);
  const Nodes z = nodes_around(particle.position.z * mesh.cells_per_unit, mesh.size.z);
#pragma unroll
  for (int k = 0; k < 2; ++k)
#pragma unroll
    for (int j = 0; j < 2; ++j)
#pragma unroll
      for (int i = 0; i < 2; ++i)
        atomicAdd(&density[(z.index[k] * mesh.size.y + y.index[j]) * mesh.size.x + x.index[i]],
                  particle.charge * z.weight[k] * y.weight[j] * x.weight[i]);
}

LOOP void deposit_loop(const Particle* __restrict__ particles, float* __restrict__ density,
                       Mesh mesh, int count) {
  std::fill_n(density, mesh.size.x * mesh.size.y * mesh.size.z, 0.0f);
  for (int p = 0; p < count; ++p) {
    const Particle& particle = particles[p];
    const Nodes x = nodes_around(particle.position.x * mesh.cells_per_unit, mesh.size.x);
    const Nodes y = nodes_around(particle.position.y * mesh.cells_per_unit, mesh.size.y);
    const Nodes z = nodes_around(particle.position.z * mesh.cells_per_unit, mesh.size.z);
    for (int k = 0; k < 2; ++k)
      for (int j = 0; j < 2; ++j) {
        float* row = density + (z.index[k] * mesh.size.y + y.index[j]) * mesh.size.x;
        const float charge = particle.charge * z.weight[k] * y.weight[j];
        for (int i = 0; i < 2; ++i) row[x.index[i]] += charge * x.weight[i];
      }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("particle_deposit", argc, argv);
  const int count = benchmark.size(250000, 900), side = benchmark.size(40, 6);
  const Mesh mesh{{side, side, side}, float(side)};
  const auto coordinate = [] { return random_int(0, 99999) * 1e-5f; };
  std::vector<Particle> particles(count);
  for (Particle& particle : particles)
    particle = {{coordinate(), coordinate(), coordinate()}, {}, random_int(0, 1) ? 1.0f : -1.0f};
  std::vector<float> want(side * side * side);
  Buffer<Particle> d_particles(particles);
  Buffer<float> d_density(want.size());
  benchmark.time(
      4,
      [&] {
        cudaMemsetAsync(d_density.data(), 0, want.size() * sizeof(float));
        deposit<<<(count + 255) / 256, 256>>>(d_particles.data(), d_density.data(), mesh, count);
      },
      [&] { deposit_loop(particles.data(), want.data(), mesh, count); });
  return benchmark.report(agree(d_density.read(), want, 1e-4));
}
