// Everything that is decided about a function before it is widened: the shape of each value, which
// lanes are together where, and where the function is cut into regions.
//
// A *region* is a piece of the function with one entry, which a gang runs from start to end. No
// block is in two regions. The entries are the resume points of threads.
//
// A gang runs *in lockstep* as long as its lanes are never held up while others of them run on.
// Then lanes reconverge as early as they can, and a uniform value is uniform across cuts too. Where
// some lanes may wait (at a barrier, a collective or a poll) while others overtake them, the gang
// is *scattered* until the next barrier, and what crosses a cut is kept lane by lane.
//
// Shapes decide which branches diverge, those decide where gangs scatter and which collectives are
// cuts, and both change shapes; so the three are iterated to a fixed point.
#pragma once

#include <llvm/ADT/DenseSet.h>

#include "simt/ir/flow.h"
#include "simt/ir/target.h"
#include "simt/plan/linearizer.h"
#include "simt/plan/shape.h"

namespace anywarp::simt {

/// Why a region starts at a block.
enum class Cut : std::uint8_t {
  kNone,
  kMerge,     ///< threads come here from other regions
  kLockstep,  ///< the first instruction needs its warp in step, and the warp is several gangs
  kStep,      ///< the whole block takes each step of this loop together
  kUnison,    ///< a barrier that all threads provably reach, so that the order of regions is enough
  kPoll,      ///< the header of a loop that may be waiting for another thread
  kBarrier,   ///< the block's first instruction
  kCollective,  ///< the block's first instruction, for which some members may be elsewhere
};

/// Threads hand in operands before this cut, and get a result when they go on.
constexpr bool is_meeting(Cut cut) { return cut == Cut::kBarrier || cut == Cut::kCollective; }
/// Threads may stand at this cut until others have done something.
constexpr bool is_wait(Cut cut) { return is_meeting(cut) || cut == Cut::kPoll; }

struct BlockPlan {
  Cut cut = Cut::kNone;
  Node region = 0;  ///< the entry of its region
  bool scattered = false;
  bool all_lanes = false;  ///< a gang runs it with every lane on, or not at all
  bool in_unison = false;  ///< all the threads of the block run it together
  bool is_join = false;    ///< see Linearizer
};

class Plan {
 public:
  /// Functions other than the kernel have varying arguments and no cuts.
  Plan(llvm::Function& function, const Target& target, bool is_kernel);

  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Flow& flow() const { return flow_; }
  [[nodiscard]] const BlockPlan& block(Node node) const { return blocks_[node]; }
  [[nodiscard]] Shape shape(const llvm::Value* value) const;
  [[nodiscard]] bool diverges(Node node) const;
  [[nodiscard]] Node region_of(const llvm::Instruction& instruction) const {
    return blocks_[flow_.node(instruction.getParent())].region;
  }
  /// Every thread of the block computes it, at the same time and with the same result.
  [[nodiscard]] bool is_common(const llvm::Value* value) const { return common_.contains(value); }
  /// Whether a region other than its own needs the value.
  [[nodiscard]] bool crosses_cut(const llvm::Instruction& value) const;
  /// The region in which a use reads its value.
  [[nodiscard]] Node region_of(const llvm::Use& use) const;

 private:
  // shape_analysis.cpp
  void settle_shapes();
  bool update_phi(const llvm::PHINode& phi, Node node, unsigned pass);
  [[nodiscard]] Shape derive_shape(const llvm::Instruction& instruction, Node node) const;
  [[nodiscard]] Shape shape_of_call(const llvm::CallInst& call, Node node) const;
  [[nodiscard]] Shape shape_of_load(const llvm::LoadInst& load, Node node) const;
  bool demote_scattered_values();

  // convergence.cpp
  void find_reachable_waits();
  [[nodiscard]] unsigned waits_ahead_of_others(Node node) const;
  bool find_scattering();
  void find_whole_gangs();

  // regions.cpp
  void cut_waits();
  bool cut_steps();
  void form_regions();

  // unison.cpp
  void find_unison();

  Target target_;
  Flow flow_;
  Linearizer lanes_;
  std::vector<BlockPlan> blocks_;
  std::vector<unsigned> reachable_waits_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
  llvm::DenseSet<const llvm::Value*> demoted_;
  llvm::DenseSet<const llvm::Value*> common_;
};

}  // namespace anywarp::simt
