// Plans for two devices, which are the same one where there is no other.
#include "reference.h"

int devices[2];

cufftHandle plan_for(Sizes n, cufftType type, long long batch) {
  std::sprintf(current_case, "type %#x, rank %zu, batch %lld", type, n.size(), batch);
  cufftHandle plan;
  size_t sizes[2];
  OK(cufftCreate(&plan));
  OK(cufftXtSetGPUs(plan, 2, devices));
  OK(cufftMakePlanMany64(plan, n.size(), n.data(), nullptr, 1, 0, nullptr, 1, 0, type, batch,
                         sizes));
  return plan;
}

cudaLibXtDesc* spread(cufftHandle plan, cufftXtSubFormat format, void* values = nullptr) {
  cudaLibXtDesc* array = nullptr;
  if (!OK(cufftXtMalloc(plan, &array, format))) std::exit(finish());
  if (values != nullptr) OK(cufftXtMemcpy(plan, array, values, CUFFT_COPY_HOST_TO_DEVICE));
  return array;
}

Values whole(cufftHandle plan, cudaLibXtDesc* array, size_t count) {
  Values values(count);
  OK(cufftXtMemcpy(plan, values.data(), array, CUFFT_COPY_DEVICE_TO_HOST));
  return values;
}

void expect_piece(const cudaLibXtDesc* array, int index, const Values& wanted) {
  Values values(wanted.size());
  GIVES(devices[index], array->descriptor->GPUs[index]);
  EXPECT(array->descriptor->size[index] >= values.size() * sizeof(Complex));
  OK(cudaMemcpy(values.data(), array->descriptor->data[index], values.size() * sizeof(Complex),
                cudaMemcpyDefault));
  expect_near(values, wanted, kDoubleTolerance);
}

/// The first device has the larger half of the slices in each of `rows` rows.
void expect_cut(const cudaLibXtDesc* array, const Values& values, size_t rows, size_t slices) {
  const size_t row = values.size() / rows;
  Values pieces[2];
  for (size_t index = 0; index < values.size(); ++index)
    pieces[index % row / (row / slices) >= (slices + 1) / 2].push_back(values[index]);
  for (const int index : {0, 1}) expect_piece(array, index, pieces[index]);
}

void batch_out_of_place() {
  const cufftHandle plan = plan_for({6, 10}, CUFFT_Z2Z, 5);
  Values signal = random_values(300);
  cudaLibXtDesc* input = spread(plan, CUFFT_XT_FORMAT_INPUT, signal.data());
  cudaLibXtDesc* output = spread(plan, CUFFT_XT_FORMAT_OUTPUT);
  OK(cufftXtExecDescriptorZ2Z(plan, input, output, CUFFT_INVERSE));
  expect_cut(output, transformed(signal, {6, 10}, CUFFT_INVERSE), 1, 5);
  OK(cufftXtFree(input));
  OK(cufftXtFree(output));
  OK(cufftDestroy(plan));
}

/// By the manual's rule for the order of a single line's result.
void expect_strings(cufftHandle plan, const cudaLibXtDesc* array, const Values& spectrum) {
  cufftXt1dFactors f;
  if (!OK(cufftXtQueryPlan(plan, &f, CUFFT_QUERY_1D_FACTORS))) return;
  for (const int index : {0, 1}) {
    Values piece;
    for (long long at = 0; at < f.size / 2; ++at) {
      const long long string = (at >> f.stringShift) + index * f.stringCount / 2;
      const long long substring = (at >> f.substringShift) & f.factor2Mask;
      piece.push_back(spectrum.at((at & f.substringMask) + (string << f.substringShift) +
                                  (substring << f.factor1Shift)));
    }
    expect_piece(array, index, piece);
  }
}

