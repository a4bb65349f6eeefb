// Where a kernel's fetches get their texture objects from.
#pragma once

#include <cstdint>
#include <map>
#include <set>

#include "abi/texture.h"
#include "ptx/module.h"

namespace anywarp::lower {

struct TextureUses {
  /// The fetches whose handle is a kernel parameter, and its offset among the parameters.
  std::map<const ptx::Instruction*, std::uint32_t> parameters;
  /// The shapes that the other fetches are for.
  std::set<abi::TextureShape> other_shapes;
  /// Whether it uses any texture or surface.
  bool has_objects = false;
};

TextureUses find_texture_uses(const ptx::Module& module, const ptx::Function& kernel);

/// The shape that a tex or tld4 instruction is for.
abi::TextureShape shape_of_fetch(const ptx::Instruction& instruction);

/// Plain textures of floats, for compiling a kernel that is not being launched.
abi::TextureKinds typical_kinds(const TextureUses& uses);

}  // namespace anywarp::lower
