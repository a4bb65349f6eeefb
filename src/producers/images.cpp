#include "producers/images.h"

#include <fmt/format.h>

#include "abi/bundle.h"
#include "abi/ptx_choice.h"
#include "producers/load.h"
#include "producers/numba.h"
#include "ptx/link.h"

namespace anywarp::producers {
namespace {

constexpr std::string_view kArchiveMagic = "!<arch>\n";

}  // namespace

void ImageLinker::add(std::string_view bytes, const std::string& name) {
  // anywarp's own libcudadevrt.a is an empty archive.
  if (bytes == kArchiveMagic) return;
  std::size_t at = bytes.find(abi::kBundleMagic);
  if (at == std::string_view::npos) {
    const std::string text(bytes.substr(0, bytes.find('\0')));
    abi::reject_foreign_image(text.c_str());
    if (bytes.starts_with(kArchiveMagic)) {
      throw abi::BundleError(name + " has no device code from anywarp-cc; rebuild it from source");
    }
    names_and_texts_.emplace_back(name, text);
  }
  for (; at != std::string_view::npos; at = bytes.find(abi::kBundleMagic, at + 1)) {
    const std::vector<abi::Section> sections = abi::read_bundle(bytes.substr(at));
    const abi::Section* section =
        abi::choose_ptx(sections, {.architecture = architecture_, .is_cpu = true});
    if (section == nullptr) {
      throw abi::BundleError(fmt::format("{} has no code for sm_{}", name, architecture_));
    }
    names_and_texts_.emplace_back(name, section->bytes);
  }
}

std::string ImageLinker::link() const {
  // Only before the link does each text still say who made it.
  std::vector<std::string> texts;
  std::vector<ptx::LinkInput> inputs;
  texts.reserve(names_and_texts_.size());
  for (const auto& [name, text] : names_and_texts_) {
    inputs.push_back({texts.emplace_back(with_marks(text, name).value_or(text)), name});
  }
  ptx::Linked linked = ptx::link(inputs);
  if (!numba::needs_device_runtime(linked)) return std::move(linked.text);
  inputs.push_back({numba::device_runtime(), "the device runtime"});
  return ptx::link(inputs).text;
}

}  // namespace anywarp::producers
