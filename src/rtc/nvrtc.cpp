// NVRTC, on the device pass of anywarp-cc.
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <map>
#include <optional>

#include "abi/side_table.h"
#include "cc/build_cache.h"
#include "cc/commands.h"
#include "cc/device_symbols.h"
#include "cc/error.h"
#include "cc/installation.h"
#include "cc/make_rule.h"
#include "cc/ptx_header.h"
#include "cc/refusals.h"
#include "rtc/nvrtc_options.h"
#include "rtc/results.h"
#include "support/files.h"
#include "support/internal_error.h"

struct _nvrtcProgram {  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
  std::string source;
  std::string name;
  std::vector<std::pair<std::string, std::string>> headers;
  std::map<std::string, std::string> lowered_names;  ///< by expression
  std::optional<std::string> ptx;
  std::string log;
};

namespace anywarp::rtc {
namespace {

namespace fs = std::filesystem;

constexpr auto kRtcArchitectures =
    std::to_array({75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121});

std::string from_first_line(const std::string& name, std::string_view text) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::string quoted;
  for (const unsigned char byte : name) quoted += fmt::format("\\{:03o}", byte);
  return fmt::format("#line 1 \"{}\"\n{}\n\n", quoted, text);
}

std::string name_holder(std::size_t index) { return fmt::format("__anywarp_name_{}_", index); }

/// Each name expression is the value of a variable, which instantiates it and shows its symbol.
std::string whole_source(const _nvrtcProgram& program, bool device_by_default) {
  std::string text = device_by_default ? "#pragma clang force_cuda_host_device begin\n" : "";
  text += from_first_line(program.name, program.source);
  std::size_t index = 0;
  for (const auto& [expression, lowered] : program.lowered_names) {
    text += from_first_line("name expression",
                            fmt::format("__device__ __attribute__((section(\"{}\"))) auto {} = {};",
                                        abi::kAddressSection, name_holder(index++), expression));
  }
  return text;
}

void set_lowered_names(_nvrtcProgram& program, const abi::SideTable& table) {
  std::size_t index = 0;
  for (auto& [expression, lowered] : program.lowered_names) {
    const auto found = table.addresses.find(name_holder(index++));
    if (found == table.addresses.end()) throw cc::Error("'{}' is no kernel or address", expression);
    lowered = found->second;
  }
}

/// Removes what follows the last NUL of an image from `run_clang`, and returns it.
std::string take_last_part(std::string& image) {
  const std::size_t separator = image.rfind('\0');
  support::ensure(separator != std::string::npos, "NVRTC's image has a log, a table and PTX");
  std::string part = image.substr(separator + 1);
  image.resize(separator);
  return part;
}

/// The image is the log, the side table and the PTX, with NULs between. Throws cc::StepFailed.
cc::BuildProduct run_clang(_nvrtcProgram& program, const std::string& source, cc::Options options) {
  const support::ScratchFolder folder;
  // A header's name may be any path, so Clang is told of it instead of finding a file there.
  const fs::path headers = folder.file("include");
  fs::create_directory(headers);
  options.include_folders.insert(options.include_folders.begin(), headers);
  std::size_t index = 0;
  for (const auto& [name, text] : program.headers) {
    const std::string file =
        write_input(folder, std::to_string(index++), from_first_line(name, text));
    cc::append(options.common_flags,
               {"-Xclang", "-remap-file", "-Xclang", (headers / name).string() + ";" + file});
  }
  // Clients bring copies of NVIDIA's, which are written for its compiler. Ours must come first.
  for (const std::string name :
       {"cuda_bf16.h", "cuda_fp16.h", "cuda_fp8.h", "cuda_fp6.h", "cuda_fp4.h"}) {
    write_input(folder, "include/" + name, fmt::format("#include <anywarp/../{}>\n", name));
  }

  const cc::Image& image = cc::image_for_file(options.images);
  cc::Words command =
      cc::device_command(options, {write_input(folder, "program.cu", source), cc::Language::kCuda},
                         image.architecture);
  cc::append(command, cc::ptx_goal(folder.file("ptx"), folder.file("side-table")));
  cc::append(command, {"-MD", "-MF", folder.file("rule"), "-MT", "target"});
  if (run_tool(command, folder, program.log) != 0) throw cc::StepFailed();
  const std::string ptx = support::read_file(folder.file("ptx")).value_or("");
  const std::string table = support::read_file(folder.file("side-table")).value_or("");
  cc::BuildProduct built{
      .image = program.log + '\0' + table + '\0' + cc::with_header_for_file(ptx, options, image),
      .files_read = {cc::installed_path(cc::kDeviceMath), cc::installed_path(cc::kClangPlugin)}};
  cc::add_prerequisites(built.files_read, support::read_file(folder.file("rule")).value_or(""));
  std::erase_if(built.files_read,
                [&](const std::string& path) { return path.starts_with(folder.file("")); });
  return built;
}

nvrtcResult compile_program(_nvrtcProgram& program, const cc::Words& arguments) {
  NvrtcOptions parsed;
  try {
    parsed = parse_nvrtc_options(arguments);
  } catch (const cc::Error& error) {
    program.log = fmt::format("nvrtc: error: {}\n", error.what());
    return NVRTC_ERROR_INVALID_OPTION;
  }
  cc::Options& options = parsed.compiler;
  options.include_folders.push_back(fs::absolute(program.name).parent_path());
  const std::string source = parsed.definitions + whole_source(program, parsed.device_by_default);
  support::Hash key =
      support::hash(source).with(cc::shell_line(arguments)).with(options.for_check ? "check" : "");
  // The cache follows what files probe for, but these texts are no files.
  const auto probes = [](const std::string& text) {
    return text.find("__has_include") != std::string::npos;
  };
  bool may_cache = parsed.may_cache && !probes(source);
  for (const auto& [name, text] : program.headers) {
    key = key.with(name).with(text);
    may_cache = may_cache && !probes(text);
  }
  const auto build = [&] { return run_clang(program, source, options); };
  std::string image = may_cache ? cc::cached_build(key, options, build) : build().image;

  std::string ptx = take_last_part(image);
  const abi::SideTable table = abi::read_side_table(take_last_part(image));
  program.log = std::move(image);
  set_lowered_names(program, table);
  const std::string undefined =
      options.relocatable ? "" : cc::describe_undefined(table, program.name);
  program.log += undefined;
  if (!undefined.empty()) return NVRTC_ERROR_COMPILATION;
  // NVIDIA's NVRTC runs the assembler only for an architecture that is written as sm_NN.
  const cc::Image& target = cc::image_for_file(options.images);
  const bool is_assembled = !target.machine_codes.empty();
  const std::string refusals =
      cc::describe_refusals(options, {target, ptx, program.name}, is_assembled);
  program.log += refusals;
  if (is_assembled && !refusals.empty()) return NVRTC_ERROR_COMPILATION;
  program.ptx = std::move(ptx);
  return NVRTC_SUCCESS;
}

template <class Body>
nvrtcResult with_rtc_program(nvrtcProgram program, Body body) noexcept {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  try {
    return body(*program);
  } catch (const cc::StepFailed&) {
    return NVRTC_ERROR_COMPILATION;
  } catch (const std::bad_alloc&) {
    return NVRTC_ERROR_OUT_OF_MEMORY;
  } catch (const std::exception& error) {
    program->log += fmt::format("nvrtc: error: {}\n", error.what());
    return NVRTC_ERROR_COMPILATION;
  }
}

nvrtcResult rtc_result(bool valid) { return valid ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT; }

}  // namespace

