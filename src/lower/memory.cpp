// Loads, stores, atomics and fences. Cache hints are checked, and then have no effect.
#include <array>
#include <string>
#include <vector>

#include "abi/thread_ir.h"
#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"
#include "lower/place.h"

namespace anywarp::lower {
namespace {

using llvm::AtomicOrdering;
using llvm::AtomicRMWInst;
using ptx::Operand;
using ptx::Type;

Place writable_place(Op& op, std::size_t index) {
  const Place place(op, op.operands()[index]);
  if (place.is_read_only()) op.fail("this memory cannot be written");
  return place;
}

/// `count` is the number of operands without the cache policy.
void check_cache_policy(Op& op, std::size_t count) {
  const bool has_policy = op.has("L2::cache_hint");
  op.expect_operands(has_policy ? count + 1 : count);
  if (has_policy) op.in(count);
}

/// .cv promises a fresh read each time, as .volatile does.
bool is_volatile(const Op& op) { return op.has("volatile") || op.has("mmio") || op.has("cv"); }

AtomicOrdering ordering(const Op& op, AtomicOrdering by_default) {
  if (op.has("acquire")) return AtomicOrdering::Acquire;
  if (op.has("release")) return AtomicOrdering::Release;
  if (op.has("acq_rel")) return AtomicOrdering::AcquireRelease;
  if (op.has("sc")) return AtomicOrdering::SequentiallyConsistent;
  return op.has("relaxed") || is_volatile(op) ? AtomicOrdering::Monotonic : by_default;
}

llvm::SyncScope::ID scope(const Op& op) {
  return op.has("cta") ? llvm::SyncScope::SingleThread : llvm::SyncScope::System;
}

unsigned access_bits(const Op& op) {
  const unsigned bits = ptx::bits_of(op.type()) * op.vector_size();
  if (bits > 128) op.fail("an access of more than 128 bits is not supported");
  return bits;
}

void mark_element(llvm::Instruction& access, unsigned offset, unsigned total_bytes) {
  llvm::IRBuilder<> builder(&access);
  access.setMetadata(
      abi::kElement,
      llvm::MDNode::get(access.getContext(),
                        {llvm::ConstantAsMetadata::get(builder.getInt32(offset)),
                         llvm::ConstantAsMetadata::get(builder.getInt32(total_bytes))}));
}

void load(Op& op) {
  check_cache_policy(op, 2);
  llvm::IRBuilder<>& builder = op.frame().builder();
  const std::vector<Operand> results = op.vector(0);
  const Place place(op, op.operands()[1]);
  const unsigned total_bits = access_bits(op);
  place.require_aligned(total_bits / 8);
  const unsigned bits = ptx::bits_of(op.type());
  const AtomicOrdering order = ordering(op, AtomicOrdering::NotAtomic);

  std::optional<Value> whole;
  if (order != AtomicOrdering::NotAtomic) {
    llvm::LoadInst* access =
        builder.CreateAlignedLoad(builder.getIntNTy(total_bits), place.pointer(),
                                  llvm::Align(total_bits / 8), is_volatile(op));
    access->setAtomic(order, scope(op));
    whole = Value(builder, access);
  }
  for (unsigned i = 0; i < results.size(); ++i) {
    const auto plain = [&]() -> Value {
      llvm::Type* type = builder.getIntNTy(bits);
      if (ptx::is_float(op.type()))
        type = bits == 32 ? builder.getFloatTy() : builder.getDoubleTy();
      llvm::LoadInst* access =
          builder.CreateAlignedLoad(type, place.pointer(i * bits / 8), llvm::Align(bits / 8));
      if (results.size() > 1) mark_element(*access, i * bits / 8, total_bits / 8);
      if (op.has("cg") && !op.has("nc")) {
        access->setMetadata(abi::kUncached, llvm::MDNode::get(builder.getContext(), {}));
      }
      return {builder, access};
    };
    op.write(results[i], op.type(), whole ? whole->field(i * bits, bits) : plain(), Fit::kWider);
  }
}

void store(Op& op) {
  check_cache_policy(op, 2);
  llvm::IRBuilder<>& builder = op.frame().builder();
  const Place place = writable_place(op, 0);
  const unsigned total_bits = access_bits(op);
  place.require_aligned(total_bits / 8);
  const unsigned bytes = ptx::bytes_of(op.type());
  std::vector<Value> values;
  for (const Operand& source : op.vector(1)) {
    values.push_back(op.read(source, op.type(), Fit::kWider));
  }
  const AtomicOrdering order = ordering(op, AtomicOrdering::NotAtomic);
  if (order == AtomicOrdering::NotAtomic) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      llvm::StoreInst* access =
          builder.CreateAlignedStore(values[i].ir(), place.pointer(i * bytes), llvm::Align(bytes));
      if (values.size() > 1) mark_element(*access, i * bytes, total_bits / 8);
    }
    return;
  }
  Value whole = values[0].as_unsigned();
  if (values.size() > 1) whole = join(values[1], whole);
  if (values.size() > 2) whole = join(join(values[3], values[2]), whole);
  builder
      .CreateAlignedStore(whole.ir(), place.pointer(), llvm::Align(total_bits / 8), is_volatile(op))
      ->setAtomic(order, scope(op));
}

