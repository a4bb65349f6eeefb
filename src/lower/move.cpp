// Moves between registers, and addresses between state spaces.
#include <fmt/format.h>

#include <cstddef>
#include <vector>

#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

using ptx::Operand;
using ptx::Space;
using ptx::Type;

/// The type of each of the `count` parts that a move packs or unpacks.
Type part_type(const Op& op, std::size_t count) {
  const unsigned bits = ptx::bits_of(op.type());
  if (!ptx::is_untyped(op.type()) || (count != 2 && count != 4) || bits / count < 8) {
    op.fail(fmt::format("a .{} cannot be split into {} parts", name_of(op.type()), count));
  }
  // ptx::Type lists the untyped sizes in order.
  return static_cast<Type>(static_cast<std::size_t>(op.type()) - count / 2);
}

void move(Op& op) {
  const std::vector<Operand> results = op.elements(op.operands()[0]);
  const std::vector<Operand> sources = op.elements(op.operands()[1]);
  if (sources.size() != 1) {
    const Type type = part_type(op, sources.size());
    const auto pair = [&](std::size_t first) {
      return join(op.read(sources[first + 1], type), op.read(sources[first], type));
    };
    op.out(sources.size() == 2 ? pair(0) : join(pair(2), pair(0)));
  } else if (results.size() != 1) {
    const Type type = part_type(op, results.size());
    const Value whole = op.in(1);
    for (unsigned i = 0; i < results.size(); ++i) {
      op.write(results[i], type, whole.field(i * ptx::bits_of(type), ptx::bits_of(type)));
    }
  } else {
    op.write(results[0], op.type(), op.read(sources[0], op.type()));
  }
}

void move_vector(Op& op) {
  std::vector<Value> values;
  for (const Operand& source : op.vector(1)) values.push_back(op.read(source, op.type()));
  const std::vector<Operand> results = op.vector(0);
  for (std::size_t i = 0; i < results.size(); ++i) op.write(results[i], op.type(), values[i]);
}

void convert_address(Op& op) {
  const Operand& source = op.operands()[1];
  const bool is_named =
      source.kind == Operand::Kind::kLocal || source.kind == Operand::Kind::kVariable;
  if (is_named && (op.has("to") || op.frame().variable(source).space != op.space())) {
    op.fail(fmt::format("'{}' is in another state space", op.frame().variable(source).name));
  }
  const Value address = op.in(1);
  if (op.space() != Space::kShared) return op.out(address);
  const Value base = op.kernel().query(abi::kShared, 64);
  op.out(op.has("to") ? address - base : base + address);
}

Value is_in(Op& op, Space space, Value address) {
  KernelModule& kernel = op.kernel();
  const auto within = [&](const char* base, const Term& size) {
    return address - kernel.query(base, 64) < size;
  };
  switch (space) {
    case Space::kLocal:
      return kernel.query(abi::kIsLocal, 1, {address.ir()});
    case Space::kConst:
      return within(abi::kConstants, kernel.module_layout().constant_bytes);
    case Space::kParam:
      return within(abi::kParameters, kernel.layout().parameter_bytes);
    case Space::kShared:
      return within(abi::kShared, special_register(op, "%dynamic_smem_size").resize(64) +
                                      kernel.layout().dynamic_shared_offset);
    default:
      // The parameters lie inside global memory.
      return ~(is_in(op, Space::kShared, address) | is_in(op, Space::kLocal, address) |
               is_in(op, Space::kConst, address));
  }
}

}  // namespace

void add_move_forms(Family family) {
  family.pure("mov(.pred|bits|.b128|int|.f32|.f64)", "T, T", move);
  family.pure("mov(vec)(bits|int|.f32|.f64)", "{T}, {T}", move_vector);
  family.pure("cvta{.to}(.global|shared|.local|.const|.param|.param::entry).u64", "T, T",
              convert_address);
  family.pure("isspacep(.global|shared|.local|.const|.param|.param::entry)", "pred, u64",
              [](Op& op) { op.out(is_in(op, op.space(), op.in(1))); });
}

}  // namespace anywarp::lower
