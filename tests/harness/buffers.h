// Moves a test's vectors to the device and back, and compares them.
#pragma once

#include <cstddef>
#include <vector>

#include "expect.h"

template <class T>
T* upload(const std::vector<T>& values) {
  T* pointer = nullptr;
  OK(cudaMalloc(&pointer, values.size() * sizeof(T)));
  OK(cudaMemcpy(pointer, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return pointer;
}

template <class T>
std::vector<T> download(const T* pointer, std::size_t count) {
  std::vector<T> values(count);
  OK(cudaMemcpy(values.data(), pointer, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

template <class T>
T download(const T* pointer) {
  return download(pointer, 1)[0];
}

/// Programs end with this, so it also fails if one of their launches was refused.
template <class... T>
void release(T*... pointers) {
  OK(cudaGetLastError());
  for (const void* pointer : {static_cast<const void*>(pointers)...})
    OK(cudaFree(const_cast<void*>(pointer)));
}

template <class Numbers>
void same(const char* what, const Numbers& got, const Numbers& want) {
  EXPECT_OR_SAY(got.size() == want.size(), "%s: size %zu, want %zu", what, got.size(), want.size());
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_OR_SAY(got[i] == want[i], "%s[%zu]: %.17g, want %.17g", what, i, 1.0 * got[i],
                  1.0 * want[i]);
  }
}
