// CUDA source takes passes of Clang for the device and one for the host, at the same time. The host
// pass needs the device code only after it has parsed the source, and reads it from a pipe.
#include "cc/unit.h"

#include <algorithm>
#include <filesystem>

#include "abi/bundle.h"
#include "cc/commands.h"
#include "cc/device_code.h"
#include "cc/device_symbols.h"
#include "cc/error.h"
#include "cc/installation.h"
#include "cc/interface.h"
#include "cc/make_rule.h"
#include "cc/pass.h"
#include "cc/ptx_header.h"

namespace anywarp::cc {
namespace {

using CompiledImages = std::vector<CompiledImage>;

std::string bundle(const Options& options, const CompiledImages& images) {
  std::vector<abi::Section> sections;
  for (const CompiledImage& compiled : images) {
    for (abi::Section section : sections_of(*compiled.image, compiled.ptx)) {
      section.relocatable = options.relocatable;
      section.register_limit = options.register_limit;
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

void add_stand_ins(const Unit& unit, const std::string& host_object, const CompiledImages& images,
                   const std::string& output) {
  DeviceSymbols symbols;
  for (const CompiledImage& compiled : images) {
    if (!compiled.image->is_optional) symbols.merge(device_symbols(compiled.ptx, true));
  }
  const std::string stand_ins = unit.steps.temporary("device-symbols.s");
  unit.steps.write(stand_ins, host_stand_ins(symbols));
  unit.steps.run({llvm_tool("clang"), "-fuse-ld=lld", "-r", host_object, stand_ins, "-o",
                  unit.steps.output_for_llvm(output)});
}

/// The highest has the plain name. If there are several, each also has the name that nvcc gives it.
void keep_ptx(const Unit& unit, const CompiledImages& images) {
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

Words compile_cuda_object(const Unit& unit, const std::string& output) {
  const Options& options = unit.options;
  PendingOutput pending(unit.steps, output);
  DeviceCode device(unit);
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

  if (options.keep_ptx) keep_ptx(unit, images);
  fail_with(describe_disagreements(unit.steps.read(host_interface), images));
  if (options.relocatable) {
    add_stand_ins(unit, host_object, images, output);
  } else {
    for (const CompiledImage& compiled : images) {
      fail_with(describe_undefined(compiled.ptx, unit.input.path));
    }
  }
  pending.complete();
  return files;
}

Words single_pass(const Unit& unit, const Words& command, const Words& goal) {
  Pass pass(unit, command, goal);
  return Pass::finish(unit, {&pass});
}

/// Returns the PTX, and appends the files that were read.
std::string compile_alone(const Unit& unit, const Image& image, Words& files) {
  const std::string path = unit.steps.temporary("device.ptx");
  append(files, single_pass(unit, device_command(unit.options, unit.input, image.architecture),
                            {"-S", "-o", path}));
  return with_header_for_file(read_ptx(unit, path), unit.options, image);
}

}  // namespace

Words compile_object(const Unit& unit, const std::string& output) {
  if (unit.input.language == Language::kCuda) return compile_cuda_object(unit, output);
  return single_pass(unit, host_command(unit.options, unit.input), {"-c", "-o", output});
}

Words compile_ptx(const Unit& unit, const std::string& output) {
  if (unit.input.language != Language::kCuda) {
    throw Error("{}: -ptx needs CUDA source; if it is, add -x cu", unit.input.path);
  }
  const std::vector<Image>& images = unit.options.images;
  // A set such as -arch=all has an optional image, and its file should serve as many as it can.
  const bool is_set = std::ranges::any_of(images, &Image::is_optional);
  Words files;
  unit.steps.write(output,
                   compile_alone(unit, is_set ? image_for_file(images) : images.back(), files));
  return files;
}

Words compile_image(const Unit& unit, const std::string& output) {
  if (unit.input.language != Language::kCuda) {
    throw Error("{}: -cubin and -fatbin need CUDA source; if it is, add -x cu", unit.input.path);
  }
  Words files;
  const std::string ptx = compile_alone(unit, image_for_file(unit.options.images), files);
  if (!unit.options.relocatable) fail_with(describe_undefined(ptx, unit.input.path));
  // Programs hand the file's bytes to the driver, which has no other way to find their end.
  unit.steps.write(output, ptx + '\0');
  return files;
}

Words preprocess(const Unit& unit, const std::string& output) {
  const Options& options = unit.options;
  return single_pass(unit,
                     unit.input.language == Language::kCuda
                         ? device_command(options, unit.input, options.images.back().architecture)
                         : host_command(options, unit.input),
                     {"-E", "-o", output});
}

Words list_dependencies(const Unit& unit) {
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