AtomicRMWInst::BinOp atomic_operation(const Op& op) {
  const bool is_signed = ptx::is_signed(op.type());
  const std::array operations{ptx::is_float(op.type()) ? AtomicRMWInst::FAdd : AtomicRMWInst::Add,
                              is_signed ? AtomicRMWInst::Min : AtomicRMWInst::UMin,
                              is_signed ? AtomicRMWInst::Max : AtomicRMWInst::UMax,
                              AtomicRMWInst::And,
                              AtomicRMWInst::Or,
                              AtomicRMWInst::Xor,
                              AtomicRMWInst::Xchg,
                              AtomicRMWInst::UIncWrap,
                              AtomicRMWInst::UDecWrap};
  return operations[op.which({"add", "min", "max", "and", "or", "xor", "exch", "inc", "dec"})];
}

/// atom, and red, which has no result.
void update(Op& op) {
  const std::size_t address = op.name() == "atom" ? 1 : 0;
  check_cache_policy(op, address + 2);
  llvm::IRBuilder<>& builder = op.frame().builder();
  const Place place = writable_place(op, address);
  place.require_aligned(ptx::bytes_of(op.type()));
  const auto apply = [&](Value operand, unsigned offset) -> Value {
    if (ptx::is_float(op.type())) operand = operand.as_float();
    return {builder, builder.CreateAtomicRMW(atomic_operation(op), place.pointer(offset),
                                             operand.ir(), llvm::Align(operand.bits() / 8),
                                             ordering(op, AtomicOrdering::Monotonic), scope(op))};
  };
  // The halves of a pair are each atomic, but not together.
  const bool is_pair = op.type() == Type::kF16x2;
  const Value operand = op.in(address + 1);
  Value old = apply(is_pair ? operand.field(0, 16) : operand, 0);
  if (is_pair) old = join(apply(operand.field(16, 16), 2), old);
  if (address == 1) op.out(old);
}

void compare_and_swap(Op& op) {
  llvm::IRBuilder<>& builder = op.frame().builder();
  const AtomicOrdering order = ordering(op, AtomicOrdering::Monotonic);
  const Place place = writable_place(op, 1);
  place.require_aligned(ptx::bytes_of(op.type()));
  llvm::Value* outcome = builder.CreateAtomicCmpXchg(
      place.pointer(), op.in(2).ir(), op.in(3).ir(), llvm::Align(ptx::bytes_of(op.type())), order,
      llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order), scope(op));
  op.out({builder, builder.CreateExtractValue(outcome, 0)});
}

void fence(Op& op) {
  const AtomicOrdering by_default = op.name() == "membar" || op.has("proxy")
                                        ? AtomicOrdering::SequentiallyConsistent
                                        : AtomicOrdering::AcquireRelease;
  op.frame().builder().CreateFence(ordering(op, by_default), scope(op));
}

void cache_hint(Op& op) {
  [[maybe_unused]] const Place checked(op, op.operands()[0]);
  if (op.operands().size() > 1) op.in(1);
}

