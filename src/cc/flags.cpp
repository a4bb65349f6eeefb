// The flags that anywarp-cc knows, and what each does to the options.
#include "cc/flags.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <initializer_list>
#include <thread>

#include "cc/error.h"
#include "cc/host_compiler.h"

namespace anywarp::cc {
namespace {

using State = ParseState;

/// The position of the value among `choices`.
std::size_t choose(const Use& use, std::initializer_list<std::string_view> choices) {
  const auto* choice = std::ranges::find(choices, use.value);
  if (choice == choices.end()) {
    throw Error("{} takes one of {}, not '{}'", use.flag, fmt::join(std::span(choices), ", "),
                use.value);
  }
  return choice - choices.begin();
}

bool truth(const Use& use) { return choose(use, {"false", "true"}) == 1; }

void set_goal(State& state, const Use& use, Goal goal) {
  if (is_question(state.goal)) return;
  // Makefiles often add -M or -E to a command that already has -c.
  const auto overrides_object = [](Goal other) {
    return other == Goal::kDependencies || other == Goal::kPreprocess;
  };
  if (goal == Goal::kObject && overrides_object(state.goal)) return;
  if (state.goal != Goal::kLink && state.goal != goal &&
      !(state.goal == Goal::kObject && overrides_object(goal))) {
    throw Error("{} conflicts with an earlier flag that asks for another kind of output", use.flag);
  }
  state.goal = goal;
}

template <Goal kGoal>
void goal(State& state, const Use& use) {
  set_goal(state, use, kGoal);
}

template <bool kRelocatable>
void device_object(State& state, const Use& use) {
  set_goal(state, use, Goal::kObject);
  state.relocatable = kRelocatable;
}

template <auto kMember>
void enable(State& state, const Use& /*use*/) {
  state.*kMember = true;
}

template <auto kMember>
void assign(State& state, const Use& use) {
  state.*kMember = use.value;
}

template <auto kMember>
void extend(State& state, const Use& use) {
  append(state.*kMember, split_list(use.value));
}

template <auto kMember>
void float_mode(State& state, const Use& use) {
  state.floats.*kMember = truth(use);
}

template <bool kBesideOutput, bool kSystemHeaders>
void dependencies(State& state, const Use& use) {
  if (!kBesideOutput) set_goal(state, use, Goal::kDependencies);
  state.dependencies.beside_output = kBesideOutput;
  state.dependencies.system_headers = kSystemHeaders;
}

void add_each(Words& flags, const char* flag, const Words& values) {
  for (const std::string& value : values) append(flags, {flag, value});
}

void host_options(State& state, const Use& use) {
  const bool commas_belong = use.value.starts_with("-Wl,");
  append(state.host_flags, split_words(use.value, commas_belong ? " \t" : ", \t"));
}

void language(State& state, const Use& use) {
  state.forced_language = static_cast<Language>(choose(use, {"cu", "c++", "c"}));
}

void standard(State& state, const Use& use) {
  // The headers need C++11.
  const bool too_old = choose(use, {"c++03", "c++11", "c++14", "c++17", "c++20", "c++23"}) == 0;
  state.standard = too_old ? "c++11" : use.value;
}

void optimize(State& state, const Use& use) {
  choose(use, {"0", "1", "2", "3", "4", "5", "s", "g", "fast"});
  const bool beyond_clang = use.value == "4" || use.value == "5" || use.value == "fast";
  state.host_flags.push_back("-O" + (beyond_clang ? "3" : use.value));
}

void real_architectures(State& state, const Use& use) {
  for (const std::string& code : split_words(use.value, "[], ")) {
    parse_architecture(code);
    state.architecture_flags.plain.codes.push_back(code);
  }
}

void generate_code(State& state, const Use& use) {
  ArchitectureFlags::Request request;
  for (const std::string& word : split_words(use.value, "[], ")) {
    const std::string name = word.substr(word.find('=') + 1);
    if (word.starts_with("arch=")) {
      request.architecture = name;
    } else {
      // A list in quotes is still one word.
      append(request.codes, split_words(name, "[], "));
    }
  }
  if (request.architecture.empty()) {
    throw Error("{} needs arch=compute_NN, in '{}'", use.flag, use.value);
  }
  state.architecture_flags.generated.push_back(request);
}

void warnings_as_errors(State& state, const Use& use) {
  for (const std::string& kind : split_list(use.value)) {
    choose({.flag = use.flag, .value = kind},
           {"all-warnings", "cross-execution-space-call", "default-stream-launch",
            "deprecated-declarations", "ext-lambda-captures-this", "missing-launch-bounds",
            "reorder"});
    if (kind == "all-warnings") state.common_flags.emplace_back("-Werror");
    if (kind == "deprecated-declarations" || kind == "reorder") {
      state.common_flags.push_back("-Werror=" + kind);
    }
  }
}

void default_stream(State& state, const Use& use) {
  if (choose(use, {"per-thread", "legacy", "null"}) != 0) return;
  state.common_flags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

void extended_lambda(State& state, const Use& /*use*/) {
  state.cuda_flags.emplace_back("-D__CUDACC_EXTENDED_LAMBDA__");
}

unsigned number(const Use& use) {
  unsigned value = 0;
  const char* end = use.value.data() + use.value.size();
  const auto [stop, error] = std::from_chars(use.value.data(), end, value);
  if (stop != end || error != std::errc()) {
    throw Error("{} takes a number, not '{}'", use.flag, use.value);
  }
  return value;
}

void count(State& /*state*/, const Use& use) { number(use); }

void limit_registers(State& state, const Use& use) {
  // No GPU gives a thread more, so a higher limit is none.
  constexpr unsigned kMostRegisters = 255;
  const bool is_number = use.value != "archmax" && use.value != "archmin";
  const unsigned limit = is_number ? number(use) : 0;
  state.register_limit = limit <= kMostRegisters ? limit : 0;
}

/// Only the limit on registers decides whether a launch works. The rest is the driver's to choose.
void assembler_options(State& state, const Use& use) {
  const Words words = split_words(use.value, ",= \t");
  for (std::size_t i = 0; i + 1 < words.size(); ++i) {
    if (words[i] == "-maxrregcount" || words[i] == "--maxrregcount") {
      limit_registers(state, {.flag = words[i], .value = words[i + 1]});
    }
  }
}

void threads(State& state, const Use& use) {
  const unsigned asked = number(use);
  state.parallel_passes = asked != 0 ? asked : std::max(std::thread::hardware_concurrency(), 1U);
}

void ignore(State& /*state*/, const Use& /*use*/) {}

void refuse_machine_code(State& /*state*/, const Use& use) {
  throw Error("{} is not supported: anywarp makes PTX and no GPU machine code; use -ptx", use.flag);
}

// clang-format off
constexpr auto kFlags = std::to_array<Flag>({
  {"c", "compile", "", goal<Goal::kObject>, "Make an object file from each source."},
  {"dc", "device-c", "", device_object<true>, "The same as -c -rdc=true."},
  {"dw", "device-w", "", device_object<false>, "The same as -c -rdc=false."},
  {"dlink", "device-link", "", goal<Goal::kDeviceLink>,
   "Make an empty object file: device code is linked when it is loaded."},
  {"lib", "lib", "", goal<Goal::kArchive>, "Make a static library."},
  {"shared", "shared", "", enable<&State::shared>, "Make a shared library."},
  {"ptx", "ptx", "", goal<Goal::kPtx>, "Make a PTX file from each CUDA source."},
  {"cubin", "cubin", "", goal<Goal::kCubin>, "Make a file for the driver API to load. It is PTX."},
  {"fatbin", "fatbin", "", goal<Goal::kFatBinary>, "The same."},
  {"E", "preprocess", "", goal<Goal::kPreprocess>, "Preprocess; CUDA source as for the device."},
  {"link", "link", "", goal<Goal::kLink>},
  {"run", "run", "", enable<&State::run>, "Run the program once it is linked."},
  {"run-args", "run-args", "WORD,...", extend<&State::run_arguments>, "Its arguments."},
  {"o", "output-file", "FILE", assign<&State::output>, "Name the output."},
  {"odir", "output-directory", "FOLDER", assign<&State::output_folder>,
   "Put outputs that -o does not name here."},
  {"x", "x", "cu|c++|c", language, "The language of all sources, whatever their names."},

  {"I", "include-path", "FOLDER,...", extend<&State::include_folders>, "Look for headers here."},
  {"isystem", "system-include", "FOLDER,...", extend<&State::system_include_folders>,
   "Look for system headers here."},
  {"include", "pre-include", "FILE,...",
   [](State& s, const Use& u) { add_each(s.common_flags, "-include", split_list(u.value)); },
   "Include these first."},
  {"D", "define-macro", "NAME[=TEXT],...",
   [](State& s, const Use& u) { add_each(s.common_flags, "-D", split_list(u.value)); },
   "Define macros."},
  {"U", "undefine-macro", "NAME,...",
   [](State& s, const Use& u) { add_each(s.common_flags, "-U", split_list(u.value)); },
   "Undefine macros."},
  {"std", "std", "c++NN", standard, "The C++ dialect. The default is C++17."},
  {"O", "optimize", "LEVEL", optimize, "Optimise host code. Device code always is, unless -G."},
  {"g", "debug", "", [](State& s, const Use&) { s.host_flags.emplace_back("-g"); },
   "Debug information for host code."},
  {"pg", "profile", "", [](State& s, const Use&) { s.host_flags.emplace_back("-pg"); }},
  {"w", "disable-warnings", "", [](State& s, const Use&) { s.common_flags.emplace_back("-w"); },
   "No warnings."},
  {"Werror", "Werror", "KIND,...", warnings_as_errors, "Make warnings errors, as in all-warnings."},
  {"Wreorder", "Wreorder", "",
   [](State& s, const Use&) { s.common_flags.emplace_back("-Wreorder"); }},
  {"Wno-deprecated-declarations", "Wno-deprecated-declarations", "",
   [](State& s, const Use&) { s.common_flags.emplace_back("-Wno-deprecated-declarations"); }},
  {"ftemplate-depth", "ftemplate-depth", "N",
   [](State& s, const Use& u) { s.common_flags.push_back("-ftemplate-depth=" + u.value); }},
  {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", "N",
   [](State& s, const Use& u) { s.common_flags.push_back("-ftemplate-backtrace-limit=" + u.value); }},
  {"Xcompiler", "compiler-options", "FLAG,...", host_options, "Give Clang flags for host code."},
  {"ccbin", "compiler-bindir", "PATH",
   [](State& s, const Use& u) { s.host_compiler = host_compiler_program(u.value); },
   "Use the headers of this compiler, such as g++-13 or mpicxx, and let it link."},
  {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", "",
   enable<&State::forward_unknown>, "Treat unknown flags as if they followed -Xcompiler."},
  {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", "",
   enable<&State::forward_unknown>},
  {"forward-unknown-opts", "forward-unknown-opts", "", enable<&State::forward_unknown>},

  {"arch", "gpu-architecture", "sm_NN",
   [](State& s, const Use& u) { s.architecture_flags.plain.architecture = u.value; },
   "The architecture to write PTX for, or native, all or all-major. The default is sm_80, and sm_75\n"
   "        where the source allows."},
  {"code", "gpu-code", "sm_NN,...", real_architectures},
  {"gencode", "generate-code", "arch=A,code=C", generate_code, "Add PTX for A, which a GPU of C prefers."},
  {"t", "threads", "N", threads, "Compile for up to N architectures at once; 0 is one for each core."},
  {"maxrregcount", "maxrregcount", "N", limit_registers, "The most registers for a thread on a GPU."},
  {"Xptxas", "ptxas-options", "FLAG,...", assembler_options},
  {"rdc", "relocatable-device-code", "true|false",
   [](State& s, const Use& u) { s.relocatable = truth(u); },
   "Let device code call into other files and launch kernels."},
  {"G", "device-debug", "", enable<&State::device_debug>,
   "Debug information, and no optimisation, for device code."},
  {"dopt", "dopt", "on",
   [](State& s, const Use& u) { s.optimize_debug_code = choose(u, {"on"}) == 0; },
   "Optimise device code despite -G."},
  {"for-check", "for-check", "", enable<&State::for_check>, "Keep every access and line apart, for `anywarp check`."},
 {"use_fast_math", "use_fast_math", "", [](State& s, const Use&) { s.floats.fast_math = true; },
   "Approximate math functions, -ftz=true, -prec-div=false and -prec-sqrt=false."},
  {"ftz", "ftz", "true|false", float_mode<&FloatOptions::flush_denormals>,
   "Flush subnormal floats to zero."},
  {"prec-div", "prec-div", "true|false", float_mode<&FloatOptions::precise_division>,
   "Round float division correctly."},
  {"prec-sqrt", "prec-sqrt", "true|false", float_mode<&FloatOptions::precise_square_root>,
   "Round float square roots correctly."},
  {"fmad", "fmad", "true|false", float_mode<&FloatOptions::contract>,
   "Fuse multiplications with additions."},
  {"default-stream", "default-stream", "legacy|per-thread", default_stream, "What stream 0 means."},
  {"extended-lambda", "extended-lambda", "", extended_lambda},
  {"expt-extended-lambda", "expt-extended-lambda", "", extended_lambda},
  {"expt-relaxed-constexpr", "expt-relaxed-constexpr", "",
   [](State& s, const Use&) { s.cuda_flags.emplace_back("-D__CUDACC_RELAXED_CONSTEXPR__"); }},

  {"l", "library", "NAME,...", extend<&State::libraries>, "Link these libraries."},
  {"L", "library-path", "FOLDER,...",
   [](State& s, const Use& u) { add_each(s.link_flags, "-L", split_list(u.value)); },
   "Look for libraries here."},
  {"Xlinker", "linker-options", "FLAG,...",
   [](State& s, const Use& u) { add_each(s.link_flags, "-Xlinker", split_words(u.value, ", \t")); },
   "Give the linker flags."},
  {"cudart", "cudart", "static|shared|none",
   [](State& s, const Use& u) {
     s.runtime = static_cast<Runtime>(choose(u, {"static", "shared", "none"}));
   },
   "How to link the runtime. The default is static."},

  {"M", "generate-dependencies", "", dependencies<false, true>, "Write only a rule for make."},
  {"MM", "generate-nonsystem-dependencies", "", dependencies<false, false>,
   "The same, without system headers."},
  {"MD", "generate-dependencies-with-compile", "", dependencies<true, true>,
   "Compile, and write a rule for make beside the output."},
  {"MMD", "generate-nonsystem-dependencies-with-compile", "", dependencies<true, false>,
   "The same, without system headers."},
  {"MF", "dependency-output", "FILE", [](State& s, const Use& u) { s.dependencies.file = u.value; },
   "Write the rule here."},
  {"MT", "dependency-target-name", "NAME",
   [](State& s, const Use& u) { s.dependencies.target = u.value; }, "The rule's target."},
  {"MP", "generate-dependency-targets", "",
   [](State& s, const Use&) { s.dependencies.phony_targets = true; },
   "Add an empty rule for each header."},

  {"optf", "options-file", "FILE,...", extend<&State::option_files>, "Read more arguments."},
  {"keep", "keep", "", enable<&State::keep_ptx>, "Keep each source's PTX."},
  {"save-temps", "save-temps", "", enable<&State::keep_ptx>},
  {"keep-dir", "keep-dir", "FOLDER", assign<&State::keep_folder>, "Keep it here."},
  {"v", "verbose", "", enable<&State::verbose>, "Show the commands."},
  {"dryrun", "dryrun", "", enable<&State::dry_run>, "Show the commands, and do not run them."},
  {"arch-ls", "list-gpu-arch", "", goal<Goal::kVirtualArchitectures>},
  {"code-ls", "list-gpu-code", "", goal<Goal::kRealArchitectures>, "List the architectures."},
  {"V", "version", "", [](State& s, const Use&) { s.goal = Goal::kVersion; }, "Show the version."},
  {"h", "help", "", [](State& s, const Use&) { s.goal = Goal::kHelp; }, "Show this."},

  // These ask for what anywarp does anyway, or tune a tool that it does not run.
  {"lineinfo", "generate-line-info", "", ignore},
  {"m", "machine", "64", [](State&, const Use& u) { choose(u, {"64"}); }},
  {"m64", "m64", "", ignore},
  {"allow-unsupported-compiler", "allow-unsupported-compiler", "", ignore},
  {"Xnvlink", "nvlink-options", "FLAG,...", ignore},
  {"Xfatbin", "fatbin-options", "FLAG,...", ignore},
  {"Xcudafe", "cudafe-options", "FLAG,...", ignore},
  {"split-compile", "split-compile", "N", count},
  {"cudadevrt", "cudadevrt", "KIND", ignore},
  {"dlto", "dlink-time-opt", "", ignore},
  {"nodlink", "no-device-link", "", ignore},
  {"ewp", "extensible-whole-program", "", ignore},
  {"restrict", "restrict", "", ignore},
  {"res-usage", "resource-usage", "", ignore},
  {"src-in-ptx", "source-in-ptx", "", ignore},
  {"extra-device-vectorization", "extra-device-vectorization", "", ignore},
  {"no-compress", "no-compress", "", ignore},
  {"compress-mode", "compress-mode", "MODE", ignore},
  {"static-global-template-stub", "static-global-template-stub", "true|false", ignore},
  {"diag-suppress", "diag-suppress", "N,...", ignore},
  {"diag-error", "diag-error", "N,...", ignore},
  {"brief-diag", "brief-diagnostics", "true|false", ignore},
  {"Wmissing-launch-bounds", "Wmissing-launch-bounds", "", ignore},
  {"Xcicc", "cicc-options", "FLAG,...", ignore},
  {"Xarchive", "archive-options", "FLAG,...", ignore},
  {"lto", "lto", "", ignore},
  {"gen-opt-lto", "gen-opt-lto", "", ignore},
  {"objtemp", "objdir-as-tempdir", "", ignore},
  {"Ofc", "Ofast-compile", "LEVEL", ignore},
  {"jtd", "jump-table-density", "N", count},
  {"split-compile-extended", "split-compile-extended", "N", count},
  {"opt-info", "optimization-info", "KIND,...", ignore},
  {"frandom-seed", "frandom-seed", "TEXT", ignore},
  {"device-entity-has-hidden-visibility", "device-entity-has-hidden-visibility", "true|false", ignore},
  {"diag-warn", "diag-warn", "N,...", ignore},
  {"err-no", "display-error-number", "", ignore},
  {"Wno-deprecated-gpu-targets", "Wno-deprecated-gpu-targets", "", ignore},
  {"Wdefault-stream-launch", "Wdefault-stream-launch", "", ignore},
  {"Wext-lambda-captures-this", "Wext-lambda-captures-this", "", ignore},

  {"ltoir", "ltoir", "", refuse_machine_code},
  {"optix-ir", "optix-ir", "", refuse_machine_code},
});
// clang-format on

}  // namespace

std::span<const Flag> known_flags() { return kFlags; }

std::string help_text() {
  std::string text =
      "Usage: anywarp-cc [FLAGS] FILE...\n\n"
      "Compiles CUDA C++ into a program that runs on an NVIDIA GPU or on the CPU.\n"
      "The flags are nvcc's. A value follows a space or an equals sign.\n\n";
  for (const Flag& flag : kFlags) {
    if (flag.help.empty()) continue;
    text += fmt::format("  -{}, --{}{}{}\n        {}\n", flag.short_name, flag.long_name,
                        flag.value_name.empty() ? "" : " ", flag.value_name, flag.help);
  }
  return text;
}

}  // namespace anywarp::cc
