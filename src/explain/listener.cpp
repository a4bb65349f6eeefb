#include "explain/listener.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "explain/causes.h"
#include "simt/ir/operations.h"
#include "simt/widen/addresses.h"

namespace anywarp::explain {

using namespace llvm;
using simt::Cut;
using simt::Form;
using simt::Node;
using simt::Plan;
using simt::Shape;

namespace {

constexpr unsigned kOffsetsShown = 6;
constexpr unsigned kShortestRow = 4;

Spread spread_of(const Shape& shape) {
  if (shape.is_varying()) return Spread::kVarying;
  return shape.is_uniform() ? Spread::kUniform : Spread::kStrided;
}

/// Of a library function that has no lines, and that was not inlined.
bool is_library_code(const Function& function) {
  const DISubprogram* subprogram = function.getSubprogram();
  return subprogram != nullptr && function.hasLocalLinkage() && subprogram->getLine() == 0;
}

/// Of a library function that has no lines, inlined at the user's call.
bool is_library_code(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc().get();
  return location != nullptr && location->getInlinedAt() != nullptr &&
         location->getScope()->getSubprogram()->getLine() == 0;
}

bool is_atomic_update(const Instruction& access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access);
}

std::string name_of_access(const Instruction& access) {
  std::string_view kind = isa<LoadInst>(access) ? "load" : "store";
  if (is_atomic_update(access)) kind = "atomic";
  std::string_view space;
  switch (simt::memory_of(access)) {
    case simt::Memory::kShared:
      space = "shared ";
      break;
    case simt::Memory::kLocal:
      space = "local ";
      break;
    default:
      break;
  }
  return fmt::format("{}-byte {}{}", bytes_of(access), space, kind);
}

std::string name_of(const Instruction& instruction) {
  if (simt::address_of(instruction) != nullptr) return name_of_access(instruction);
  if (instruction.isIntDivRem()) {
    return fmt::format("{}-bit division", instruction.getType()->getIntegerBitWidth());
  }
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr) return instruction.getOpcodeName();
  StringRef name = call->getCalledOperand()->getName();
  if (name.empty()) {
    // A function that was not inlined has given its name to its widened form.
    const DISubprogram* subprogram = call->getCalledFunction()->getSubprogram();
    name = subprogram != nullptr ? subprogram->getName() : "a function";
  }
  name.consume_front(abi::kServicePrefix);
  if (name == "vprintf") return "printf";
  if (name == "__assertfail") return "failed assert";
  return demangle(name);
}

/// The bytes from each lane to the next, if they are the same throughout every row.
std::optional<std::int64_t> stride_in_rows(const Shape& address, unsigned width, unsigned length) {
  const auto step = [&](unsigned lane) {
    return static_cast<std::uint64_t>(address.offset(lane)) - address.offset(lane - 1);
  };
  if (length == 1) return 0;
  for (unsigned lane = 1; lane < width; ++lane) {
    if (lane % length != 0 && step(lane) != step(1)) return std::nullopt;
  }
  return step(1);
}

/// Of an address that is not varying.
std::string describe_pattern(const Shape& address, std::int64_t size, unsigned width) {
  for (unsigned rows = address.rows; rows == 1 || width / rows >= kShortestRow; rows *= 2) {
    const std::optional<std::int64_t> stride = stride_in_rows(address, width, width / rows);
    if (!stride) continue;
    std::string text = fmt::format("stride of {} bytes between lanes", *stride);
    if (stride == size) text = "contiguous";
    if (stride == 0) text = "the same address";
    if (rows == 1) return text;
    return fmt::format("{}, in each of {} rows of {} lanes", text, rows, width / rows);
  }
  const auto shown = ArrayRef(address.offsets).take_front(kOffsetsShown);
  return fmt::format("lanes at byte offsets {}...", fmt::join(shown, ", "));
}

std::string describe_address(const Plan& plan, const Instruction& access, const Place& place) {
  const Value& address = *simt::address_of(access);
  const Shape shape = plan.shape(&address);
  if (shape.is_varying()) return "the address depends on " + origin_of(plan, address, place).text;
  return describe_pattern(shape, bytes_of(access), plan.target().width);
}

/// What rules out vectors, apart from the address.
std::string_view obstacle(const Instruction& access) {
  if (is_atomic_update(access)) return "; the CPU has no vector atomics";
  const simt::Memory memory = simt::memory_of(access);
  if (access.isAtomic() && (memory == simt::Memory::kGlobal || memory == simt::Memory::kGeneric))
    return "; it is volatile or ordered";
  if (!isa<LoadInst>(access)) return "; a vector store needs adjacent addresses";
  return bytes_of(access) < 4 ? "; a gather needs 4 or 8 bytes" : "";
}

/// The widener also remarks on the form that is used when the test fails.
bool is_tested_guess(const Plan& plan, const Instruction& instruction, Form form) {
  const Value* address = simt::address_of(instruction);
  return (form == Form::kVector || form == Form::kVectorIfFull) && address != nullptr &&
         plan.shape(address).is_varying();
}

