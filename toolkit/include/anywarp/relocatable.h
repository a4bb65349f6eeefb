// Registers a unit that was built with -rdc=true. anywarp-cc points Clang's constructor here.
#pragma once

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);
int __cxa_atexit(void (*function)(void*), void* argument, void* library) noexcept;
extern __attribute__((visibility("hidden"))) void* __dso_handle;

inline __attribute__((used, visibility("hidden"))) void __anywarp_register_relocatable(
    void (*register_symbols)(void**), void* wrapper, const char* /*module*/, void* /*callback*/) {
  void** handle = __cudaRegisterFatBinary(wrapper);
  register_symbols(handle);
  __cudaRegisterFatBinaryEnd(handle);
  __cxa_atexit([](void* loaded) { __cudaUnregisterFatBinary(static_cast<void**>(loaded)); }, handle,
               &__dso_handle);
}
}
