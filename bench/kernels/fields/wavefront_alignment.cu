// Needleman-Wunsch alignment: a launch per diagonal of tiles, and a barrier per diagonal in a tile.
#include "../kernels.h"

constexpr int tile = 32, letters = 20, gap_cost = 4;
__constant__ int d_similarity[letters][letters];

// The table of scores has length + 1 rows and columns, of which the first are given.
__global__ void fill_tiles(const uint8_t* down, const uint8_t* across, int* score, int length,
                           int first_tile_row, int diagonal) {
  __shared__ int local[tile + 1][tile + 2], match[tile][tile];
  const int t = threadIdx.x, pitch = length + 1, tile_row = first_tile_row + blockIdx.x;
  const int top = tile_row * tile, left = (diagonal - tile_row) * tile;
  int* corner = score + top * pitch + left;
  if (t == 0) local[0][0] = corner[0];
  local[0][t + 1] = corner[t + 1];
  local[t + 1][0] = corner[(t + 1) * pitch];
  for (int y = 0; y < tile; ++y) match[y][t] = d_similarity[down[top + y]][across[left + t]];
  __syncthreads();
  for (int wave = 0; wave < 2 * tile - 1; ++wave) {
    const int y = wave - t;
    if (y >= 0 && y < tile)
      local[y + 1][t + 1] =
          max(local[y][t] + match[y][t], max(local[y][t + 1], local[y + 1][t]) - gap_cost);
    __syncthreads();
  }
  for (int y = 1; y <= tile; ++y) corner[y * pitch + t + 1] = local[y][t + 1];
}

LOOP void fill_loop(const uint8_t* __restrict__ down, const uint8_t* __restrict__ across,
                    const int* __restrict__ similarity, int* __restrict__ score, int length) {
  for (int y = 0; y < length; ++y) {
    const int *match = similarity + down[y] * letters, *above = score + y * (length + 1);
    int* row = score + (y + 1) * (length + 1);
    for (int x = 0, last = row[0]; x < length; ++x) {
      const int from_above = std::max(above[x] + match[across[x]], above[x + 1] - gap_cost);
      row[x + 1] = last = std::max(from_above, last - gap_cost);
    }
  }
}

int main(int argc, char** argv) {
  Benchmark benchmark("wavefront_alignment", argc, argv);
  const int tiles = benchmark.size(40, 3), length = tiles * tile;
  std::vector<uint8_t> down = random_values<uint8_t>(length, 0, letters - 1);
  std::vector<uint8_t> across = random_values<uint8_t>(length, 0, letters - 1);
  std::vector<int> similarity = random_values<int>(letters * letters, -4, 2);
  for (int i = 0; i < letters; ++i) similarity[i * letters + i] = random_int(4, 9);
  std::vector<int> score((length + 1) * (length + 1));
  for (int i = 0; i <= length; ++i) score[i] = score[i * (length + 1)] = -i * gap_cost;
  Buffer<uint8_t> d_down(down), d_across(across);
  Buffer<int> d_score(score);
  require(cudaMemcpyToSymbol(d_similarity, similarity.data(), similarity.size() * sizeof(int)));
  benchmark.time(
      3,
      [&] {
        for (int diagonal = 0; diagonal < 2 * tiles - 1; ++diagonal) {
          const int first = std::max(diagonal - tiles + 1, 0), last = std::min(diagonal, tiles - 1);
          fill_tiles<<<last - first + 1, tile>>>(d_down.data(), d_across.data(), d_score.data(),
                                                 length, first, diagonal);
        }
      },
      [&] { fill_loop(down.data(), across.data(), similarity.data(), score.data(), length); });
  return benchmark.report(d_score.read() == score);
}
