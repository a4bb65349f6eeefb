// Parses the module, and holds each instruction to the grammar, to its target and to the rules for
// operands. Then it adds up the memory of each kernel. All kernels count, launched or not, since a
// GPU loads a module whole.
#include "ptx/refusals.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "abi/device_model.h"
#include "abi/ptx_lines.h"
#include "ptx/grammar.h"
#include "ptx/layout.h"
#include "ptx/opcodes.h"
#include "ptx/operand_rules.h"
#include "ptx/parser.h"
#include "ptx/reader.h"
#include "ptx/text_error.h"

namespace anywarp::ptx {
namespace {

constexpr unsigned kVolta = 70;
constexpr unsigned kHopper = 90;

/// Says why a target lacks an instruction, and remembers that for each opcode.
class TargetCheck {
 public:
  TargetCheck(Target target, unsigned version) : target_(target), version_(version) {}
  explicit TargetCheck(const Module& module)
      : TargetCheck({module.architecture, module.architecture_suffix}, module.version) {}

  /// Empty if the target has it.
  std::string objection(const Function& function, const Instruction& instruction) {
    const std::string& to_opcode = objection_to(instruction.opcode);
    if (!to_opcode.empty()) return to_opcode;
    for (const Operand& operand : function.operands_of(instruction)) {
      if (operand.kind != Operand::Kind::kName) continue;
      const std::string_view name = function.names[operand.index];
      if (is_special_register(name) && !objection_to(name).empty()) {
        return fmt::format("{}: {}", name, objection_to(name));
      }
    }
    constexpr unsigned kFirstWithThreeInputs = 100;
    if (instruction.operand_count == 4 && target_.number < kFirstWithThreeInputs &&
        has_any_form(instruction.opcode, "min.f32 max.f32")) {
      return needs("sm_100 or later for three inputs");
    }
    if (instruction.operand_count == 3 && target_.number < kHopper &&
        has_form(instruction.opcode, "mbarrier.arrive*") &&
        !has_form(instruction.opcode, "*.noComplete")) {
      return needs("sm_90 or later for a count");
    }
    return {};
  }

 private:
  [[nodiscard]] std::string needs(std::string_view what) const {
    return fmt::format("it needs {}, but the target is {}", what, target_.name());
  }

  const std::string& objection_to(std::string_view word) {
    constexpr unsigned kFirstVersionToDemandSync = 64;
    const auto [entry, is_new] = known_.try_emplace(word);
    if (!is_new) return entry->second;
    if (const std::optional<std::string> unmet = unmet_target(word, target_)) {
      entry->second = needs(*unmet);
    } else if (target_.number >= kVolta && version_ >= kFirstVersionToDemandSync &&
               has_any_form(word, "shfl vote") && !has_form(word, "*.sync")) {
      entry->second = "from sm_70 on it needs .sync, and a mask of the threads that take part";
    }
    return entry->second;
  }

  Target target_;
  unsigned version_;
  std::unordered_map<std::string_view, std::string> known_;
};

std::size_t static_shared_limit(Target machine) {
  if (machine.suffix != "a") return abi::kDefaultDeviceModel.default_shared_bytes;
  constexpr unsigned kFirstWithLess = 120;
  return (machine.number < kFirstWithLess ? 227 : 99) << 10;
}

class RefusalSearch {
 public:
  explicit RefusalSearch(const Module& module) : module_(module), target_(module) {}

  std::vector<Refusal> run(std::optional<Target> machine) && {
    for (const Function& function : module_.functions) {
      for (const Instruction& instruction : function.instructions) check(function, instruction);
      if (function.is_kernel && function.is_defined) check_kernel(function, machine);
    }
    if (machine) check_constant_memory();
    return std::move(found_);
  }

 private:
  void add(Refusal refusal) {
    const std::string& place = refusal.places.empty() ? refusal.symbol : refusal.places.front();
    if (seen_.emplace(place, refusal.message).second) found_.push_back(std::move(refusal));
  }