std::string describe(const Plan& plan, const Instruction& instruction, Form form,
                     const Place& place) {
  if (isa<MemTransferInst>(instruction)) {
    return form == Form::kLaneLoop ? "copy: a loop over the lanes" : "copy: contiguous, in vectors";
  }
  const std::string name = name_of(instruction);
  if (form == Form::kWideCall) {
    return fmt::format("call to {}: not inlined, so all its arguments are varying", name);
  }
  if (simt::address_of(instruction) == nullptr) {
    return fmt::format("lane loop for {}: it has no vector form", name);
  }
  if (is_tested_guess(plan, instruction, form))
    return "tested when it runs: a vector access instead, if the addresses prove regular";
  const std::string address = describe_address(plan, instruction, place);
  switch (form) {
    case Form::kOnce:
      return fmt::format("scalar {}: one for all lanes", name);
    case Form::kOncePerRow:
      return fmt::format("scalar {}: {}", name, address);
    case Form::kVector:
      return fmt::format("vector {}: {}", name, address);
    case Form::kVectorIfFull:
      return fmt::format("vector {}: {}; a lane loop while some lanes are off", name, address);
    case Form::kGather:
      return fmt::format("gather for {}: {}", name, address);
    case Form::kRecords:
      return fmt::format("one access in each lane for {} and its neighbours: {}", name, address);
    case Form::kTakeTurns:
      return fmt::format("scalar {}: lanes take turns on a copy, which is written once", name);
    default:
      return fmt::format("lane loop for {}: {}{}", name, address, obstacle(instruction));
  }
}

std::string_view describe(Cut cut) {
  switch (cut) {
    case Cut::kStep:
      return "cut: the whole block takes each step of this loop together";
    case Cut::kPoll:
      return "cut: this loop may wait for another thread, so it lets others run";
    case Cut::kUnison:
      return "cut: a barrier, which the whole block is known to reach together";
    case Cut::kBarrier:
      return "cut: a barrier";
    case Cut::kCollective:
      return "cut: the members of this warp operation may arrive apart";
    default:
      return "";
  }
}

}  // namespace

void Listener::planned(const Plan& plan) {
  if (is_library_code(*plan.flow().block(0).getParent())) return;
  estimate_.add_function(plan);
  for (Node node = 0; node < plan.flow().size(); ++node) {
    for (const Instruction& value : plan.flow().block(node)) {
      // A phi's line, like that of code without one, would be a guess.
      const DebugLoc& location = value.getDebugLoc();
      if (value.getType()->isVoidTy() || isa<PHINode>(value) || !location ||
          (location.getLine() == 0 && location.getInlinedAt() == nullptr))
        continue;
      const Place place = place_of(value);
      const Spread spread = spread_of(plan.shape(&value));
      report_.mark(place, spread);
      if (isa<CmpInst>(value)) report_.mark_test(place, Test::kOther, spread);
    }
    note_cut(plan, node);
    note_branch(plan, node);
  }
}

void Listener::note_branch(const Plan& plan, Node node) {
  const auto* branch = dyn_cast<BranchInst>(plan.flow().block(node).getTerminator());
  if (branch == nullptr || !branch->isConditional()) return;
  const Place place = place_of(*branch);
  if (is_library_code(*branch)) {
    if (plan.diverges(node)) report_.note(place, "divergent branches inside this function");
    return;
  }
  const Loop* loop = plan.flow().loop(node);
  const bool is_exit = loop != nullptr && loop->isLoopExiting(branch->getParent());
  const std::string_view kind = is_exit ? "loop exit" : "branch";
  report_.mark_test(place, is_exit ? Test::kLoopExit : Test::kOther,
                    plan.diverges(node) ? Spread::kVarying : Spread::kUniform);
  report_.note(place, plan.diverges(node)
                          ? fmt::format("divergent {}: the condition depends on {}", kind,
                                        origin_of(plan, *branch->getCondition(), place).text)
                          : fmt::format("uniform {}", kind));
}

void Listener::note_cut(const Plan& plan, Node node) {
  const Cut cut = plan.block(node).cut;
  const BasicBlock& block = plan.flow().block(node);
  const std::string_view text = describe(cut);
  // The other cuts follow from those that are described.
  if (text.empty()) return;
  ++cuts_;
  const bool is_loop = cut == Cut::kStep || cut == Cut::kPoll;
  const Instruction& where =
      is_loop ? *plan.flow().loop(node)->getLoopLatch()->getTerminator() : block.front();
  report_.note(place_of(where), std::string(text));
  // The compiler chooses to take steps together because that saves time.
  if (cut != Cut::kStep) estimate_.add_cut(plan, node, place_of(where));
}

void Listener::widened(const Plan& plan, const Instruction& instruction, Form form) {
  if (is_library_code(*instruction.getFunction())) return;
  const Place place = place_of(instruction);
  report_.note(place, describe(plan, instruction, form, place));
  if (!is_tested_guess(plan, instruction, form)) estimate_.set_form(plan, instruction, form);
}

}  // namespace anywarp::explain
