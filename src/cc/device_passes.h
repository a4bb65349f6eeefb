// The passes of Clang that make the PTX of all of a source's images.
//
// Builds often name six or eight architectures, and most source is the same for all of them. So the
// CPU device's image is compiled first, and its pass says whether the source reads the value of
// __CUDA_ARCH__. If it does not, another image is a copy of that PTX under another `.target`. If it
// does, the other passes start at once, without waiting for the first to end.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "abi/side_table.h"
#include "cc/pass.h"
#include "ptx/requirements.h"

namespace anywarp::cc {

struct CompiledImage {
  const Image* image;
  std::string ptx;
  std::string interface;  ///< see cc/interface.h
  abi::SideTable side_table;
  ptx::Requirements requirements;
};

class DevicePasses {
 public:
  /// Starts the first pass.
  explicit DevicePasses(const SourceUnit& unit);

  /// In ascending order. Empty if a pass failed.
  std::vector<CompiledImage> compile();
  /// After `compile`, those whose diagnostics concern the user.
  std::vector<Pass*> passes();

 private:
  struct Job {
    const Image* image;
    std::string ptx_file;
    std::string interface_file;
    std::string side_table_file;
    std::optional<Pass> pass;
  };

  void start(Job& job, const Words& flags = {});
  [[nodiscard]] bool source_reads_architecture() const;
  /// As far as is known now.
  [[nodiscard]] bool needs_own_pass(const Job& job) const;
  void run_passes();
  [[nodiscard]] bool is_usable_on_turing(const CompiledImage& result) const;
  [[nodiscard]] CompiledImage result_of(const Job& job) const;

  const SourceUnit& unit_;
  std::string reading_mark_;  ///< a file that the first pass makes, if its source reads the macro
  std::vector<Job> jobs_;
  Job* first_ = nullptr;
  std::optional<CompiledImage> first_result_;
};

}  // namespace anywarp::cc