/// A policy is opaque, so any value will do.
void create_policy(Op& op) {
  if (op.has("range")) {
    [[maybe_unused]] const Place checked(op, op.operands()[1]);
  }
  for (std::size_t i = op.has("range") ? 2 : 1; i < op.operands().size(); ++i) op.in(i);
  op.out(op.constant(64, 0));
}

void add_atomic_forms(Family& family) {
  for (const bool has_result : {true, false}) {
    const std::string start =
        has_result ? "atom{.relaxed|.acquire|.release|.acq_rel}" : "red{.relaxed|.release}";
    const auto add = [&](const char* operation, const char* types) {
      family.effect(start + "{scope}{.global|shared}" + operation + "{.L2::cache_hint}" + types,
                    has_result ? "T, [a], T, b64?" : "[a], T, b64?", update);
    };
    add(has_result ? "(logic|.exch)" : "(logic)", "(.b32|.b64)");
    add(".add", "(.s32|.u32|.u64|.f32|.f64)");
    add(".add.noftz", "(.f16|.f16x2)");
    add("(.inc|.dec)", ".u32");
    add("(.min|.max)", "(int32or64)");
  }
  family.effect("atom{.relaxed|.acquire|.release|.acq_rel}{scope}{.global|shared}.cas(bits)",
                "T, [a], T, T", compare_and_swap);
}

void add_cache_forms(Family& family) {
  family.effect("prefetch{.global|.local}(.L1|.L2)", "[a]", cache_hint);
  family.effect("prefetch.global(.L2::evict_last|.L2::evict_normal)", "[a]", cache_hint);
  family.effect("prefetchu.L1", "[a]", cache_hint);
  family.effect("applypriority{.global}.L2::evict_normal", "[a], u32", cache_hint);
  family.effect("discard{.global}.L2", "[a], u32", cache_hint);
  const std::string priorities =
      "(.L2::evict_last|.L2::evict_normal|.L2::evict_first|.L2::evict_unchanged)"
      "{.L2::evict_first|.L2::evict_unchanged}.b64";
  family.effect("createpolicy.fractional" + priorities, "T, f32?", create_policy);
  family.effect("createpolicy.range{.global}" + priorities, "T, [a], u32, u32", create_policy);
  family.effect("createpolicy.cvt.L2.b64", "T, T", create_policy);
}

}  // namespace

void add_memory_forms(Family family) {
  const auto add_load = [&](const std::string& start) {
    family.effect(start + "{.L2::cache_hint}{prefetch}{vec}(data)", "{T}, [a], b64?", load);
  };
  add_load("ld{.weak}{.global|shared|.local|.const|param}{.ca|.cg|.cs|.lu|.cv|evict}");
  add_load("ld.global.nc{.ca|.cg|.cs|evict}");
  add_load("ld(.relaxed|.acquire)(scope){.global|shared}{evict}");
  family.effect("ld.volatile{.global|shared}{prefetch}{vec}(data)", "{T}, [a]", load);
  family.effect("ld.mmio.relaxed.sys{.global}(data)", "T, [a]", load);
  family.effect("ldu{.global}{vec}(data)", "{T}, [a]", load);

  const auto add_store = [&](const std::string& start) {
    family.effect(start + "{.L2::cache_hint}{vec}(data)", "[a], {T}, b64?", store);
  };
  add_store("st{.weak}{.global|shared|.local|.param|.param::func}{.wb|.cg|.cs|.wt|evict}");
  add_store("st(.relaxed|.release)(scope){.global|shared}{evict}");
  family.effect("st.volatile{.global|shared}{vec}(data)", "[a], {T}", store);
  family.effect("st.mmio.relaxed.sys{.global}(data)", "[a], T", store);

  add_atomic_forms(family);
  family.effect("membar(.cta|.gl|.sys)", "", fence);
  family.effect("membar.proxy.alias", "", fence);
  family.effect("fence{.sc|.acq_rel|.acquire|.release}(scope)", "", fence);
  family.effect("fence.proxy.alias", "", fence);
  add_cache_forms(family);
}

}  // namespace anywarp::lower
