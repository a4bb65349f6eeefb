// Picks a workload's sizes, in CUDA, OpenCL and ISPC alike: for a CPU, or enough to fill a GPU.
#ifdef BENCH_GPU
#define CPU_OR_GPU(cpu, gpu) (gpu)
#else
#define CPU_OR_GPU(cpu, gpu) (cpu)
#endif
