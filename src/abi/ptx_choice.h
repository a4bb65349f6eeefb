// Which of a bundle's PTX a device runs.
//
// Source can differ by __CUDA_ARCH__, so the choice decides what a kernel does, and it has to be
// the one that NVIDIA's driver makes in nvcc's build. That driver takes the newest machine code of
// the GPU's major version, and only if there is none the newest PTX. Where it would find neither,
// we still take PTX that the GPU can assemble.
#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <vector>

#include "abi/bundle.h"

namespace anywarp::abi {

struct Chooser {
  std::uint32_t architecture;  ///< as in sm_80
  bool is_cpu = false;
};

inline bool can_run(const Section& section, Chooser device) {
  if (section.architecture > device.architecture) return false;
  if (section.purpose == Purpose::kForCpu) return device.is_cpu;
  if (section.reach == Reach::kExact) return section.architecture == device.architecture;
  const bool is_same_major = section.architecture / 10 == device.architecture / 10;
  return is_same_major || (section.kind == SectionKind::kPtx && section.reach == Reach::kAllLater);
}

/// Null if the device can run none.
inline const Section* choose_ptx(const std::vector<Section>& sections, Chooser device) {
  // Of two ranks, the greater wins.
  using Rank = std::tuple<bool, bool, std::uint32_t, Reach, std::uint32_t, Reach>;
  std::optional<Rank> best_rank;
  const Section* best = nullptr;
  const Section* ptx = nullptr;
  for (const Section& section : sections) {
    const bool is_machine_code = section.kind == SectionKind::kMachineCode;
    if (section.kind == SectionKind::kPtx) {
      ptx = &section;
    } else if (!is_machine_code || ptx == nullptr) {
      continue;
    }
    if (!can_run(section, device) || !can_run(*ptx, device)) continue;
    const Rank rank{is_machine_code,      section.purpose == Purpose::kAskedFor,
                    section.architecture, section.reach,
                    ptx->architecture,    ptx->reach};
    if (rank > best_rank) {
      best_rank = rank;
      best = ptx;
    }
  }
  return best;
}

}  // namespace anywarp::abi
