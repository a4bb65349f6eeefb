#include "cc/ptx_header.h"

#include <fmt/format.h>

#include <algorithm>

namespace anywarp::cc {
namespace {

void set_directive(std::string& ptx, std::string_view directive, const std::string& value) {
  const std::size_t found = ptx.find(fmt::format("\n{} ", directive));
  // In a dry run there is no PTX.
  if (found == std::string::npos) return;
  const std::size_t start = found + directive.size() + 2;
  ptx.replace(start, ptx.find_first_of(",\n", start) - start, value);
}

}  // namespace

std::string with_header_for(std::string_view ptx, const ptx::Requirements& requirements,
                            const Architecture& architecture) {
  const unsigned version = std::max(architecture.ptx_version(), requirements.version);
  std::string text(ptx);
  set_directive(text, ".version", fmt::format("{}.{}", version / 10, version % 10));
  set_directive(text, ".target", architecture.name());
  return text;
}

std::string with_header_for_file(std::string_view ptx, const Options& options, const Image& image) {
  const ptx::Requirements requirements = ptx::requirements_of(ptx);
  const bool serves_turing = image.architecture == kCpuArchitecture &&
                             std::ranges::any_of(options.images, &Image::is_optional) &&
                             !requirements.needs_sm80;
  return with_header_for(ptx, requirements, serves_turing ? kTuring : image.architecture);
}

}  // namespace anywarp::cc
