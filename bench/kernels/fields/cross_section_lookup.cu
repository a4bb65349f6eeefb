// Neutron cross sections in double precision, by a binary search for each nuclide of a material.
#include "../kernels.h"

constexpr int channels = 5, materials = 6, nuclides = 34;

struct GridPoint {
  double energy, section[channels];
};

struct Ingredient {
  int nuclide;
  double density;
};

struct Tables {
  const GridPoint* grid;  // points for each nuclide, by rising energy
  const Ingredient* ingredients;
  const int* first_ingredient;  // for each material
  long points;
};

__host__ __device__ inline void look_up(const Tables& tables, double energy, int material,
                                        double* out) {
  double sum[channels] = {};
  for (int j = tables.first_ingredient[material]; j < tables.first_ingredient[material + 1]; ++j) {
    const Ingredient ingredient = tables.ingredients[j];
    const GridPoint* grid = tables.grid + ingredient.nuclide * tables.points;
    long low = 0, high = tables.points - 1;
    while (high - low > 1) {
      const long middle = low + (high - low) / 2;
      if (grid[middle].energy > energy)
        high = middle;
      else
        low = middle;
    }
    const GridPoint &below = grid[low], &above = grid[high];
    const double share = (energy - below.energy) / (above.energy - below.energy);
    for (int c = 0; c < channels; ++c)
      sum[c] +=
          ingredient.density * (below.section[c] + share * (above.section[c] - below.section[c]));
  }
  for (int c = 0; c < channels; ++c) out[c] = sum[c];
}

__global__ void look_up_all(Tables tables, const double* energy, const int* material, double* out,
                            int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) look_up(tables, energy[i], material[i], out + i * channels);
}

LOOP void look_up_loop(Tables tables, const double* __restrict__ energy,
                       const int* __restrict__ material, double* __restrict__ out, int count) {
  for (int i = 0; i < count; ++i) look_up(tables, energy[i], material[i], out + i * channels);
}

int main(int argc, char** argv) {
  Benchmark benchmark("cross_section_lookup", argc, argv);
  const int count = benchmark.size(10000, 300), points = benchmark.size(1500, 50);
  std::vector<GridPoint> grid(nuclides * points);
  for (int i = 0; i < nuclides * points; ++i) {
    grid[i].energy = (i % points + random_int(-40, 40) * 0.01) / (points - 1);
    for (double& section : grid[i].section) section = random_int(1, 1000) * 1e-3;
  }
  std::vector<Ingredient> ingredients;
  std::vector<int> first_ingredient = {0};
  for (int size : {30, 5, 4, 4, 21, 9}) {
    while (size--) ingredients.push_back({random_int(0, nuclides - 1), random_int(1, 100) * 0.01});
    first_ingredient.push_back(ingredients.size());
  }
  std::vector<double> energy = random_values<double>(count, 0, 1000000, 1e-6),
                      want(count * channels);
  std::vector<int> material = random_values<int>(count, 0, materials - 1);
  Buffer<GridPoint> d_grid(grid);
  Buffer<Ingredient> d_ingredients(ingredients);
  Buffer<int> d_first_ingredient(first_ingredient), d_material(material);
  Buffer<double> d_energy(energy), d_out(want.size());
  const Tables tables{grid.data(), ingredients.data(), first_ingredient.data(), points};
  const Tables d_tables{d_grid.data(), d_ingredients.data(), d_first_ingredient.data(), points};
  benchmark.time(
      1,
      [&] {
        look_up_all<<<(count + 255) / 256, 256>>>(d_tables, d_energy.data(), d_material.data(),
                                                  d_out.data(), count);
      },
      [&] { look_up_loop(tables, energy.data(), material.data(), want.data(), count); });
  return benchmark.report(agree(d_out.read(), want, 1e-10));
}
