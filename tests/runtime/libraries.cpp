// Kernels in libraries that come and go.
#include <dlfcn.h>
#include <unistd.h>

#include "harness.h"

TEST(library_starts_afresh_each_time_it_is_loaded) {
  std::string path(4096, '\0');
  path.resize(readlink("/proc/self/exe", path.data(), path.size()));
  path.replace(path.rfind('/'), std::string::npos, "/runtime_plugin");
  int* out = device_zeros();
  for (int round = 0; round < 3; ++round) {
    void* library = dlopen(path.c_str(), RTLD_NOW);
    EXPECT(library != nullptr);
    if (library == nullptr) return;
    const auto count_calls = reinterpret_cast<cudaError_t (*)(int*)>(dlsym(library, "count_calls"));
    OK(count_calls(out));
    OK(count_calls(out));
    EXPECT(dlclose(library) == 0);
    EXPECT(download(out) == 2);
  }
}
