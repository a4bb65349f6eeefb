// Which PTX a program holds. An image is the device code of one source for one architecture.
#pragma once

#include <string>
#include <vector>

#include "abi/bundle.h"
#include "cc/architecture.h"
#include "cc/words.h"

namespace anywarp::cc {

/// As they were written.
struct ArchitectureFlags {
  struct Request {
    std::string architecture;
    Words codes;
  };
  Request plain;                   ///< -arch and -code
  std::vector<Request> generated;  ///< each -gencode
};

struct Image {
  Architecture architecture;
  abi::Purpose purpose = abi::Purpose::kForMachineCode;
  /// What nvcc would make machine code for from it, which decides the GPUs that choose it.
  std::vector<Architecture> machine_codes;
  /// Nobody named this architecture, so source that needs a later one just goes without it.
  bool is_optional = false;
  /// nvcc would make machine code from it, also where `machine_codes` does not say for which GPU.
  bool is_assembled = false;
};

/// In ascending order, with one that the CPU device runs. Throws Error for a name that is unknown.
std::vector<Image> plan_images(const ArchitectureFlags& flags);

/// The bundle's sections for an image, whose PTX must outlive them.
std::vector<abi::Section> sections_of(const Image& image, std::string_view ptx);

const Image& image_for_cpu(const std::vector<Image>& images);

/// For a file that holds one PTX: what the CPU device runs if that was asked for, or else the
/// lowest.
const Image& image_for_file(const std::vector<Image>& images);

}  // namespace anywarp::cc
