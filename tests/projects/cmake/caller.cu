__device__ int twice(int x);

static __global__ void apply(int* x) { *x = twice(*x); }

void double_on_device(int* x) { apply<<<1, 1>>>(x); }
