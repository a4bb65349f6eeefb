#include "libraries/blas/routine.h"

#include <string>
#include <tuple>
#include <utility>

#include "libraries/common/openblas.h"

namespace anywarp::blas {

/// Every routine is given the same number of words, and ignores those past its own. The spare ones
/// are 1, since Fortran expects the length of each letter after the visible arguments.
struct Routine::Frame {
  Frame(cudaDataType type, Arguments arguments) {
    support::ensure(arguments.size() <= kMostArguments, "a frame holds any routine's arguments");
    words.fill(reinterpret_cast<void*>(1));
    for (std::size_t i = 0; const Argument& argument : arguments) {
      values[i] = argument.value_;
      if (argument.is_number_ && real_type(type) == CUDA_R_32F) {
        const auto [real, imaginary] = argument.value_.doubles;
        values[i].floats = {static_cast<float>(real), static_cast<float>(imaginary)};
      }
      words[i] = argument.is_array_ ? values[i].array : &values[i];
      ++i;
    }
  }

  template <class Result>
  Result call(void* function) {
    const auto spread = [&](auto... word) {
      return reinterpret_cast<Result (*)(decltype(word)...)>(function)(word...);
    };
    return std::apply(spread, words);
  }

  std::array<Argument::Value, kMostArguments> values;
  std::array<void*, kMostArguments> words;
};

Routine::Argument::Argument(Int size) : Argument(static_cast<int>(size)) {
  support::ensure(std::in_range<int>(size), "the call has refused sizes that OpenBLAS cannot take");
}

void* Routine::find(cudaDataType type) {
  const int form = (is_complex(type) ? 2 : 0) + (real_type(type) == CUDA_R_64F ? 1 : 0);
  if (void* const function = found_[form].load(std::memory_order_acquire)) return function;
  std::string_view rest = names_;
  for (int i = 0; i < form; ++i) rest.remove_prefix(rest.find(' ') + 1);
  const std::string name = "scipy_" + std::string(rest.substr(0, rest.find(' '))) + "_";
  return found_[form] = libraries::openblas_function(name.c_str());
}

void Routine::operator()(cudaDataType type, Arguments arguments) {
  Frame(type, arguments).call<void>(find(type));
}

Number Routine::value(cudaDataType type, cudaDataType result, Arguments arguments) {
  Frame frame(type, arguments);
  void* const function = find(type);
  if (result == CUDA_R_32I) return frame.call<int>(function);
  Number number;
  with_type(result, [&]<class T>(T) { number = frame.call<T>(function); });
  return number;
}

}  // namespace anywarp::blas
