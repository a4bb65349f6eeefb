// The potential of atoms in __constant__ memory on a plane, with four points in each thread.
#include "../kernels.h"

constexpr int max_atoms = 1000, points_per_thread = 4, block_side = 16;
__constant__ float4 d_atoms[max_atoms];  // position, and charge in w

__global__ void potential(float* out, int width, int height, float spacing, float z, int atoms) {
  const int column = blockIdx.x * block_side * points_per_thread + threadIdx.x;
  const int row = blockIdx.y * block_side + threadIdx.y;
  const float x = column * spacing, y = row * spacing, step = block_side * spacing;
  float sum[points_per_thread] = {};
  for (int a = 0; a < atoms; ++a) {
    const float4 atom = d_atoms[a];
    const float dy = y - atom.y, dz = z - atom.z, off_row = dy * dy + dz * dz;
#pragma unroll
    for (int p = 0; p < points_per_thread; ++p) {
      const float dx = x + p * step - atom.x;
      sum[p] += atom.w * rsqrtf(dx * dx + off_row);
    }
  }
#pragma unroll
  for (int p = 0; p < points_per_thread; ++p)
    if (row < height && column + p * block_side < width)
      out[row * width + column + p * block_side] = sum[p];
}

LOOP void potential_loop(const float4* __restrict__ atom_list, float* __restrict__ out, int width,
                         int height, float spacing, float z, int atoms) {
  for (int row = 0; row < height; ++row, out += width) {
    std::fill_n(out, width, 0.0f);
    for (int a = 0; a < atoms; ++a) {
      const float4 atom = atom_list[a];
      const float dy = row * spacing - atom.y, dz = z - atom.z, off_row = dy * dy + dz * dz;
      for (int column = 0; column < width; ++column) {
        const float dx = column * spacing - atom.x;
        // With fabs the compiler can see that sqrt sets no errno, and is free to vectorise.
        out[column] += atom.w / std::sqrt(std::fabs(dx * dx + off_row));
      }
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("coulomb_grid", argc, argv);
  const int width = benchmark.size(250, 70), height = benchmark.size(90, 20);
  const int atoms = benchmark.size(400, 20);
  const float spacing = 0.25f, z = -1;
  std::vector<float4> atom_list(atoms);
  for (float4& atom : atom_list)
    atom = {random_int(0, 600) * 0.1f, random_int(0, 220) * 0.1f, random_int(0, 200) * 0.1f,
            random_int(-80, 80) * 0.01f};
  require(cudaMemcpyToSymbol(d_atoms, atom_list.data(), atoms * sizeof(float4)));
  std::vector<float> want(width * height);
  Buffer<float> d_out(want.size());
  const dim3 grid((width - 1) / (block_side * points_per_thread) + 1,
                  (height - 1) / block_side + 1);
  const dim3 block(block_side, block_side);
  benchmark.time(
      3, [&] { potential<<<grid, block>>>(d_out.data(), width, height, spacing, z, atoms); },
      [&] { potential_loop(atom_list.data(), want.data(), width, height, spacing, z, atoms); });
  return benchmark.report(agree(d_out.read(), want, 1e-4));
}
