#include "producers/read_marks.h"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <utility>

#include "abi/block.h"
#include "producers/marks.h"

namespace anywarp::producers {
namespace {

using Role = ptx::Variable::Role;

class MarkReader {
 public:
  MarkReader(ptx::Module& module, ptx::Function& function) : module_(module), function_(function) {}

  void read() {
    std::vector<std::uint32_t> marks;
    for (std::uint32_t i = 0; i < function_.instructions.size(); ++i) {
      if (read_if_mark(function_.instructions[i])) marks.push_back(i);
    }
    if (marks.empty()) return;
    remove(marks);
    restore_inlining();
    flag_reads_ahead();
  }

 private:
  using Position = std::array<std::uint32_t, 3>;
  struct Inlined {
    std::uint32_t column = 0;
    std::vector<Position> callers;
  };

  /// Gives the function the locations that `.loc` with `inlined_at` would have given it.
  void restore_inlining() {
    constexpr std::size_t kMaxCallers = 64;
    std::vector<ptx::Location>& all = function_.locations;
    const std::vector<ptx::Location> old = std::exchange(all, {});
    std::vector<std::uint32_t> moved_to;
    for (ptx::Location location : old) {
      if (location.inlined_at != ptx::Location::kNone)
        location.inlined_at = moved_to[location.inlined_at];
      const auto found = inlined_.find({location.file, location.line, location.column});
      if (found != inlined_.end()) {
        location.column = found->second.column;
        for (const auto [file, line, column] :
             found->second.callers | std::views::take(kMaxCallers) | std::views::reverse) {
          all.push_back(
              {.file = file, .line = line, .column = column, .inlined_at = location.inlined_at});
          location.inlined_at = all.size() - 1;
        }
      }
      moved_to.push_back(all.size());
      all.push_back(location);
    }
    for (auto* list : {&function_.instructions, &reads_ahead_marks_}) {
      for (ptx::Instruction& instruction : *list) {
        if (instruction.location != ptx::Location::kNone)
          instruction.location = moved_to[instruction.location];
      }
    }
  }

  bool read_if_mark(const ptx::Instruction& instruction) {
    const auto operands = function_.operands_of(instruction);
    if (instruction.opcode != "mov.u64" || operands.size() != 2 ||
        operands[0].kind != ptx::Operand::Kind::kRegister)
      return false;
    const std::string_view name = function_.variables[operands[0].index].name;
    if (name == kTrustedMark) {
      function_.is_trusted = true;
    } else if (name == kPrivateAddressMark) {
      function_.has_private_address = true;
    } else if (name == kWarpModesMark) {
      array_for_warps(instruction, sizeof(std::uint32_t)).role = Role::kWarpModes;
    } else if (name == kWarpStacksMark) {
      array_for_warps(instruction, sizeof(std::uint64_t)).role = Role::kWarpStacks;
    } else if (name == kReadsAheadMark) {
      reads_ahead_marks_.push_back(instruction);
    } else if (name == kInlinedMark) {
      last_inlined_ = nullptr;
      if (const auto position = position_of(instruction)) {
        last_inlined_ = &inlined_[*position];
        *last_inlined_ = {.column = static_cast<std::uint32_t>(operands[1].value)};
      }
    } else if (name == kCallerMark) {
      if (const auto position = position_of(instruction); position && last_inlined_ != nullptr)
        last_inlined_->callers.push_back(*position);
    } else {
      return false;
    }
    return true;
  }

  /// The checker reads the element of any warp that a block may have.
  ptx::Variable& array_for_warps(const ptx::Instruction& mark, std::size_t element_bytes) {
    constexpr std::size_t kMaxWarps = abi::kMaxBlockThreads / abi::kWarpSize;
    const ptx::Operand& operand = function_.operands_of(mark)[1];
    if (operand.kind == ptx::Operand::Kind::kVariable) {
      ptx::Variable& array = module_.variables[operand.index];
      if (array.space == ptx::Space::kShared && array.size >= kMaxWarps * element_bytes)
        return array;
    }
    module_.fail(function_, mark, "this mark needs a .shared array with an element for each warp");
  }

  [[nodiscard]] std::optional<Position> position_of(const ptx::Instruction& instruction) const {
    if (instruction.location == ptx::Location::kNone) return std::nullopt;
    const ptx::Location& location = function_.locations[instruction.location];
    if (location.line == 0) return std::nullopt;
    return Position{location.file, location.line, location.column};
  }

  /// `marks` are indices of instructions, in ascending order.
  void remove(const std::vector<std::uint32_t>& marks) {
    for (std::uint32_t& label : function_.labels) {
      label -= std::ranges::lower_bound(marks, label) - marks.begin();
    }
    std::vector<ptx::Instruction> kept;
    for (std::uint32_t i = 0; i < function_.instructions.size(); ++i) {
      if (!std::ranges::binary_search(marks, i)) kept.push_back(function_.instructions[i]);
    }
    function_.instructions = std::move(kept);
  }

  /// An instruction that the code generator has merged has no line, and goes with the one before.
  void flag_reads_ahead() {
    for (const ptx::Instruction& mark : reads_ahead_marks_) {
      if (const auto position = position_of(mark)) reading_ahead_.insert(*position);
    }
    bool reads_ahead = false;
    for (ptx::Instruction& instruction : function_.instructions) {
      if (const auto position = position_of(instruction))
        reads_ahead = reading_ahead_.contains(*position);
      instruction.reads_ahead = reads_ahead;
    }
  }

  ptx::Module& module_;
  ptx::Function& function_;
  std::vector<ptx::Instruction> reads_ahead_marks_;
  std::set<Position> reading_ahead_;
  std::map<Position, Inlined> inlined_;
  Inlined* last_inlined_ = nullptr;
};

}  // namespace

void read_marks(ptx::Module& module) {
  for (ptx::Function& function : module.functions) MarkReader(module, function).read();
}

}  // namespace anywarp::producers
