// A whole command line, carried out.
#include "cc/build.h"

#include <algorithm>
#include <filesystem>

#include "cc/commands.h"
#include "cc/error.h"
#include "cc/host_compiler.h"
#include "cc/installation.h"
#include "cc/make_rule.h"
#include "cc/steps.h"
#include "cc/toolkit.h"
#include "cc/unit.h"

namespace anywarp::cc {
namespace {

namespace fs = std::filesystem;

bool is_source(const Input& input) { return input.language != Language::kLinkerInput; }

std::string output_path(const Options& options, const fs::path& default_name) {
  return options.output.empty() ? (options.output_folder / default_name).string() : options.output;
}

fs::path renamed(const Input& input, const char* extension) {
  return fs::path(input.path).filename().replace_extension(extension);
}

/// Our own objects use these section names too, but never hold a fat binary's magic number.
bool holds_nvcc_code(std::string_view bytes) {
  const auto has = [&](std::string_view text) { return bytes.find(text) != std::string::npos; };
  return (has(".nv_fatbin") || has("__nv_relfatbin")) && has({"\x50\xED\x55\xBA\x01\x00", 6});
}

void check_inputs(const Options& options, const Steps& steps) {
  for (const Input& input : options.inputs) {
    std::error_code error;
    const fs::file_status status = fs::status(input.path, error);
    if (error && !steps.dry()) throw Error("cannot read {}: {}", input.path, error.message());
    if (fs::is_directory(status)) throw Error("{} is a folder", input.path);
    if (fs::equivalent(input.path, options.output, error)) {
      throw Error("{} is both an input and the output", input.path);
    }
    if ((input.path.ends_with(".o") || input.path.ends_with(".a")) &&
        holds_nvcc_code(steps.read(input.path))) {
      throw Error(
          "{} holds device code from NVIDIA's compiler; rebuild it from source with anywarp-cc",
          input.path);
    }
  }
}

Options prepared(Options options, Steps& steps) {
  check_inputs(options, steps);
  if (!options.host_compiler.empty() && std::ranges::any_of(options.inputs, is_source)) {
    append(options.common_flags, host_compiler_flags(options.host_compiler, steps));
  }
  return options;
}

void write_rule(const Options& options, const Steps& steps, const std::string& file,
                const std::string& output, const Words& files_read) {
  const DependencyOptions& rule = options.dependencies;
  steps.write(rule.file.empty() ? file : rule.file,
              make_rule(rule.target.empty() ? escape_for_make(output) : rule.target, files_read,
                        rule.phony_targets));
}

void write_rule_beside(const Options& options, const Steps& steps, const std::string& output,
                       const Words& files_read) {
  if (!options.dependencies.beside_output) return;
  write_rule(options, steps, fs::path(output).replace_extension(".d"), output, files_read);
}

void translate(const SourceUnit& unit) {
  const auto& [options, input, steps] = unit;
  const std::string stream = options.output.empty() ? "-" : options.output;
  if (options.goal == Goal::kDependencies) {
    write_rule(options, steps, stream, options.output_folder / renamed(input, ".o"),
               list_dependencies(unit));
  } else if (options.goal == Goal::kPreprocess) {
    preprocess(unit, stream);
  } else if (options.goal == Goal::kCubin || options.goal == Goal::kFatBinary) {
    const std::string output =
        output_path(options, renamed(input, options.goal == Goal::kCubin ? ".cubin" : ".fatbin"));
    write_rule_beside(options, steps, output, compile_image(unit, output));
  } else {
    const bool to_ptx = options.goal == Goal::kPtx;
    const std::string output = output_path(options, renamed(input, to_ptx ? ".ptx" : ".o"));
    write_rule_beside(options, steps, output,
                      to_ptx ? compile_ptx(unit, output) : compile_object(unit, output));
  }
}

/// For the goals that have an output for each source.
void translate_each(const Options& options, Steps& steps) {
  const auto sources = std::ranges::count_if(options.inputs, is_source);
  if (sources == 0) throw Error("none of the inputs is a source file");
  if (sources > 1 && !(options.output.empty() && options.dependencies.file.empty())) {
    throw Error("-o and -MF name one file, but each of the {} sources has its own output", sources);
  }
  for (const Input& input : options.inputs) {
    if (is_source(input)) translate({.options = options, .input = input, .steps = steps});
  }
}

struct Objects {
  Words paths;
  Words files_read;
};

Objects compile_objects(const Options& options, Steps& steps) {
  Objects objects;
  for (const Input& input : options.inputs) {
    if (!is_source(input)) {
      objects.paths.push_back(input.path);
      continue;
    }
    objects.paths.push_back(steps.temporary(renamed(input, ".o").string()));
    append(objects.files_read, compile_object({.options = options, .input = input, .steps = steps},
                                              objects.paths.back()));
  }
  return objects;
}

void link(const Options& options, Steps& steps) {
  for (const std::string& library : options.libraries) {
    if (!is_absent_library(library)) continue;
    fmt::print(stderr, "anywarp-cc: warning: anywarp does not provide -l{}\n", library);
  }
  const Objects objects = compile_objects(options, steps);
  Words command = link_command(options, objects.paths);
  append(command, {"-o", steps.output_for_llvm(program_path(options))});
  steps.run(command);
  write_rule_beside(options, steps, program_path(options), objects.files_read);
}

void archive(const Options& options, Steps& steps) {
  const std::string library = steps.temporary("library.a");
  Words command = {llvm_tool("llvm-ar"), "qcsL", steps.output_for_llvm(library)};
  append(command, compile_objects(options, steps).paths);
  steps.run(command);
  steps.write(output_path(options, "a.a"), steps.read(library));
}

/// Build systems expect an object from this step, though the runtime links device code itself.
void device_link(const Options& options, const Steps& steps) {
  steps.run(
      {llvm_tool("clang"), "-x", "c", "-c", "/dev/null", "-o", output_path(options, "a_dlink.o")});
}

}  // namespace

void build(const Options& given) {
  Steps steps(given);
  const Options options = prepared(given, steps);
  switch (options.goal) {
    case Goal::kLink:
      link(options, steps);
      break;
    case Goal::kArchive:
      archive(options, steps);
      break;
    case Goal::kDeviceLink:
      device_link(options, steps);
      break;
    default:
      translate_each(options, steps);
  }
}

std::string program_path(const Options& options) { return output_path(options, "a.out"); }

BuildProduct build_program(const Options& given) {
  Steps steps(given);
  const Options options = prepared(given, steps);
  const Objects objects = compile_objects(options, steps);
  const std::string program = steps.temporary("program");
  const std::string rule = steps.temporary("rule");
  Words command = link_command(options, objects.paths);
  append(command, {"-o", steps.output_for_llvm(program), "-Xlinker", "--dependency-file=" + rule});
  steps.run(command);

  Words files_read = objects.files_read;
  add_prerequisites(files_read, steps.read(rule));
  std::erase_if(files_read, [&](const std::string& path) { return steps.is_temporary(path); });
  append(files_read,
         {installed_path(kDeviceMath), installed_path(kClangPlugin), installed_path(kOpenMp)});
  return {.image = steps.read(program), .files_read = files_read};
}

}  // namespace anywarp::cc
