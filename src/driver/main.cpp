// What only the shared library has.
//
// No static object in it is ever destroyed, and that includes those of its private LLVM. Kernels
// may be running or compiling when the process exits, and the program's own destructors may still
// use the device. The library's code registers destructors through this function, which is hidden
// from the rest of the process. os::at_exit is for what must happen at exit.

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the C++ ABI's name
extern "C" [[gnu::visibility("hidden")]] int __cxa_atexit(void (* /*destructor*/)(void*),
                                                          void* /*object*/,
                                                          void* /*library*/) noexcept {
  return 0;
}
