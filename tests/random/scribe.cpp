#include "scribe.h"

namespace anywarp::random {

namespace {

constexpr std::array kRegisterTypes{"pred", "b16", "b32", "b64", "f32", "f64"};
constexpr std::array kRegisterNames{"%p", "%h", "%r", "%rd", "%f", "%fd"};

}  // namespace

Text Scribe::fresh(Type type) {
  const auto which = static_cast<std::size_t>(type);
  return fmt::format("{}{}", kRegisterNames[which], registers_[which]++);
}

void Scribe::move(Type type, const Text& to, const Text& from) {
  emit("mov.{} {}, {}", kRegisterTypes[static_cast<std::size_t>(type)], to, from);
}

Text Scribe::instruction(Type type, const Text& opcode, const std::vector<Text>& operands) {
  Text result = fresh(type);
  Text list;
  for (const Text& operand : operands) list += ", " + operand;
  emit("{} {}{}", opcode, result, list);
  return result;
}

Text Scribe::new_label() { return fmt::format("L{}", labels_++); }

void Scribe::put(const Text& label) { code_ += label + ":\n"; }

void Scribe::removable(const std::function<void()>& write) {
  code_ += fmt::format("{}\n", kOpenMark);
  write();
  code_ += fmt::format("{}\n", kCloseMark);
}

void Scribe::declare_registers() {
  for (std::size_t type = 0; type < registers_.size(); ++type)
    emit(".reg .{} {}<{}>", kRegisterTypes[type], kRegisterNames[type], registers_[type] + 1);
}

}  // namespace anywarp::random
