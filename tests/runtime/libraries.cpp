// Kernels in libraries that come and go.
#include <dlfcn.h>
#include <unistd.h>

#include "harness.h"

namespace {

void* open_plugin() {
  std::string path(4096, '\0');
  path.resize(readlink("/proc/self/exe", path.data(), path.size()));
  path.replace(path.rfind('/'), std::string::npos, "/runtime_plugin");
  void* library = dlopen(path.c_str(), RTLD_NOW);
  EXPECT(library != nullptr);
  return library;
}

}  // namespace

TEST(library_starts_afresh_each_time_it_is_loaded) {
  int* out = device_zeros();
  for (int round = 0; round < 3; ++round) {
    void* library = open_plugin();
    if (library == nullptr) return;
    const auto count_calls = reinterpret_cast<cudaError_t (*)(int*)>(dlsym(library, "count_calls"));
    OK(count_calls(out));
    OK(count_calls(out));
    EXPECT(dlclose(library) == 0);
    EXPECT(download(out) == 2);
  }
}

TEST(library_carries_on_after_the_program_resets_the_device) {
  void* library = open_plugin();
  if (library == nullptr) return;
  const auto count_calls = reinterpret_cast<cudaError_t (*)(int*)>(dlsym(library, "count_calls"));
  OK(count_calls(device_zeros()));
  OK(cudaDeviceReset());
  int* out = device_zeros();
  OK(count_calls(out));
  EXPECT(download(out) == 2);  // `step` has its initial value again
  OK(cudaDeviceReset());
  out = device_zeros();
  EXPECT(dlclose(library) == 0);
  EXPECT(download(out) == 0);
}
