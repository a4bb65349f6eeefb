// Lennard-Jones forces in a periodic box, from neighbour lists of uneven length with a cutoff.
#include "../kernels.h"

constexpr int max_neighbours = 128;
constexpr float cutoff = 2.5f, skin = 0.3f, spacing = 1.06f;

struct Box {
  float length, inverse;

  __host__ __device__ float3 between(float4 a, float4 b) const {
    return make_float3(wrap(a.x - b.x), wrap(a.y - b.y), wrap(a.z - b.z));
  }
  __host__ __device__ float wrap(float gap) const { return gap - length * rintf(gap * inverse); }
};

// Adds a pair's force to x, y and z, and half its energy to w.
__host__ __device__ inline void add_pair(float4& sum, float3 gap) {
  const float r2 = gap.x * gap.x + gap.y * gap.y + gap.z * gap.z;
  if (r2 < cutoff * cutoff) {
    const float inverse2 = 1 / r2, inverse6 = inverse2 * inverse2 * inverse2;
    const float push = inverse2 * inverse6 * (48 * inverse6 - 24);
    sum.x += gap.x * push;
    sum.y += gap.y * push;
    sum.z += gap.z * push;
    sum.w += 2 * inverse6 * (inverse6 - 1);
  }
}

// The lists are interleaved, so that a warp reads them together.
__global__ void forces(const float4* __restrict__ position, const int* __restrict__ list_size,
                       const int* __restrict__ lists, float4* __restrict__ force, Box box,
                       int atoms) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= atoms) return;
  const float4 own = position[i];
  const int size = list_size[i];
  float4 sum = make_float4(0, 0, 0, 0);
  for (int k = 0; k < size; ++k)
    add_pair(sum, box.between(own, __ldg(&position[lists[k * atoms + i]])));
  force[i] = sum;
}

// Here each atom's list is contiguous.
LOOP void forces_loop(const float4* __restrict__ position, const int* __restrict__ list_size,
                      const int* __restrict__ lists, float4* __restrict__ force, Box box,
                      int atoms) {
  for (int i = 0; i < atoms; ++i, lists += max_neighbours) {
    const float4 own = position[i];
    float4 sum = make_float4(0, 0, 0, 0);
    for (int k = 0; k < list_size[i]; ++k) add_pair(sum, box.between(own, position[lists[k]]));
    force[i] = sum;
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("lennard_jones", argc, argv);
  const int side = benchmark.size(17, 6), atoms = side * side * side;
  const Box box{side * spacing, 1 / (side * spacing)};
  const auto near_site = [](int site) { return site * spacing + random_int(-1000, 1000) * 1e-4f; };
  std::vector<float4> position(atoms), want(atoms);
  for (int i = 0; i < atoms; ++i)
    position[i] = {near_site(i % side), near_site(i / side % side), near_site(i / side / side), 0};
  std::vector<int> list_size(atoms), lists(atoms * max_neighbours), interleaved(lists.size());
  for (int i = 0; i < atoms; ++i)
    for (int j = 0; j < atoms && list_size[i] < max_neighbours; ++j) {
      const float3 gap = box.between(position[i], position[j]);
      const float distance = std::sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);
      // Pairs that rounding could put on either side of the cutoff are left out.
      if (i == j || distance > cutoff + skin || std::fabs(distance - cutoff) < 1e-4f) continue;
      const int k = list_size[i]++;
      lists[i * max_neighbours + k] = interleaved[k * atoms + i] = j;
    }
  Buffer<float4> d_position(position), d_force(atoms);
  Buffer<int> d_list_size(list_size), d_lists(interleaved);
  benchmark.time(
      4,
      [&] {
        forces<<<(atoms + 127) / 128, 128>>>(d_position.data(), d_list_size.data(), d_lists.data(),
                                             d_force.data(), box, atoms);
      },
      [&] {
        forces_loop(position.data(), list_size.data(), lists.data(), want.data(), box, atoms);
      });
  const std::vector<float4> got = d_force.read();
  const auto close = [](float4 a, float4 b) {
    return agree(a.x, b.x, 2e-3) && agree(a.y, b.y, 2e-3) && agree(a.z, b.z, 2e-3) &&
           agree(a.w, b.w, 2e-3);
  };
  return benchmark.report(std::equal(got.begin(), got.end(), want.begin(), close));
}
