#include "cc/images.h"

#include <algorithm>
#include <map>

#include "abi/ptx_choice.h"
#include "cc/error.h"
#include "support/internal_error.h"

namespace anywarp::cc {
namespace {

class ImagePlan {
 public:
  void add_plain(const ArchitectureFlags::Request& request) {
    const std::string& name = request.architecture;
    if (name == "all" || name == "all-major") {
      add_default();
      for (const Architecture& architecture : current_architectures()) {
        if (name == "all" || architecture.number % 10 == 0) add_assembled(architecture);
      }
      at(kTuring).is_optional = true;
    } else if (name == "native") {
      add_native();
    } else if (request.codes.empty()) {
      // nvcc adds the plain architecture to one with a suffix, for later GPUs.
      const Architecture architecture = parse_architecture(name);
      add_ptx({.number = architecture.number});
      add_ptx(architecture);
      if (name.starts_with("sm_")) at(architecture).machine_codes.push_back(architecture);
    } else {
      add_generated(request);
    }
  }

  void add_generated(const ArchitectureFlags::Request& request) {
    const Architecture architecture = parse_architecture(request.architecture);
    Image& image = at(architecture);
    image.is_optional = false;
    if (request.codes.empty()) add_ptx(architecture);
    for (const std::string& code : request.codes) {
      const Architecture real = parse_architecture(code);
      if (code.starts_with("compute_")) {
        add_ptx(architecture);
      } else {
        image.machine_codes.push_back(real);
      }
    }
  }

  /// Source may count on sm_80, as the CPU device has it, and a T4 is served where it can be.
  void add_default() {
    add_assembled(kCpuArchitecture);
    add_assembled(kTuring);
    at(kTuring).is_optional = true;
  }

  std::vector<Image> finish() {
    const auto cpu_can_run = [](const auto& entry) { return entry.first <= kCpuArchitecture; };
    if (std::ranges::none_of(images_, cpu_can_run)) {
      at(kCpuArchitecture).purpose = abi::Purpose::kForCpu;
    }
    std::vector<Image> images;
    images.reserve(images_.size());
    for (auto& [architecture, image] : images_) {
      image.is_assembled |= !image.machine_codes.empty();
      images.push_back(image);
    }
    return images;
  }

 private:
  Image& at(Architecture architecture) {
    return images_.try_emplace(architecture, Image{.architecture = architecture}).first->second;
  }

  void add_ptx(Architecture architecture) {
    at(architecture).purpose = abi::Purpose::kAskedFor;
    at(architecture).is_optional = false;
  }

  void add_assembled(Architecture architecture) {
    add_ptx(architecture);
    at(architecture).is_assembled = true;
  }

  void add_native() {
    const std::vector<Architecture> gpus = architectures_of_gpus();
    if (gpus.empty() || std::ranges::count(gpus, kTuring) != 0) add_default();
    for (const Architecture& architecture : gpus) {
      if (architecture != kTuring) add_assembled(architecture);
    }
  }

  std::map<Architecture, Image> images_;
};

}  // namespace

std::vector<Image> plan_images(const ArchitectureFlags& flags) {
  ImagePlan plan;
  if (!flags.plain.architecture.empty()) {
    plan.add_plain(flags.plain);
  } else if (flags.generated.empty()) {
    plan.add_default();
  }
  for (const ArchitectureFlags::Request& request : flags.generated) {
    const bool is_set = request.architecture == "native" || request.architecture.starts_with("all");
    if (is_set) {
      plan.add_plain(request);
    } else {
      plan.add_generated(request);
    }
  }
  return plan.finish();
}

std::vector<abi::Section> sections_of(const Image& image, std::string_view ptx) {
  std::vector<abi::Section> sections = {{.architecture = image.architecture.number,
                                         .bytes = ptx,
                                         .reach = image.architecture.reach,
                                         .purpose = image.purpose}};
  for (const Architecture& code : image.machine_codes) {
    sections.push_back(
        {.kind = abi::SectionKind::kMachineCode, .architecture = code.number, .reach = code.reach});
  }
  return sections;
}

const Image& image_for_cpu(const std::vector<Image>& images) {
  std::vector<abi::Section> sections;
  for (const Image& image : images) {
    std::ranges::copy(sections_of(image, {}), std::back_inserter(sections));
  }
  const abi::Section* chosen =
      abi::choose_ptx(sections, {.architecture = kCpuArchitecture.number, .is_cpu = true});
  support::ensure(chosen != nullptr, "the planned images include one that the CPU device runs");
  return *std::ranges::find(images, Architecture{chosen->architecture, chosen->reach},
                            &Image::architecture);
}

const Image& image_for_file(const std::vector<Image>& images) {
  const Image& for_cpu = image_for_cpu(images);
  if (for_cpu.purpose != abi::Purpose::kForCpu) return for_cpu;
  // The CPU's comes first. Of sm_90 and sm_90a, the one with more features was asked for by name.
  support::ensure(images.size() > 1,
                  "an image for the CPU alone stands beside one that was asked for");
  const auto number_of = [](const Image& image) { return image.architecture.number; };
  return std::ranges::upper_bound(images, number_of(images[1]), {}, number_of)[-1];
}

}  // namespace anywarp::cc
