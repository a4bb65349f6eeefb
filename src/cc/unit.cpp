// CUDA source takes passes of Clang for the device and one for the host, at the same time. The host
// pass needs the device code only after it has parsed the source, and reads it from a pipe.
#include "cc/unit.h"

#include <algorithm>
#include <filesystem>
#include <list>

#include "abi/bundle.h"
#include "cc/commands.h"
#include "cc/device_passes.h"
#include "cc/device_symbols.h"
#include "cc/error.h"
#include "cc/installation.h"
#include "cc/interface.h"
#include "cc/make_rule.h"
#include "cc/pass.h"
#include "cc/ptx_header.h"
#include "cc/refusals.h"
#include "support/internal_error.h"

namespace anywarp::cc {
namespace {

using CompiledImages = std::vector<CompiledImage>;

std::string bundle(const Options& options, const CompiledImages& images) {
  std::vector<abi::Section> sections;
  std::list<std::string> tables;  // the sections point into these
  for (const CompiledImage& compiled : images) {
    const std::string& table = tables.emplace_back(abi::write_side_table(compiled.side_table));
    for (abi::Section section : sections_of(*compiled.image, compiled.ptx)) {
      section.relocatable = options.relocatable;
      section.register_limit = options.register_limit;
      if (section.kind == abi::SectionKind::kPtx) section.side_table = table;
      sections.push_back(section);
    }
  }
  return abi::write_bundle(sections);
}

void fail_with(const std::string& errors) {
  if (errors.empty()) return;
  fmt::print(stderr, "{}", errors);
  throw StepFailed();
}

/// Gives the warnings, and throws StepFailed for errors.
std::string check_as_assembler(const SourceUnit& unit, const AssemblerInput& input) {
  // From here on nvcc also runs its assembler on PTX of which it makes no machine code.
  constexpr unsigned kFirstAlwaysChecked = 90;
  const bool is_assembled =
      unit.options.goal != Goal::kPtx &&
      (input.image.is_assembled || input.image.architecture.number >= kFirstAlwaysChecked);
  std::string report = describe_refusals(unit.options, input, is_assembled);
  if (is_assembled) fail_with(report);
  return report;
}

void add_stand_ins(const SourceUnit& unit, const std::string& host_object,
                   const CompiledImages& images, const std::string& output) {
  DeviceSymbols symbols;
  for (const CompiledImage& compiled : images) {
    if (!compiled.image->is_optional) symbols.merge(symbols_to_link(compiled.side_table));
  }
  const std::string stand_ins = unit.steps.temporary("device-symbols.s");
  unit.steps.write(stand_ins, host_stand_ins(symbols));
  unit.steps.run({llvm_tool("clang"), "-fuse-ld=lld", "-r", host_object, stand_ins, "-o",
                  unit.steps.output_for_llvm(output)});
}

/// The highest has the plain name. If there are several, each also has the name that nvcc gives it.
void keep_ptx(const SourceUnit& unit, const CompiledImages& images) {
  std::filesystem::path path = unit.options.keep_folder;
  path /= std::filesystem::path(unit.input.path).stem();
  unit.steps.write(path.string() + ".ptx", images.back().ptx);
  if (images.size() == 1) return;
  for (const CompiledImage& compiled : images) {
    const std::string architecture = compiled.image->architecture.name();
    unit.steps.write(
        fmt::format("{}.compute{}.ptx", path.string(), architecture.substr(architecture.find('_'))),
        compiled.ptx);
  }
}

Words compile_cuda_object(const SourceUnit& unit, const std::string& output) {
  const Options& options = unit.options;
  PendingOutput pending(unit.steps, output);
  DevicePasses device(unit);
  const std::string host_object = options.relocatable ? unit.steps.temporary("host.o") : output;
  const std::string host_interface = unit.steps.temporary("interface");
  Pass host(unit, host_command(options, unit.input),
            {"-mllvm", "-anywarp-interface=" + host_interface, "-Xclang",
             "-fcuda-include-gpubinary", "-Xclang", "/dev/stdin", "-c", "-o", host_object},
            true);

  const CompiledImages images = device.compile();
  host.feed(bundle(options, images));
  std::vector<Pass*> passes = device.passes();
  passes.push_back(&host);
  Words files = Pass::finish(unit, passes);
  support::ensure(!images.empty(), "a source whose passes all succeed has device code");

  if (options.keep_ptx) keep_ptx(unit, images);
  std::string warnings;
  for (const CompiledImage& compiled : images) {
    if (compiled.image->is_optional) continue;
    const std::string more = check_as_assembler(
        unit, {*compiled.image, compiled.ptx, unit.input.path, compiled.interface});
    // The later images would mostly say the same again.
    if (warnings.empty()) warnings = more;
  }
  fmt::print(stderr, "{}", warnings);
  fail_with(describe_disagreements(unit.steps.read(host_interface), images));
  if (options.relocatable) {
    add_stand_ins(unit, host_object, images, output);
  } else {
    for (const CompiledImage& compiled : images) {
      fail_with(describe_undefined(compiled.side_table, unit.input.path));
    }
  }
  pending.complete();
  return files;
}

Words single_pass(const SourceUnit& unit, const Words& command, const Words& goal) {
  Pass pass(unit, command, goal);
  return Pass::finish(unit, {&pass});
}

/// Device code that goes to a file of its own, and not into a bundle.
struct LonePtx {
  std::string text;
  abi::SideTable side_table;
  Words files_read;
};

LonePtx compile_alone(const SourceUnit& unit, const Image& image) {
  const std::string ptx = unit.steps.temporary("device.ptx");
  const std::string table = unit.steps.temporary("side-table");
  const std::string interface = unit.steps.temporary("interface");
  Words goal = {"-mllvm", "-anywarp-interface=" + interface};
  append(goal, ptx_goal(ptx, table));
  const Words files =
      single_pass(unit, device_command(unit.options, unit.input, image.architecture), goal);
  std::string text = with_header_for_file(unit.steps.read(ptx), unit.options, image);
  fmt::print(stderr, "{}",
             check_as_assembler(unit, {image, text, unit.input.path, unit.steps.read(interface)}));
  return {.text = std::move(text),
          .side_table = abi::read_side_table(unit.steps.read(table)),
          .files_read = files};
}

}  // namespace

Words compile_object(const SourceUnit& unit, const std::string& output) {
  if (unit.input.language == Language::kCuda) return compile_cuda_object(unit, output);
  return single_pass(unit, host_command(unit.options, unit.input), {"-c", "-o", output});
}

Words compile_ptx(const SourceUnit& unit, const std::string& output) {
  if (unit.input.language != Language::kCuda) {
    throw Error("{}: -ptx needs CUDA source; if it is, add -x cu", unit.input.path);
  }
  const std::vector<Image>& images = unit.options.images;
  // A set such as -arch=all has an optional image, and its file should serve as many as it can.
  const bool is_set = std::ranges::any_of(images, &Image::is_optional);
  const LonePtx ptx = compile_alone(unit, is_set ? image_for_file(images) : images.back());
  unit.steps.write(output, ptx.text);
  return ptx.files_read;
}

Words compile_image(const SourceUnit& unit, const std::string& output) {
  if (unit.input.language != Language::kCuda) {
    throw Error("{}: -cubin and -fatbin need CUDA source; if it is, add -x cu", unit.input.path);
  }
  const LonePtx ptx = compile_alone(unit, image_for_file(unit.options.images));
  if (!unit.options.relocatable) fail_with(describe_undefined(ptx.side_table, unit.input.path));
  // Programs hand the file's bytes to the driver, which has no other way to find their end.
  unit.steps.write(output, ptx.text + '\0');
  return ptx.files_read;
}

Words preprocess(const SourceUnit& unit, const std::string& output) {
  const Options& options = unit.options;
  return single_pass(unit,
                     unit.input.language == Language::kCuda
                         ? device_command(options, unit.input, options.images.back().architecture)
                         : host_command(options, unit.input),
                     {"-E", "-o", output});
}

Words list_dependencies(const SourceUnit& unit) {
  const Words goal = {"-E", "-o", "/dev/null"};
  std::vector<Pass> passes;
  passes.reserve(unit.options.images.size() + 1);
  for (const Image& image : unit.options.images) {
    if (unit.input.language != Language::kCuda || image.is_optional) continue;
    passes.emplace_back(unit, device_command(unit.options, unit.input, image.architecture), goal);
  }
  passes.emplace_back(unit, host_command(unit.options, unit.input), goal);
  std::vector<Pass*> all;
  all.reserve(passes.size());
  for (Pass& pass : passes) all.push_back(&pass);
  return Pass::finish(unit, all);
}

}  // namespace anywarp::cc