void one_complex(const Sizes& n) {
  const cufftHandle plan = plan_for(n, CUFFT_Z2Z, 1);
  Values signal = random_values(product(n));
  const Values spectrum = transformed(signal, n, CUFFT_FORWARD);
  cudaLibXtDesc* array = spread(plan, CUFFT_XT_FORMAT_INPLACE, signal.data());
  expect_cut(array, signal, 1, n[0]);
  OK(cufftXtExecDescriptorZ2Z(plan, array, array, CUFFT_FORWARD));
  GIVES(CUFFT_XT_FORMAT_INPLACE_SHUFFLED, array->subFormat);
  expect_near(whole(plan, array, signal.size()), spectrum, kDoubleTolerance);
  if (n.size() == 1) expect_strings(plan, array, spectrum);
  if (n.size() > 1) expect_cut(array, spectrum, n[0], n[1]);

  cudaLibXtDesc* natural = spread(plan, CUFFT_XT_FORMAT_INPLACE);
  OK(cufftXtMemcpy(plan, natural, array, CUFFT_COPY_DEVICE_TO_DEVICE));
  expect_cut(natural, spectrum, 1, n[0]);
  cudaLibXtDesc* back = n.size() == 1 ? natural : array;
  OK(cufftXtExecDescriptor(plan, back, back, CUFFT_INVERSE));
  for (Complex& value : signal) value *= product(n);
  expect_near(whole(plan, back, signal.size()), signal, kDoubleTolerance);
  OK(cufftXtFree(array));
  OK(cufftXtFree(natural));
  OK(cufftDestroy(plan));
}

void one_real(const Sizes& n) {
  const cufftHandle inverse = plan_for(n, CUFFT_Z2D, 1), forward = plan_for(n, CUFFT_D2Z, 1);
  const Values signal = random_values(product(n), true);
  const Values spectrum = halved(transformed(signal, n, CUFFT_FORWARD), n.back());
  const auto place = [&](size_t index) {
    return index / n.back() * (n.back() / 2 + 1) * 2 + index % n.back();
  };
  std::vector<double> padded(2 * spectrum.size());
  for (size_t index = 0; index < signal.size(); ++index)
    padded[place(index)] = signal[index].real();
  cudaLibXtDesc* array = spread(forward, CUFFT_XT_FORMAT_INPLACE, padded.data());
  OK(cufftXtExecDescriptorD2Z(forward, array, array));
  expect_near(whole(forward, array, spectrum.size()), spectrum, kDoubleTolerance);
  expect_cut(array, spectrum, n[0], n.size() == 2 ? n[1] / 2 + 1 : n[1]);
  OK(cufftXtExecDescriptorZ2D(inverse, array, array));
  GIVES(CUFFT_XT_FORMAT_INPLACE, array->subFormat);
  OK(cufftXtMemcpy(inverse, padded.data(), array, CUFFT_COPY_DEVICE_TO_HOST));
  Values again(signal.size());
  for (size_t index = 0; index < signal.size(); ++index)
    again[index] = padded[place(index)] / product(n);
  expect_near(again, signal, kDoubleTolerance);
  OK(cufftXtFree(array));
  OK(cufftDestroy(forward));
  OK(cufftDestroy(inverse));
}

void bad_calls() {
  current_case[0] = 0;
  cufftHandle plan;
  size_t sizes[2];
  int missing[]{0, 99};
  OK(cufftCreate(&plan));
  GIVES(CUFFT_INVALID_VALUE, cufftXtSetGPUs(plan, 1, devices));
  GIVES(CUFFT_INVALID_DEVICE, cufftXtSetGPUs(plan, 2, missing));
  OK(cufftXtSetGPUs(plan, 2, devices));
  GIVES(CUFFT_INVALID_SIZE, cufftMakePlan1d(plan, 100, CUFFT_C2C, 1, sizes));
  GIVES(CUFFT_INVALID_SIZE, cufftMakePlan2d(plan, 8, 8, CUFFT_C2C, sizes));
  OK(cufftDestroy(plan));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  int count = 0;
  OK(cudaGetDeviceCount(&count));
  devices[0] = count - 1;
  bad_calls();
  batch_out_of_place();
  for (const Sizes& n : {Sizes{256}, {33, 35}, {32, 35, 33}}) one_complex(n);
  for (const Sizes& n : {Sizes{33, 64}, {32, 33, 34}}) one_real(n);
  return finish();
}
