// Each level of parallelism, in OpenACC or in OpenMP, with what those runtimes build on it.
#include <stdio.h>
#include <stdlib.h>

enum { kGangs = 5, kWorkers = 7, kLanes = 70, kAll = kGangs * kWorkers * kLanes };

static void expect(long got, long wanted, const char* what) {
  if (got == wanted) return;
  printf("%s: %ld is not %ld\n", what, got, wanted);
  exit(1);
}

#ifdef _OPENACC
#include <openacc.h>

#pragma acc routine vector
static int row_sum(const int* row) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int lane = 0; lane < kLanes; ++lane) sum += row[lane];
  return sum;
}

static int compute(int* numbers, long* sum, int* count) {
  long total = 0;
  int on_device = 0;
#pragma acc parallel loop gang num_workers(4) copyout(numbers[ : kAll]) copy(count[ : 1]) \
    reduction(+ : total) reduction(max : on_device)
  for (int gang = 0; gang < kGangs; ++gang) {
    on_device = acc_on_device(acc_device_nvidia);
#pragma acc loop worker reduction(+ : total)
    for (int worker = 0; worker < kWorkers; ++worker) {
      const int first = (gang * kWorkers + worker) * kLanes;
#pragma acc loop vector
      for (int lane = 0; lane < kLanes; ++lane) numbers[first + lane] = first + lane;
      total += row_sum(numbers + first);
#pragma acc atomic update
      ++count[0];
    }
  }
  *sum = total;
  return on_device;
}
#else
#include <omp.h>

static int compute(int* numbers, long* sum, int* count) {
  long total = 0;
  int on_host = 0;
#pragma omp target teams distribute map(from : numbers[ : kAll]) map(count[ : 1]) \
    reduction(+ : total) reduction(| : on_host)
  for (int team = 0; team < kGangs; ++team) {
    on_host |= omp_is_initial_device();
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int thread = 0; thread < kWorkers; ++thread) {
      const int first = (team * kWorkers + thread) * kLanes;
#pragma omp simd reduction(+ : total)
      for (int lane = 0; lane < kLanes; ++lane) total += numbers[first + lane] = first + lane;
#pragma omp task
#pragma omp atomic update
      ++count[0];
    }
  }
  *sum = total;
  return !on_host;
}
#endif

int main(void) {
  static int numbers[kAll];
  long sum = 0;
  int count = 0;
  expect(compute(numbers, &sum, &count), 1, "on the device");
  for (int i = 0; i < kAll; ++i) expect(numbers[i], i, "an element");
  expect(sum, (long)kAll * (kAll - 1) / 2, "the reduction");
  expect(count, (long)kGangs * kWorkers, "the atomic count");
  puts("PASS");
}
