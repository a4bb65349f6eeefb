// CUDA source takes a Clang pass for each architecture and one for the host, all at once. The host
// pass needs the device code only after it has parsed the source, and reads it from a pipe.
#include "cc/unit.h"

#include <filesystem>

#include "abi/bundle.h"
#include "cc/commands.h"
#include "cc/device_symbols.h"
#include "cc/diagnostics.h"
#include "cc/error.h"
#include "cc/installation.h"
#include "cc/make_rule.h"

namespace anywarp::cc {
namespace {

/// Clang's passes over one source.
class Passes {
 public:
  explicit Passes(const Unit& unit) : unit_(unit) {}

  void start(Words command, const Words& goal, bool piped_input = false) {
    Pass pass{.report = unit_.steps.temporary("report"), .rule = unit_.steps.temporary("rule")};
    append(command, goal);
    append(command, {unit_.options.dependencies.system_headers ? "-MD" : "-MMD", "-MF", pass.rule,
                     "-MT", "target"});
    pass.step = unit_.steps.start(command, {.piped_input = piped_input, .error_file = pass.report});
    passes_.push_back(std::move(pass));
  }

  /// Whether the first `count` passes succeed.
  bool wait(std::size_t count) {
    for (; ended_ < count; ++ended_) failed_ = !succeeds(passes_[ended_].step) || failed_;
    return !failed_;
  }

  void feed_last(std::string_view bytes) {
    if (passes_.back().step) passes_.back().step->feed(bytes);
  }

  /// Reports the diagnostics, and returns the files that were read.
  Words finish() {
    wait(passes_.size());
    Words reports;
    for (const Pass& pass : passes_) reports.push_back(unit_.steps.read(pass.report));
    fmt::print(stderr, "{}", merge_diagnostics(reports));
    if (failed_) throw StepFailed();
    Words files;
    for (const Pass& pass : passes_) add_prerequisites(files, unit_.steps.read(pass.rule));
    return files;
  }

 private:
  struct Pass {
    std::string report;
    std::string rule;
    std::unique_ptr<support::Child> step;
  };

  const Unit& unit_;
  std::vector<Pass> passes_;
  std::size_t ended_ = 0;
  bool failed_ = false;
};

Words highest_device_command(const Unit& unit) {
  return device_command(unit.options, unit.input,
                        embedded_architectures(unit.options.architectures).front());
}

std::string read_ptx(const Unit& unit, const std::string& path) {
  const std::string ptx = unit.steps.read(path);
  return unit.options.relocatable ? repair_static_names(ptx) : ptx;
}

std::string bundle(const Options& options, const Words& ptx_texts) {
  const std::vector<Architecture> architectures = embedded_architectures(options.architectures);
  std::vector<abi::Section> sections;
  sections.reserve(ptx_texts.size());
  for (std::size_t i = 0; i < ptx_texts.size(); ++i) {
    sections.push_back({.architecture = architectures[i].number,
                        .relocatable = options.relocatable,
                        .bytes = ptx_texts[i]});
  }
  return abi::write_bundle(sections);
}

void require_definitions(const Unit& unit, const Words& ptx_texts) {
  for (const std::string& ptx : ptx_texts) {
    const std::string errors = describe_undefined(ptx, unit.input.path);
    if (errors.empty()) continue;
    fmt::print(stderr, "{}", errors);
    throw StepFailed();
  }
}

void add_stand_ins(const Unit& unit, const std::string& host_object, const Words& ptx_texts,
                   const std::string& output) {
  DeviceSymbols symbols;
  for (const std::string& ptx : ptx_texts) symbols.merge(device_symbols(ptx, true));
  const std::string stand_ins = unit.steps.temporary("device-symbols.s");
  unit.steps.write(stand_ins, host_stand_ins(symbols));
  unit.steps.run({llvm_tool("clang"), "-fuse-ld=lld", "-r", host_object, stand_ins, "-o", output});
}

void keep_ptx(const Unit& unit, const std::string& ptx) {
  const std::filesystem::path name = std::filesystem::path(unit.input.path).filename();
  unit.steps.write((unit.options.keep_folder / name).replace_extension(".ptx"), ptx);
}

Words compile_cuda_object(const Unit& unit, const std::string& output) {
  const Options& options = unit.options;
  PendingOutput pending(unit.steps, output);
  Passes passes(unit);
  Words ptx_files;
  for (const Architecture& architecture : embedded_architectures(options.architectures)) {
    ptx_files.push_back(unit.steps.temporary(architecture.name() + ".ptx"));
    passes.start(device_command(options, unit.input, architecture), {"-S", "-o", ptx_files.back()});
  }
  const std::string host_object = options.relocatable ? unit.steps.temporary("host.o") : output;
  passes.start(
      host_command(options, unit.input),
      {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", "/dev/stdin", "-c", "-o", host_object},
      true);

  Words ptx_texts;
  if (passes.wait(ptx_files.size())) {
    for (const std::string& path : ptx_files) ptx_texts.push_back(read_ptx(unit, path));
  }
  passes.feed_last(bundle(options, ptx_texts));
  Words files = passes.finish();

  if (options.keep_ptx) keep_ptx(unit, ptx_texts.front());
  if (options.relocatable) {
    add_stand_ins(unit, host_object, ptx_texts, output);
  } else {
    require_definitions(unit, ptx_texts);
  }
  pending.complete();
  return files;
}

Words single_pass(const Unit& unit, const Words& command, const Words& goal) {
  Passes passes(unit);
  passes.start(command, goal);
  return passes.finish();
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
  const std::string ptx_file = unit.steps.temporary("device.ptx");
  Words files = single_pass(unit, highest_device_command(unit), {"-S", "-o", ptx_file});
  unit.steps.write(output, read_ptx(unit, ptx_file));
  return files;
}

Words compile_image(const Unit& unit, const std::string& output) {
  if (unit.input.language != Language::kCuda) {
    throw Error("{}: -cubin and -fatbin need CUDA source; if it is, add -x cu", unit.input.path);
  }
  const std::string ptx_file = unit.steps.temporary("device.ptx");
  Words files = single_pass(
      unit,
      device_command(unit.options, unit.input, image_architecture(unit.options.architectures)),
      {"-S", "-o", ptx_file});
  const std::string ptx = read_ptx(unit, ptx_file);
  if (!unit.options.relocatable) require_definitions(unit, {ptx});
  // Programs hand the file's bytes to the driver, which has no other way to find their end.
  unit.steps.write(output, ptx + '\0');
  return files;
}

Words preprocess(const Unit& unit, const std::string& output) {
  const bool is_cuda = unit.input.language == Language::kCuda;
  return single_pass(
      unit, is_cuda ? highest_device_command(unit) : host_command(unit.options, unit.input),
      {"-E", "-o", output});
}

Words list_dependencies(const Unit& unit) {
  const Words goal = {"-E", "-o", "/dev/null"};
  Passes passes(unit);
  if (unit.input.language == Language::kCuda) {
    for (const Architecture& architecture : embedded_architectures(unit.options.architectures)) {
      passes.start(device_command(unit.options, unit.input, architecture), goal);
    }
  }
  passes.start(host_command(unit.options, unit.input), goal);
  return passes.finish();
}

}  // namespace anywarp::cc