  [[nodiscard]] std::vector<std::string> places_of(const Function& function,
                                                   std::uint32_t first) const {
    // Code that the optimiser merged has line 0, and the line before it is the best guess.
    while (first != Location::kNone && first > 0 && function.locations[first].line == 0) --first;
    std::vector<std::string> places;
    for (std::uint32_t at = first; at < function.locations.size();) {
      const Location& location = function.locations[at];
      const auto file = module_.files.find(location.file);
      if (file != module_.files.end() && location.line != 0) {
        places.push_back(fmt::format("{}:{}", file->second, location.line));
      }
      at = location.inlined_at;
    }
    return places;
  }

  void check(const Function& function, const Instruction& instruction) {
    const auto [entry, is_new] = spellings_.try_emplace(instruction.opcode);
    if (is_new) entry->second = look_up(instruction.opcode);
    std::string mistake = entry->second.mistake;
    if (mistake.empty()) mistake = target_.objection(function, instruction);
    if (mistake.empty()) mistake = mistake_in_operands(function, instruction, entry->second);
    if (mistake.empty()) return;
    add({.message = fmt::format("'{}': {}", instruction.opcode, mistake),
         .places = places_of(function, instruction.location)});
  }

  void check_kernel(const Function& kernel, std::optional<Target> machine) {
    const auto limit = [&](std::string_view what, std::size_t bytes, std::size_t most,
                           std::string_view advice) {
      if (bytes <= most) return;
      add({.message = fmt::format("it has {} bytes of {}, and the limit is {}; {}", bytes, what,
                                  most, advice),
           .places = places_of(kernel, 0),
           .symbol = std::string(kernel.name)});
    };
    const KernelLayout layout = kernel_layout(module_, kernel);
    constexpr std::size_t kParameterBytesBeforeVolta = 4352;
    limit("parameters", layout.parameter_bytes,
          module_.architecture < kVolta ? kParameterBytesBeforeVolta
                                        : abi::kDefaultDeviceModel.parameter_bytes,
          "pass a pointer instead");
    if (!machine) return;
    limit("static shared memory", layout.static_shared_bytes, static_shared_limit(*machine),
          "more must be dynamic");
  }

  void check_constant_memory() {
    const std::size_t bytes = module_layout(module_).constant_bytes;
    const std::size_t most = abi::kDefaultDeviceModel.constant_bytes;
    if (bytes <= most) return;
    const auto constant_size = [](const Variable& variable) {
      const bool counts = variable.space == Space::kConst && variable.linkage != Linkage::kExtern;
      return counts ? variable.size : 0;
    };
    const Variable& largest = *std::ranges::max_element(module_.variables, {}, constant_size);
    add({.message = fmt::format("it takes {} of this file's {} bytes of constant memory, and the "
                                "limit is {}; make it __device__",
                                largest.size, bytes, most),
         .symbol = std::string(largest.name)});
  }

  const Module& module_;
  TargetCheck target_;
  std::unordered_map<std::string_view, Spelling> spellings_;
  std::set<std::pair<std::string, std::string>> seen_;
  std::vector<Refusal> found_;
};

Refusal bad_syntax(std::string_view text, std::uint32_t line, std::string_view reason) {
  Refusal refusal{.message = fmt::format("in PTX: {}", reason)};
  std::string place = abi::source_of_ptx_line(text, line);
  if (!place.empty()) refusal.places.push_back(std::move(place));
  return refusal;
}

}  // namespace

std::vector<Refusal> refusals_of(std::string_view text, std::optional<Target> machine) {
  if (text.empty() || text.size() > kMaxTextBytes) return {};
  try {
    Outline outline;
    const Module module = parse(text, "", &outline);
    if (!outline.slips.empty())
      return {bad_syntax(text, outline.slips.front().line, outline.slips.front().reason)};
    return RefusalSearch(module).run(machine);
  } catch (const TextError& error) {
    if (!error.is_mistake) return {};
    return {bad_syntax(text, error.line, error.reason)};
  }
}

void check_target(const Module& module, Target device) {
  TargetCheck own(module);
  // The device also runs what later versions of PTX have dropped.
  TargetCheck of_device(device, 0);
  for (const Function& function : module.functions) {
    for (const Instruction& instruction : function.instructions) {
      const std::string objection = own.objection(function, instruction);
      if (objection.empty()) continue;
      if (module.files.empty() || of_device.objection(function, instruction).empty()) {
        module.fail(function, instruction, objection);
      }
    }
  }
}

}  // namespace anywarp::ptx
