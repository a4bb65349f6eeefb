// Tells a listener what widening decides, at the place where it decides it.
#pragma once

#include "simt/widen/gang.h"

namespace anywarp::simt {

/// What a gang does for one instruction of a thread.
enum class Form : std::uint8_t {
  kOnce,          ///< one scalar instruction for all lanes
  kOncePerRow,    ///< one for each row (see shape.h)
  kVector,        ///< a vector access for each row
  kVectorIfFull,  ///< the same when every lane is on, and otherwise a loop over the lanes
  kGather,
  kRecords,  ///< one access for each lane, of all its neighbouring fields
  kLaneLoop,
  kTakeTurns,  ///< a loop over the lanes on a private copy, which is then published
  kWideCall,   ///< a call to a function that was not inlined
};

class Remarks {
 public:
  virtual ~Remarks() = default;

  /// Once for each function, before its code is written.
  virtual void planned(const Plan& plan) = 0;
  virtual void widened(const Plan& plan, const llvm::Instruction& instruction, Form form) = 0;
};

inline void remark(const Plan& plan) {
  if (Remarks* remarks = plan.target().remarks) remarks->planned(plan);
}

inline void remark(const Gang& gang, const llvm::Instruction& instruction, Form form) {
  if (Remarks* remarks = gang.target().remarks) remarks->widened(gang.plan(), instruction, form);
}

}  // namespace anywarp::simt
