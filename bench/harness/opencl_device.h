// Memory and launches through OpenCL, on a CPU.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "basics.h"

namespace bench {

struct Device {
  cl_device_id id = nullptr;
  cl_context context;
  cl_command_queue queue;

  // The first CPU device of any platform.
  Device() {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &count));
    for (cl_uint i = 0; i < std::min(count, 16u) && !id; ++i) {
      if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &id, nullptr) != CL_SUCCESS) continue;
      char version[1024];
      CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof version, version, nullptr));
      std::printf("platform %s\n", version);
    }
    check(id ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "finding an OpenCL CPU device");
    cl_int status;
    context = clCreateContext(nullptr, 1, &id, nullptr, nullptr, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, id, 0, &status);
    check(status, "clCreateCommandQueue");
  }
};

inline Device& device() {
  static Device instance;
  return instance;
}

template <class T>
using Handle = cl_mem;

template <class T>
cl_mem allocate(size_t bytes) {
  cl_int status;
  cl_mem memory = clCreateBuffer(device().context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  check(status, "clCreateBuffer");
  return memory;
}
inline void release(cl_mem memory) { CHECK(clReleaseMemObject(memory)); }
inline void upload(cl_mem to, const void* from, size_t bytes) {
  CHECK(clEnqueueWriteBuffer(device().queue, to, CL_TRUE, 0, bytes, from, 0, nullptr, nullptr));
}
inline void download(void* to, cl_mem from, size_t bytes) {
  CHECK(clEnqueueReadBuffer(device().queue, from, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr));
}
inline void fill(cl_mem to, uint8_t byte, size_t bytes) {
  CHECK(clEnqueueFillBuffer(device().queue, to, &byte, 1, 0, bytes, 0, nullptr, nullptr));
}
inline void synchronize() { CHECK(clFinish(device().queue)); }

struct Dim {
  size_t x, y = 1;
};

// A kernel of a .cl file in the current folder, bound to a CUDA-style shape and its arguments.
class Kernel {
 public:
  template <class... Args>
  Kernel(const char* file, const char* name, Dim grid, Dim block, Args... args)
      : global_{grid.x * block.x, grid.y * block.y}, local_{block.x, block.y} {
    const std::string source = "#include \"" + std::string(file) + "\"\n";
    const char* text = source.c_str();
    cl_int status;
    cl_program program = clCreateProgramWithSource(device().context, 1, &text, nullptr, &status);
    check(status, "clCreateProgramWithSource");
    status = clBuildProgram(program, 1, &device().id, "-I.", nullptr, nullptr);
    if (status != CL_SUCCESS) {
      std::vector<char> log(1 << 20);
      clGetProgramBuildInfo(program, device().id, CL_PROGRAM_BUILD_LOG, log.size(), log.data(),
                            nullptr);
      std::fputs(log.data(), stderr);
    }
    check(status, "clBuildProgram");
    kernel_ = clCreateKernel(program, name, &status);
    check(status, "clCreateKernel");
    (CHECK(clSetKernelArg(kernel_, bound_++, sizeof args, &args)), ...);
  }

  // Launches it, with any arguments that follow the bound ones.
  template <class... Args>
  void operator()(Args... args) const {
    cl_uint index = bound_;
    (CHECK(clSetKernelArg(kernel_, index++, sizeof args, &args)), ...);
    CHECK(clEnqueueNDRangeKernel(device().queue, kernel_, 2, nullptr, global_, local_, 0, nullptr,
                                 nullptr));
  }

 private:
  size_t global_[2], local_[2];
  cl_kernel kernel_;
  cl_uint bound_ = 0;
};

}  // namespace bench
