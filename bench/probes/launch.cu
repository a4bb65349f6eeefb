// The time of an empty launch and a synchronise.
#include "../harness/bench.h"

__global__ void empty() {}

int main() {
  constexpr int kBatches = 101, kLaunches = 200;
  std::vector<double> batches(kBatches);
  for (double& ms : batches) {
    ms = bench::elapsed_ms([] {
      for (int i = 0; i < kLaunches; ++i) {
        empty<<<1, 32>>>();
        bench::synchronize();
      }
    });
  }
  std::nth_element(batches.begin(), batches.begin() + kBatches / 2, batches.end());
  std::printf("ms %.6f\n", batches[kBatches / 2] / kLaunches);
}
