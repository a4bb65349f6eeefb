// The status for each kind of bad call, and the calls that only ask or set something.
#include "reference.h"

void bad_plans() {
  cufftHandle plan;
  int n[]{8, 8, 8, 8}, small[]{8, 4};
  GIVES(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 0, CUFFT_C2C, 1));
  GIVES(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, -4, CUFFT_C2C, 1));
  GIVES(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 8, CUFFT_C2C, 0));
  GIVES(CUFFT_INVALID_SIZE, cufftPlan1d(&plan, 8, CUFFT_C2C, -1));
  GIVES(CUFFT_INVALID_TYPE, cufftPlan1d(&plan, 8, cufftType(5), 1));
  GIVES(CUFFT_INVALID_SIZE, cufftPlan2d(&plan, 0, 8, CUFFT_C2C));
  GIVES(CUFFT_INVALID_SIZE, cufftPlan3d(&plan, 0, 8, 8, CUFFT_Z2D));
  GIVES(CUFFT_INVALID_VALUE,
        cufftPlanMany(&plan, 0, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  GIVES(CUFFT_INVALID_VALUE,
        cufftPlanMany(&plan, 4, n, nullptr, 1, 0, nullptr, 1, 0, CUFFT_C2C, 1));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 0, 8, n, 1, 8, CUFFT_C2C, 2));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 8, n, -1, 8, CUFFT_C2C, 2));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, -8, n, 1, 8, CUFFT_C2C, 2));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 0, n, 1, 0, CUFFT_C2C, 1));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, n, n, 1, 8, nullptr, 1, 8, CUFFT_C2C, 2));
  GIVES(CUFFT_INVALID_VALUE, cufftPlanMany(&plan, 1, nullptr, n, 1, 8, n, 1, 8, CUFFT_C2C, 2));
  GIVES(CUFFT_INVALID_VALUE, cufftPlan1d(nullptr, 8, CUFFT_C2C, 1));
  GIVES(CUFFT_SUCCESS, cufftPlanMany(&plan, 2, n, small, 1, 64, n, 1, 64, CUFFT_C2C, 2));
  OK(cufftDestroy(plan));
}

cufftResult plan_typed(long long n, cudaDataType input, cudaDataType output,
                       cudaDataType execution) {
  cufftHandle plan;
  size_t size;
  OK(cufftCreate(&plan));
  const cufftResult result = cufftXtMakePlanMany(plan, 1, &n, nullptr, 1, 0, input, nullptr, 1, 0,
                                                 output, 1, &size, execution);
  OK(cufftDestroy(plan));
  return result;
}

void bad_types() {
  GIVES(CUFFT_INVALID_TYPE, plan_typed(8, CUDA_R_32F, CUDA_R_32F, CUDA_C_32F));
  GIVES(CUFFT_INVALID_TYPE, plan_typed(8, CUDA_C_32F, CUDA_C_64F, CUDA_C_64F));
  GIVES(CUFFT_INVALID_TYPE, plan_typed(8, CUDA_C_16F, CUDA_C_16F, CUDA_C_32F));
  GIVES(CUFFT_SUCCESS, plan_typed(8, CUDA_R_32F, CUDA_C_32F, CUDA_R_32F));
  GIVES(CUFFT_INVALID_TYPE, plan_typed(8, CUDA_C_8I, CUDA_C_8I, CUDA_C_8I));
  GIVES(CUFFT_NOT_SUPPORTED, plan_typed(12, CUDA_C_16F, CUDA_C_16F, CUDA_C_16F));
  GIVES(CUFFT_NOT_SUPPORTED, plan_typed(12, CUDA_R_16BF, CUDA_C_16BF, CUDA_C_16BF));
  if (is_on_cpu())
    GIVES(CUFFT_INVALID_SIZE, plan_typed(1LL << 62, CUDA_C_32F, CUDA_C_32F, CUDA_C_32F));
}

