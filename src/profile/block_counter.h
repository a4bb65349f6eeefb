// Counts the events of the blocks that one thread runs.
#pragma once

#include <functional>
#include <vector>

#include "cpu/observer.h"
#include "cpu/private_memory.h"
#include "profile/tally.h"

namespace anywarp::profile {

class BlockCounter final : public cpu::BlockObserver {
 public:
  BlockCounter(cpu::Function& function, const cpu::LaunchShape& shape, const jit::KernelCode& code);

  void enter(const abi::BlockContext& context);
  void hear(const abi::Site& site, unsigned warp, std::uint32_t lanes,
            const abi::Operands& operands) noexcept override;

  void for_each_tally(const std::function<void(const abi::Site&, const Tally&)>& visit) const;

 private:
  enum class Space : std::uint8_t { kGlobal, kShared, kConstant, kPrivate };
  struct Request {
    const abi::Site& site;
    unsigned warp;
    std::uint32_t lanes;
    const abi::LaneValues& addresses;
  };

  [[nodiscard]] Space space_of(std::uint64_t address) const;
  void count_access(Tally& tally, Space space, const Request& request) const;
  void sample(Tally& tally, const char* kind, unsigned cost, const Request& request) const;

  const cpu::Module& module_;
  const std::size_t shared_bytes_;
  const cpu::PrivateMemory private_memory_;
  const abi::BlockContext* context_ = nullptr;
  bool is_first_block_ = false;
  const abi::Site* sites_ = nullptr;
  std::vector<Tally> tallies_;  ///< by Site::index
};

}  // namespace anywarp::profile
