// %tid, %clock and the other special registers.
#include <fmt/format.h>

#include <array>
#include <cstddef>

#include "abi/block.h"
#include "abi/device_model.h"
#include "abi/thread_ir.h"
#include "lower/kernel_module.h"
#include "lower/op.h"

namespace anywarp::lower {
namespace {

using abi::BlockContext;

Value field(Op& op, std::size_t offset) { return op.kernel().context_field(offset, 32); }
Value own_bit(Op& op) { return op.constant(32, 1) << op.kernel().lane(); }
Value up_to_own_bit(Op& op) { return (own_bit(op) << 1) - 1; }

Value nanoseconds(Op& op) {
  llvm::IRBuilder<>& builder = op.kernel().builder();
  return {builder, op.kernel().service(op, "clock", builder.getInt64Ty(), {})};
}
Value low_nanoseconds(Op& op) { return nanoseconds(op).field(0, 32); }
Value high_nanoseconds(Op& op) { return nanoseconds(op).field(32, 32); }

Value dynamic_shared_bytes(Op& op) {
  return field(op, offsetof(BlockContext, dynamic_shared_bytes));
}

Value resident_warps(Op& op) {
  return op.constant(32, abi::device_model().resident_threads / abi::kWarpSize);
}

/// Rounded up to the unit in which the device allocates it.
Value total_shared_bytes(Op& op) {
  const auto unit = static_cast<int>(abi::device_model().shared_unit_bytes);
  return (dynamic_shared_bytes(op) + (op.kernel().layout().dynamic_shared_offset + unit - 1)) &
         -unit;
}

Value grid_workspace(Op& op) {
  return op.kernel().context_field(offsetof(BlockContext, grid_workspace), 64);
}

struct Scalar {
  std::string_view name;
  Value (*read)(Op&);
};

constexpr auto kScalars = std::to_array<Scalar>({
    {"%laneid", [](Op& op) { return op.kernel().lane(); }},
    {"%warpid", [](Op& op) { return op.kernel().query(abi::kThread, 32) >> 5; }},
    {"%nwarpid", resident_warps},
    {"%smid", [](Op& op) { return field(op, offsetof(BlockContext, multiprocessor)); }},
    {"%nsmid", [](Op& op) { return field(op, offsetof(BlockContext, multiprocessor_count)); }},
    {"%gridid",
     [](Op& op) { return op.kernel().context_field(offsetof(BlockContext, grid_id), 64); }},
    {"%envreg1", [](Op& op) { return grid_workspace(op).field(32, 32); }},
    {"%envreg2", [](Op& op) { return grid_workspace(op).field(0, 32); }},
    {"%lanemask_eq", own_bit},
    {"%lanemask_lt", [](Op& op) { return own_bit(op) - 1; }},
    {"%lanemask_le", up_to_own_bit},
    {"%lanemask_gt", [](Op& op) { return ~up_to_own_bit(op); }},
    {"%lanemask_ge", [](Op& op) { return -own_bit(op); }},
    {"%clock", low_nanoseconds},
    {"%clock_hi", high_nanoseconds},
    {"%clock64", nanoseconds},
    {"%globaltimer", nanoseconds},
    {"%globaltimer_lo", low_nanoseconds},
    {"%globaltimer_hi", high_nanoseconds},
    {"%dynamic_smem_size", dynamic_shared_bytes},
    {"%total_smem_size", total_shared_bytes},
});

struct Vector {
  std::string_view name;
  Value (*read)(Op&, unsigned axis);
};

constexpr auto kVectors = std::to_array<Vector>({
    {"%tid",
     [](Op& op, unsigned axis) {
       return op.kernel().query(abi::kThreadIndex, 32, {op.constant(32, axis).ir()});
     }},
    {"%ntid",
     [](Op& op, unsigned axis) {
       return op.kernel().query(abi::kBlockSize, 32, {op.constant(32, axis).ir()});
     }},
    {"%ctaid",
     [](Op& op, unsigned axis) {
       return field(op, offsetof(BlockContext, block_index) + axis * sizeof(std::uint32_t));
     }},
    {"%nctaid",
     [](Op& op, unsigned axis) {
       return field(op, offsetof(BlockContext, grid_size) + axis * sizeof(std::uint32_t));
     }},
});

}  // namespace

Value special_register(Op& op, std::string_view name) {
  for (const Vector& vector : kVectors) {
    if (!name.starts_with(vector.name)) continue;
    const std::string_view suffix = name.substr(vector.name.size());
    if (suffix == ".w") return op.constant(32, 0);
    if (suffix == ".x" || suffix == ".y" || suffix == ".z") return vector.read(op, suffix[1] - 'x');
  }
  for (const Scalar& scalar : kScalars) {
    if (scalar.name == name) return scalar.read(op);
  }
  op.fail(fmt::format("'{}' is not declared, and is no supported special register", name));
}

std::vector<std::string_view> special_registers() {
  std::vector<std::string_view> names;
  names.reserve(kVectors.size() + kScalars.size());
  for (const Vector& vector : kVectors) names.push_back(vector.name);
  for (const Scalar& scalar : kScalars) names.push_back(scalar.name);
  return names;
}

}  // namespace anywarp::lower
