// Load and store callbacks. On a GPU only NVIDIA's static library has them, so this is for the CPU.
#include "reference.h"

__device__ cufftDoubleReal load_windowed(void* data, size_t offset, void* window, void*) {
  return static_cast<const signed char*>(data)[offset] *
         static_cast<const double*>(window)[offset % 20];
}
__device__ void store_swapped(void* data, size_t offset, cufftDoubleComplex value, void*,
                              void* shared) {
  auto& slot = static_cast<cufftDoubleComplex*>(shared)[threadIdx.x];
  slot = {value.y, value.x};
  static_cast<cufftDoubleComplex*>(data)[offset] = slot;
}
__device__ cufftComplex load_impulse(void*, size_t offset, void*, void*) {
  return {offset == 0 ? 3.0f : 0.0f, 0};
}
__device__ void store_with_offset(void* data, size_t offset, cufftReal value, void*, void*) {
  static_cast<cufftReal*>(data)[offset] = value + offset;
}

__device__ cufftCallbackLoadD windowed = load_windowed;
__device__ cufftCallbackStoreZ swapped = store_swapped;
__device__ cufftCallbackLoadC impulse = load_impulse;
__device__ cufftCallbackStoreR with_offset = store_with_offset;

template <class Pointer>
cufftResult set(cufftHandle plan, Pointer& symbol, cufftXtCallbackType type, void* info = nullptr) {
  void* function = nullptr;
  OK(cudaMemcpyFromSymbol(&function, symbol, sizeof function));
  return cufftXtSetCallback(plan, &function, type, info != nullptr ? &info : nullptr);
}

/// The input is bytes, and so too short to be read without the callback.
void windows_of_bytes_in_a_graph() {
  constexpr int kBatch = 30, kDistance = 20, kBins = 9;
  int n = 16;
  std::vector<signed char> samples(kBatch * kDistance);
  std::vector<double> window(kDistance);
  for (signed char& sample : samples) sample = below(200) - 100;
  for (double& weight : window) weight = below(100) / 100.0;
  Values signal;
  for (int index = 0; index < kBatch * n; ++index)
    signal.push_back(samples[index / n * kDistance + index % n] * window[index % n]);
  const Values spectrum = halved(transformed(signal, {n}, CUFFT_FORWARD), n);
  Values wanted(spectrum.size());
  for (size_t index = 0; index < spectrum.size(); ++index)
    wanted[index % kBins * kBatch + index / kBins] = {spectrum[index].imag(),
                                                      spectrum[index].real()};

  const OnDevice<signed char> input(samples);
  const OnDevice<double> weights(window);
  const OnDevice<Complex> output(wanted.size());
  cufftHandle plan;
  OK(cufftPlanMany(&plan, 1, &n, &n, 1, kDistance, &n, kBatch, 1, CUFFT_D2Z, kBatch));
  GIVES(CUFFT_INVALID_TYPE, set(plan, impulse, CUFFT_CB_LD_COMPLEX));
  OK(set(plan, windowed, CUFFT_CB_LD_REAL_DOUBLE, weights.data()));
  GIVES(CUFFT_INVALID_PLAN, cufftXtSetCallbackSharedSize(plan, CUFFT_CB_ST_COMPLEX_DOUBLE, 16384));
  OK(set(plan, swapped, CUFFT_CB_ST_COMPLEX_DOUBLE));
  OK(cufftXtSetCallbackSharedSize(plan, CUFFT_CB_ST_COMPLEX_DOUBLE, 16384));

  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  OK(cudaStreamCreate(&stream));
  OK(cufftSetStream(plan, stream));
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  OK(cufftExecD2Z(plan, input.data<double>(), output.data<double2>()));
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cufftDestroy(plan));
  OK(cudaGraphInstantiate(&executable, graph, 0));
  for (int launch = 0; launch < 2; ++launch) OK(cudaGraphLaunch(executable, stream));
  expect_near(output.read(), wanted, kDoubleTolerance);
  OK(cudaGraphExecDestroy(executable));
  OK(cudaGraphDestroy(graph));
  OK(cudaStreamDestroy(stream));
}

void in_place_and_cleared() {
  constexpr int kRows = 4, kColumns = 6, kPadded = 8;
  const OnDevice<float> data(kRows * kPadded);
  cufftHandle plan;
  OK(cufftPlan2d(&plan, kRows, kColumns, CUFFT_C2R));
  OK(set(plan, impulse, CUFFT_CB_LD_COMPLEX));
  OK(set(plan, with_offset, CUFFT_CB_ST_REAL));
  for (const bool has_store : {true, false}) {
    OK(cufftExecC2R(plan, data.data<float2>(), data.data()));
    const std::vector<float> result = data.read();
    for (int offset = 0; offset < kRows * kPadded; ++offset) {
      if (offset % kPadded < kColumns) EXPECT(result[offset] == (has_store ? 3 + offset : 3));
    }
    OK(cufftXtClearCallback(plan, CUFFT_CB_ST_REAL));
  }
  OK(cufftDestroy(plan));
}

int main() {
  windows_of_bytes_in_a_graph();
  in_place_and_cleared();
  return finish();
}
