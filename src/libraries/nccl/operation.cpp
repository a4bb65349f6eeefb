#include "libraries/nccl/operation.h"

#include <fmt/format.h>

#include <array>

#include "libraries/nccl/arithmetic.h"

namespace anywarp::nccl {
namespace {

/// What differs, or null.
const char* difference(const Signature& one, const Signature& other) {
  if (one.is_collective() && one.kind != other.kind) return "collective";
  if (one.is_collective() && one.root != other.root) return "root";
  if (one.reduction != other.reduction) return "reduction";
  // Programs copy anything as plain bytes on one side, and a GPU lets them.
  const bool copies_bytes = !one.reduces() && std::min(one.type, other.type) <= ncclUint8;
  if (copies_bytes && one.bytes() == other.bytes()) return nullptr;
  if (one.type != other.type) return "type";
  return one.count != other.count ? "count" : nullptr;
}

}  // namespace

std::size_t Signature::bytes() const { return count * element_bytes(data_type()); }

std::string Signature::describe() const {
  struct Wording {
    const char* name;
    const char* before_root;
  };
  static constexpr auto kKinds = std::to_array<Wording>({{"AllReduce", nullptr},
                                                         {"ReduceScatter", nullptr},
                                                         {"Reduce", "to root"},
                                                         {"AllGather", nullptr},
                                                         {"AlltoAll", nullptr},
                                                         {"Broadcast", "from root"},
                                                         {"Gather", "to root"},
                                                         {"Scatter", "from root"},
                                                         {"Send", "to rank"},
                                                         {"Recv", "from rank"}});
  static constexpr std::array kTypes{"Int8",    "Uint8",    "Int32",      "Uint32",
                                     "Int64",   "Uint64",   "Float16",    "Float32",
                                     "Float64", "Bfloat16", "Float8e4m3", "Float8e5m2"};
  static constexpr std::array kReductions{"ncclSum", "ncclProd", "ncclMax",
                                          "ncclMin", "ncclAvg",  "a PreMulSum"};
  const Wording& wording = kKinds.at(static_cast<std::size_t>(kind));
  std::string text = fmt::format("nccl{} of {} nccl{}", wording.name, count, kTypes.at(type));
  if (reduces()) text += fmt::format(" with {}", kReductions.at(reduction));
  if (wording.before_root != nullptr) text += fmt::format(" {} {}", wording.before_root, root);
  return text;
}

std::optional<std::string> disagreement(int rank, const Signature& call, int other_rank,
                                        const Signature& other_call) {
  const char* what = difference(call, other_call);
  if (what == nullptr) return std::nullopt;
  return fmt::format("the calls disagree on the {}: rank {} called {}, and rank {} called {}", what,
                     rank, call.describe(), other_rank, other_call.describe());
}

}  // namespace anywarp::nccl