void life_of_a_plan() {
  const std::vector<float> ones(64, 1);
  const OnDevice<float> input(ones), output(ones);
  float2 *in = input.data<float2>(), *out = output.data<float2>();
  cufftHandle plan;
  size_t size = 1, again = 2;
  OK(cufftCreate(&plan));
  GIVES(CUFFT_INVALID_PLAN, cufftExecC2C(plan, in, out, CUFFT_FORWARD));
  GIVES(CUFFT_INVALID_PLAN, cufftGetSize(plan, &size));
  GIVES(CUFFT_INVALID_VALUE, cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, nullptr));
  OK(cufftSetStream(plan, nullptr));
  OK(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  GIVES(CUFFT_INVALID_PLAN, cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  OK(cufftGetSize(plan, &again));
  GIVES(size, again);
  OK(cufftSetWorkArea(plan, nullptr));
  OK(cufftXtSetWorkAreaPolicy(plan, CUFFT_WORKAREA_MINIMAL, &size));

  GIVES(CUFFT_INVALID_VALUE, cufftExecC2C(plan, in, out, 0));
  GIVES(CUFFT_INVALID_VALUE, cufftExecC2C(plan, in, out, 2));
  if (is_on_cpu()) {
    // NVIDIA's library faults on these.
    GIVES(CUFFT_INVALID_VALUE, cufftExecC2C(plan, nullptr, out, CUFFT_FORWARD));
    GIVES(CUFFT_INVALID_VALUE, cufftExecC2C(plan, in, nullptr, CUFFT_FORWARD));
  }
  void* callback = in;
  GIVES(is_on_cpu() ? CUFFT_NOT_SUPPORTED : CUFFT_NOT_IMPLEMENTED,
        cufftXtSetCallback(plan, &callback, CUFFT_CB_LD_COMPLEX, nullptr));
  GIVES(CUFFT_INVALID_VALUE, cufftXtExec(plan, input.data() + 1, out, CUFFT_FORWARD));
  OK(cufftDestroy(plan));
  GIVES(CUFFT_INVALID_PLAN, cufftDestroy(plan));
  GIVES(CUFFT_INVALID_PLAN, cufftExecC2C(plan, in, out, CUFFT_FORWARD));
  GIVES(CUFFT_INVALID_PLAN, cufftSetStream(plan, nullptr));
  GIVES(CUFFT_INVALID_PLAN, cufftSetAutoAllocation(plan, 0));
  OK(cufftDestroy(CUFFT_PLAN_NULL));

  OK(cufftPlan1d(&plan, 8, CUFFT_R2C, 1));
  GIVES(CUFFT_INVALID_VALUE, cufftExecR2C(plan, input.data() + 1, out));
  GIVES(CUFFT_INVALID_VALUE, cufftExecC2R(plan, in, output.data()));
  GIVES(CUFFT_INVALID_VALUE, cufftXtExec(plan, in, out, CUFFT_INVERSE));
  OK(cufftDestroy(plan));
  EXPECT(output.read() == ones);
}

void sizes_of_work_areas() {
  cufftHandle plan;
  int n[]{8, 8};
  long long n64[]{8, 8};
  std::vector<size_t> sizes(10, -1);
  size_t* size = sizes.data();
  OK(cufftCreate(&plan));
  OK(cufftEstimate1d(8, CUFFT_C2C, 2, size++));
  OK(cufftEstimate2d(8, 8, CUFFT_R2C, size++));
  OK(cufftEstimate3d(8, 8, 8, CUFFT_Z2D, size++));
  OK(cufftEstimateMany(2, n, n, 1, 64, n, 1, 64, CUFFT_Z2Z, 2, size++));
  OK(cufftGetSize1d(plan, 8, CUFFT_C2C, 2, size++));
  OK(cufftGetSize2d(plan, 8, 8, CUFFT_R2C, size++));
  OK(cufftGetSize3d(plan, 8, 8, 8, CUFFT_Z2D, size++));
  OK(cufftGetSizeMany(plan, 2, n, n, 1, 64, n, 1, 64, CUFFT_Z2Z, 2, size++));
  OK(cufftGetSizeMany64(plan, 2, n64, n64, 1, 64, n64, 1, 64, CUFFT_Z2Z, 2, size++));
  OK(cufftXtGetSizeMany(plan, 2, n64, n64, 1, 64, CUDA_C_32F, n64, 1, 64, CUDA_C_32F, 2, size++,
                        CUDA_C_32F));
  for (const size_t one : sizes) EXPECT(one < 1 << 24);
  GIVES(CUFFT_INVALID_SIZE, cufftEstimate1d(0, CUFFT_C2C, 1, sizes.data()));
  GIVES(CUFFT_INVALID_SIZE, cufftGetSize1d(plan, 0, CUFFT_C2C, 1, sizes.data()));
  OK(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, sizes.data()));
  OK(cufftDestroy(plan));
}

void properties() {
  int version = 0, major = 0, minor = 0, patch = 0;
  OK(cufftGetVersion(&version));
  OK(cufftGetProperty(MAJOR_VERSION, &major));
  OK(cufftGetProperty(MINOR_VERSION, &minor));
  OK(cufftGetProperty(PATCH_LEVEL, &patch));
  GIVES(version, major * 1000 + minor * 100 + patch);
  GIVES(CUFFT_INVALID_TYPE, cufftGetProperty(libraryPropertyType(3), &major));

  cufftHandle plan;
  long long value = -1;
  size_t size;
  const cufftProperty patient = NVFFT_PLAN_PROPERTY_INT64_PATIENT_JIT;
  OK(cufftCreate(&plan));
  OK(cufftSetPlanPropertyInt64(plan, patient, 1));
  OK(cufftGetPlanPropertyInt64(plan, patient, &value));
  GIVES(1, value);
  OK(cufftResetPlanProperty(plan, patient));
  OK(cufftGetPlanPropertyInt64(plan, patient, &value));
  GIVES(0, value);
  GIVES(CUFFT_INVALID_VALUE, cufftSetPlanPropertyInt64(plan, cufftProperty(99), 1));
  OK(cufftMakePlan1d(plan, 8, CUFFT_C2C, 1, &size));
  GIVES(CUFFT_NOT_SUPPORTED, cufftSetPlanPropertyInt64(plan, patient, 1));
  OK(cufftDestroy(plan));
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  bad_plans();
  bad_types();
  sizes_of_work_areas();
  properties();
  life_of_a_plan();
  return finish();
}
