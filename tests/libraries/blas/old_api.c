/* The old API of cublas.h, from C. All its numbers are exact. */
#include <cublas.h>
#include <stdio.h>

static int failures;
#define EXPECT(condition) \
  (void)((condition) || (printf("FAIL line %d: %s\n", __LINE__, #condition), ++failures))

static float* on_device(const float* values, int count) {
  void* device = NULL;
  EXPECT(cublasAlloc(count, sizeof(float), &device) == CUBLAS_STATUS_SUCCESS);
  EXPECT(cublasSetVector(count, sizeof(float), values, 1, device, 1) == CUBLAS_STATUS_SUCCESS);
  return (float*)device;
}

static int holds(const float* device, float a, float b, float c, float d) {
  float got[4];
  return cublasGetVector(4, sizeof(float), device, 1, got, 1) == CUBLAS_STATUS_SUCCESS &&
         got[0] == a && got[1] == b && got[2] == c && got[3] == d;
}

int main(void) {
  const float values[] = {1, 2, 3, 4};
  EXPECT(cublasInit() == CUBLAS_STATUS_SUCCESS);
  float* a = on_device(values, 4);
  float* b = on_device(values, 4);
  EXPECT(cublasSetKernelStream(0) == CUBLAS_STATUS_SUCCESS);

  EXPECT(cublasSdot(4, a, 1, b, 1) == 30);
  EXPECT(cublasSnrm2(2, a + 2, 1) == 5);
  EXPECT(cublasIsamax(4, a, 1) == 4);
  const cuComplex dot = cublasCdotu(2, (cuComplex*)a, 1, (cuComplex*)b, 1);
  EXPECT(dot.x == -10 && dot.y == 28);
  cublasCscal(2, make_cuComplex(0, 1), (cuComplex*)b, 1);
  EXPECT(holds(b, -2, 1, -4, 3));
  cublasSgemm('t', 'N', 2, 2, 2, 2, a, 2, a, 2, 0, b, 2);
  EXPECT(holds(b, 10, 22, 22, 50));
  cublasSaxpy(4, -10, a, 1, b, 1);
  EXPECT(holds(b, 0, 2, -8, 10));
  cublasStrmm('L', 'u', 'n', 'U', 2, 2, 1, a, 2, b, 2);
  EXPECT(holds(b, 6, 2, 22, 10));
  cublasStrsm('l', 'U', 'N', 'u', 2, 2, 0.5F, a, 2, b, 2);
  EXPECT(holds(b, 0, 1, -4, 5));
  cublasSsymv('L', 2, 1, a, 2, b, 1, 1, b + 2, 1);
  EXPECT(holds(b, 0, 1, -2, 9));
  EXPECT(cublasGetError() == CUBLAS_STATUS_SUCCESS);

  cublasSgemm('x', 'n', 2, 2, 2, 1, a, 2, a, 2, 0, b, 2);
  const cublasStatus status = cublasGetError();
  EXPECT(status == CUBLAS_STATUS_INVALID_VALUE);
  EXPECT(cublasGetError() == CUBLAS_STATUS_SUCCESS);
  EXPECT(holds(b, 0, 1, -2, 9));

  EXPECT(cublasFree(a) == CUBLAS_STATUS_SUCCESS && cublasFree(b) == CUBLAS_STATUS_SUCCESS);
  EXPECT(cublasShutdown() == CUBLAS_STATUS_SUCCESS);
  return failures != 0;
}
