// Finite-volume fluxes of a gas on an unstructured mesh, with float3 algebra, walls and inlets.
#include "../kernels.h"

constexpr int faces = 4, variables = 5, wall = -1, inlet = -2;
constexpr float heat_ratio = 1.4f;

#define BOTH __host__ __device__ inline
BOTH float3 operator+(float3 a, float3 b) { return make_float3(a.x + b.x, a.y + b.y, a.z + b.z); }
BOTH float3 operator-(float3 a, float3 b) { return make_float3(a.x - b.x, a.y - b.y, a.z - b.z); }
BOTH float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
BOTH float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

struct Gas {
  float density;
  float3 momentum;
  float energy;
};

struct Flow {
  float3 velocity;
  float pressure, wave_speed;
};

__constant__ Gas d_outside;

BOTH Gas gas_at(const float* state, int i, int cells) {
  return {state[i], make_float3(state[cells + i], state[2 * cells + i], state[3 * cells + i]),
          state[4 * cells + i]};
}

BOTH Flow flow_of(const Gas& gas) {
  const float volume = 1 / gas.density;
  const float3 velocity = gas.momentum * volume;
  const float pressure = (heat_ratio - 1) * (gas.energy - 0.5f * dot(gas.momentum, velocity));
  return {velocity, pressure,
          sqrtf(dot(velocity, velocity)) + sqrtf(heat_ratio * pressure * volume)};
}

// The Rusanov flux out of one cell. A normal's length is its face's area.
BOTH void cell_flux(const float* state, const int* neighbour, const float3* normal,
                    const Gas& outside, float* flux, int i, int cells) {
  const Gas own = gas_at(state, i, cells);
  const Flow own_flow = flow_of(own);
  Gas sum = {};
  for (int face = 0; face < faces; ++face) {
    const int j = neighbour[face * cells + i];
    const float3 n = normal[face * cells + i];
    if (j == wall) {
      sum.momentum = sum.momentum + n * own_flow.pressure;
      continue;
    }
    const Gas other = j == inlet ? outside : gas_at(state, j, cells);
    const Flow other_flow = flow_of(other);
    const float own_rate = 0.5f * dot(own_flow.velocity, n);
    const float other_rate = 0.5f * dot(other_flow.velocity, n);
    const float damping =
        0.5f * sqrtf(dot(n, n)) * fmaxf(own_flow.wave_speed, other_flow.wave_speed);
    sum.density += own.density * own_rate + other.density * other_rate +
                   (own.density - other.density) * damping;
    sum.momentum = sum.momentum + own.momentum * own_rate + other.momentum * other_rate +
                   n * (0.5f * (own_flow.pressure + other_flow.pressure)) +
                   (own.momentum - other.momentum) * damping;
    sum.energy += (own.energy + own_flow.pressure) * own_rate +
                  (other.energy + other_flow.pressure) * other_rate +
                  (own.energy - other.energy) * damping;
  }
  flux[i] = sum.density;
  flux[cells + i] = sum.momentum.x;
  flux[2 * cells + i] = sum.momentum.y;
  flux[3 * cells + i] = sum.momentum.z;
  flux[4 * cells + i] = sum.energy;
}

__global__ void all_fluxes(const float* state, const int* neighbour, const float3* normal,
                           float* flux, int cells) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells) cell_flux(state, neighbour, normal, d_outside, flux, i, cells);
}

LOOP void flux_loop(const float* __restrict__ state, const int* __restrict__ neighbour,
                    const float3* __restrict__ normal, Gas outside, float* __restrict__ flux,
                    int cells) {
  for (int i = 0; i < cells; ++i) cell_flux(state, neighbour, normal, outside, flux, i, cells);
}

int main(int argc, char** argv) {
  Benchmark benchmark("euler_cell_flux", argc, argv);
  const int cells = benchmark.size(97000, 700);
  const Gas outside = {1.4f, {0.8f, 0, 0}, 3};
  std::vector<float> state = random_values<float>(variables * cells, -50, 50, 0.01),
                     want(state.size());
  for (int i = 0; i < cells; ++i) {
    state[i] += 1.5f;
    state[4 * cells + i] += 3;
  }
  std::vector<int> neighbour(faces * cells);
  std::vector<float3> normal(faces * cells);
  for (int k = 0; k < faces * cells; ++k) {
    const int kind = random_int(0, 99), nearby = (k + cells + random_int(-300, 300)) % cells;
    neighbour[k] = kind < 3 ? wall : kind < 4 ? inlet : nearby;
    normal[k] = {random_int(-9, 9) * 0.1f, random_int(-9, 9) * 0.1f, random_int(-9, 9) * 0.1f};
  }
  Buffer<float> d_state(state), d_flux(state.size());
  Buffer<int> d_neighbour(neighbour);
  Buffer<float3> d_normal(normal);
  require(cudaMemcpyToSymbol(d_outside, &outside, sizeof outside));
  benchmark.time(
      2,
      [&] {
        all_fluxes<<<(cells + 191) / 192, 192>>>(d_state.data(), d_neighbour.data(),
                                                 d_normal.data(), d_flux.data(), cells);
      },
      [&] {
        flux_loop(state.data(), neighbour.data(), normal.data(), outside, want.data(), cells);
      });
  return benchmark.report(agree(d_flux.read(), want, 1e-4));
}
