// The code of one fetch from a texture of a known kind.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <cstddef>
#include <optional>
#include <vector>

#include "abi/texture.h"
#include "abi/thread_ir.h"
#include "lower/value.h"

namespace anywarp::lower {

using Values = std::vector<Value>;

inline llvm::Value* pointer_to(Value address, abi::AddressSpace space) {
  return address.builder().CreateIntToPtr(address.ir(), address.builder().getPtrTy(space));
}

inline Value load(Value address, unsigned bits, abi::AddressSpace space) {
  llvm::IRBuilderBase& builder = address.builder();
  llvm::LoadInst* load = builder.CreateAlignedLoad(
      builder.getIntNTy(bits), pointer_to(address, space), llvm::Align(bits / 8));
  load->setMetadata(abi::kInternal, llvm::MDNode::get(builder.getContext(), {}));
  return {builder, load};
}

/// What `body` gives if the condition holds, and else `otherwise`.
Values when(Value condition, llvm::function_ref<Values()> body, const Values& otherwise = {});

/// Reads the fields of an abi::TextureObject, given their offsets.
struct ObjectFields {
  Value address;

  [[nodiscard]] Value word(std::size_t field, unsigned index = 0) const {
    return load(address + (field + (index * sizeof(std::uint32_t))), 32, abi::kReadOnlySpace)
        .as_signed();
  }
  [[nodiscard]] Value wide(std::size_t field) const {
    return load(address + field, 64, abi::kReadOnlySpace);
  }
};

struct Fetch {
  /// Floats, or integers that index texels. A direction, for a cubemap.
  Values coordinates;
  // These are empty if the instruction lacks them.
  Values layer, level, offsets, dx, dy;
  std::optional<unsigned> gathered_channel;

  template <class Visit>
  void for_each_input(Visit visit) {
    for (Values* values : {&coordinates, &layer, &level, &offsets, &dx, &dy}) {
      for (Value& value : *values) visit(value);
    }
  }
};

/// The bits of the four results. The fetch must be for the kind's shape.
Values sample(abi::TextureKind kind, const ObjectFields& object, const Fetch& fetch);

// The parts of that: which texels are read, and how they are blended.

/// A texel, as its channels are stored.
struct Tap {
  Values channels;
  Value weight;
};
/// The taps from one slice of one level.
using Footprint = std::vector<Tap>;

/// These give the bits of one result.
Value decode_channel(abi::TextureKind kind, const ObjectFields& object, const Tap& tap,
                     unsigned channel);
Value blend_channel(abi::TextureKind kind, const ObjectFields& object,
                    const std::vector<Footprint>& footprints, unsigned channel);

}  // namespace anywarp::lower
