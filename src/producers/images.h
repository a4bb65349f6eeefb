// What programs hand to a loader or a linker: PTX, or any file that anywarp-cc put its PTX in.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace anywarp::producers {

class ImageLinker {
 public:
  /// Of the PTX in a bundle, it takes the newest that such a device can run.
  explicit ImageLinker(unsigned architecture) : architecture_(architecture) {}

  /// Takes PTX, a bundle, an object file or an archive. Throws abi::BundleError for NVIDIA's
  /// machine code.
  void add(std::string_view bytes, const std::string& name);
  /// Self-contained PTX. Throws ptx::Error.
  [[nodiscard]] std::string link() const;

 private:
  unsigned architecture_;
  std::vector<std::pair<std::string, std::string>> names_and_texts_;
};

}  // namespace anywarp::producers
