// nvcc's command line, parsed.
#include "cc/options.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <utility>

#include "cc/error.h"
#include "cc/flags.h"
#include "support/files.h"

namespace anywarp::cc {
namespace {

constexpr int kMaxOptionFileDepth = 16;
constexpr int kMaxOptionFiles = 1024;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

/// As in -O2.
bool has_attached_value(std::string_view argument) {
  if (argument.size() <= 2) return false;
  if (argument[1] == 't') return argument.find_first_not_of("0123456789", 2) == std::string::npos;
  return std::string_view("DILOUlx").find(argument[1]) != std::string_view::npos;
}

const Flag* find_flag(std::string_view spelling) {
  const bool is_long = spelling.starts_with("--");
  const std::span<const Flag> flags = known_flags();
  const auto flag = std::ranges::find(flags, spelling.substr(is_long ? 2 : 1),
                                      is_long ? &Flag::long_name : &Flag::short_name);
  return flag == flags.end() ? nullptr : &*flag;
}

class Parser {
 public:
  void read(const Words& arguments, int depth) {
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const std::string& argument = arguments[i];
      if (argument.starts_with('@')) {
        state_.option_files.push_back(argument.substr(1));
      } else if (argument.starts_with('-')) {
        if (read_flag(argument, i + 1 < arguments.size() ? &arguments[i + 1] : nullptr)) ++i;
      } else if (!argument.empty()) {
        paths_.push_back(argument);
      }
      for (const std::string& path : std::exchange(state_.option_files, {})) {
        read_option_file(path, depth + 1);
      }
    }
  }

  Options finish() {
    state_.images = plan_images(state_.architecture_flags);
    if (is_question(state_.goal)) return state_;
    if (paths_ == Words{"__cmake_determine_cuda"}) return {.goal = Goal::kSettings};
    if (!unknown_flags_.empty() && !state_.forward_unknown) {
      throw Error("unknown flag '{0}'; for a flag of the host compiler, write -Xcompiler {0}",
                  unknown_flags_.front());
    }
    append(state_.host_flags, unknown_flags_);
    if (paths_.empty()) throw Error("no input files; see anywarp-cc --help");
    for (const std::string& path : paths_) state_.inputs.push_back({path, input_language(path)});
    if (std::filesystem::path(paths_.front()).filename() == "CMakeCUDACompilerId.cu") {
      answer_cmake_as_nvcc();
    }
    return state_;
  }

 private:
  /// CMake picks its rules by this macro, and links every target with the program that links here.
  void answer_cmake_as_nvcc() {
    state_.cuda_flags.emplace_back("-D__NVCC__");
    if (state_.host_compiler.empty()) state_.host_compiler = "g++";
  }

  /// Returns whether the flag took `next` as its value.
  bool read_flag(const std::string& argument, const std::string* next) {
    const std::size_t equals = argument.find('=');
    Use use{.flag = argument.substr(0, equals)};
    const Flag* flag = find_flag(use.flag);
    bool takes_next = false;
    if (flag == nullptr) {
      if (!has_attached_value(argument)) {
        unknown_flags_.push_back(argument);
        return false;
      }
      use = {.flag = argument.substr(0, 2), .value = argument.substr(2)};
      flag = find_flag(use.flag);
    } else if (equals != std::string::npos) {
      if (flag->value_name.empty()) throw Error("{} takes no value", use.flag);
      use.value = argument.substr(equals + 1);
    } else if (const char* implied = implied_value(use.flag, next)) {
      use.value = implied;
    } else if (!flag->value_name.empty()) {
      if (next == nullptr) throw Error("{} needs a value: {}", use.flag, flag->value_name);
      use.value = *next;
      takes_next = true;
    }
    flag->apply(state_, use);
    return takes_next;
  }

  /// Two flags also have the host compiler's spelling, with no value.
  static const char* implied_value(const std::string& flag, const std::string* next) {
    const bool next_is_word =
        next != nullptr && !next->starts_with('-') && next->find('.') == std::string::npos;
    if (flag == "-O" && !next_is_word) return "1";
    if (flag == "-Werror" && !next_is_word) return "all-warnings";
    return nullptr;
  }

  void read_option_file(const std::string& path, int depth) {
    if (depth > kMaxOptionFileDepth || ++option_file_count_ > kMaxOptionFiles) {
      throw Error("{}: option files may number {} and nest {} deep", path, kMaxOptionFiles,
                  kMaxOptionFileDepth);
    }
    std::optional<std::string> text = support::read_file(path);
    if (!text) throw Error("cannot read {}: {}", path, std::strerror(errno));
    if (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
    read(split_words(*text, " \t\r\n"), depth);
  }

  [[nodiscard]] Language input_language(const std::string& path) const {
    if (path.ends_with(".cubin") || path.ends_with(".fatbin")) {
      throw Error("{}: anywarp does not read GPU machine code; build it from source", path);
    }
    const std::optional<Language> language = language_of(path);
    if (language == Language::kLinkerInput) return Language::kLinkerInput;
    if (state_.forced_language) return *state_.forced_language;
    if (language) return *language;
    throw Error("{}: unknown kind of file; if it is CUDA source, add -x cu", path);
  }

  ParseState state_;
  Words paths_;
  Words unknown_flags_;
  int option_file_count_ = 0;
};

}  // namespace

Options parse_options(const Words& arguments) {
  Parser parser;
  parser.read(arguments, 0);
  return parser.finish();
}

std::optional<Language> language_of(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  const auto ends_with_any = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](auto ending) { return name.ends_with(ending); });
  };
  if (ends_with_any({".cu", ".CU"})) return Language::kCuda;
  if (ends_with_any({".cpp", ".cc", ".cxx", ".c++", ".C"})) return Language::kCxx;
  if (ends_with_any({".c"})) return Language::kC;
  if (ends_with_any({".o", ".obj", ".a", ".so"}) || name.find(".so.") != std::string::npos) {
    return Language::kLinkerInput;
  }
  return std::nullopt;
}

}  // namespace anywarp::cc