extern "C" {

const char* nvrtcGetErrorString(nvrtcResult result) {
  constexpr std::array kNames{"NVRTC_SUCCESS",
                              "NVRTC_ERROR_OUT_OF_MEMORY",
                              "NVRTC_ERROR_PROGRAM_CREATION_FAILURE",
                              "NVRTC_ERROR_INVALID_INPUT",
                              "NVRTC_ERROR_INVALID_PROGRAM",
                              "NVRTC_ERROR_INVALID_OPTION",
                              "NVRTC_ERROR_COMPILATION",
                              "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE",
                              "NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION",
                              "NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION",
                              "NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID",
                              "NVRTC_ERROR_INTERNAL_ERROR"};
  return static_cast<std::size_t>(result) < kNames.size() ? kNames[result] : "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  if (major == nullptr || minor == nullptr) return NVRTC_ERROR_INVALID_INPUT;
  *major = 13;
  *minor = 0;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  if (count != nullptr) *count = kRtcArchitectures.size();
  return rtc_result(count != nullptr);
}

nvrtcResult nvrtcGetSupportedArchs(int* architectures) {
  if (architectures != nullptr) std::ranges::copy(kRtcArchitectures, architectures);
  return rtc_result(architectures != nullptr);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name,
                               int header_count, const char* const* headers,
                               const char* const* header_names) {
  if (program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  if (source == nullptr || header_count < 0) return NVRTC_ERROR_INVALID_INPUT;
  _nvrtcProgram made{.source = source,
                     .name = name != nullptr && *name != '\0' ? name : "default_program"};
  for (int i = 0; i < header_count; ++i) {
    if (headers == nullptr || header_names == nullptr || headers[i] == nullptr ||
        header_names[i] == nullptr) {
      return NVRTC_ERROR_INVALID_INPUT;
    }
    made.headers.emplace_back(header_names[i], headers[i]);
  }
  *program = new _nvrtcProgram(std::move(made));
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  if (program == nullptr || *program == nullptr) return NVRTC_ERROR_INVALID_PROGRAM;
  delete std::exchange(*program, nullptr);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram handle, const char* expression) {
  return with_rtc_program(handle, [&](_nvrtcProgram& program) {
    if (program.ptx) return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
    if (expression != nullptr) program.lowered_names.try_emplace(expression);
    return rtc_result(expression != nullptr);
  });
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram handle, int count, const char* const* options) {
  return with_rtc_program(handle, [&](_nvrtcProgram& program) {
    if (count < 0 || (count > 0 && options == nullptr) ||
        std::count(options, options + count, nullptr) != 0) {
      return NVRTC_ERROR_INVALID_INPUT;
    }
    program.ptx.reset();
    program.log.clear();
    return compile_program(program, {options, options + count});
  });
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram handle, const char* expression, const char** name) {
  return with_rtc_program(handle, [&](const _nvrtcProgram& program) {
    if (expression == nullptr || name == nullptr) return NVRTC_ERROR_INVALID_INPUT;
    if (!program.ptx) return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
    const auto found = program.lowered_names.find(expression);
    if (found == program.lowered_names.end()) return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
    *name = found->second.c_str();
    return NVRTC_SUCCESS;
  });
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram handle, size_t* bytes) {
  return with_rtc_program(handle, [&](const _nvrtcProgram& program) {
    return rtc_result(give_size(program.log, bytes));
  });
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram handle, char* log) {
  return with_rtc_program(handle, [&](const _nvrtcProgram& program) {
    return rtc_result(give_text(program.log, log));
  });
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram handle, size_t* bytes) {
  return with_rtc_program(handle, [&](const _nvrtcProgram& program) {
    return rtc_result(give_size(program.ptx.value_or(""), bytes));
  });
}

nvrtcResult nvrtcGetPTX(nvrtcProgram handle, char* code) {
  return with_rtc_program(handle, [&](const _nvrtcProgram& program) {
    return rtc_result(give_text(program.ptx.value_or(""), code));
  });
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes) {
  return nvrtcGetPTXSize(program, bytes);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* code) { return nvrtcGetPTX(program, code); }
nvrtcResult nvrtcGetLTOIRSize(nvrtcProgram program, size_t* bytes) {
  return nvrtcGetPTXSize(program, bytes);
}
nvrtcResult nvrtcGetLTOIR(nvrtcProgram program, char* code) { return nvrtcGetPTX(program, code); }

}  // extern "C"
}  // namespace anywarp::rtc
