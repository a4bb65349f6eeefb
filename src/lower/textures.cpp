// The instructions of textures and surfaces.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"
#include "lower/sampler.h"
#include "lower/texture_uses.h"

namespace anywarp::lower {
namespace {

using abi::Channel;
using abi::ObjectFault;
using abi::TextureKind;
using abi::TextureObject;
using abi::TextureShape;
using ptx::Operand;
using ptx::Type;
using Kind = Operand::Kind;

void trap_unless(Op& op, Value condition, ObjectFault reason) {
  when(~condition, [&] {
    llvm::IRBuilder<>& builder = op.frame().builder();
    llvm::Value* code = builder.getInt32(static_cast<std::uint32_t>(reason));
    op.kernel()
        .service(op, "object_fault", builder.getVoidTy(), {code})
        ->getCalledFunction()
        ->setDoesNotReturn();
    builder.CreateUnreachable();
    return Values{};
  });
}

/// The parts of `[object]` or `[object, coordinates]`.
std::span<const Operand> address_parts(Op& op, std::size_t index, std::size_t count) {
  const Operand& address = op.operands()[index];
  if (address.kind != Kind::kAddress || address.count != count || address.value != 0) {
    op.fail(count == 1 ? "expected [object]" : "expected [object, coordinates]");
  }
  const auto parts = op.frame().source().parts_of(address);
  if (parts[0].kind != Kind::kRegister)
    op.fail("a texture or surface object must be in a register");
  return parts;
}

ObjectFields object_of(KernelModule& kernel, Value handle) {
  const Value table =
      load(kernel.query(abi::kParameters, 64) + abi::table_offset(kernel.layout().parameter_bytes),
           64, abi::kReadOnlySpace);
  return {table + ((handle & (abi::kObjectSlots - 1)) * sizeof(TextureObject))};
}

/// `field` is where the object keeps its handle.
ObjectFields live_object(Op& op, Value handle, std::size_t field) {
  const ObjectFields object = object_of(op.kernel(), handle);
  const bool is_texture = field == offsetof(TextureObject, texture);
  trap_unless(op, equal(object.wide(field), handle) & differ(handle, 0),
              is_texture ? ObjectFault::kBadTexture : ObjectFault::kBadSurface);
  return object;
}

unsigned dimensions_of(const Op& op) {
  if (op.has("1d") || op.has("a1d")) return 1;
  return op.has("2d") || op.has("a2d") ? 2 : 3;
}

/// The vector may have more elements, which are ignored.
Values read_vector(Op& op, const Operand& operand, Type type, unsigned count, unsigned first = 0) {
  const std::vector<Operand> elements = op.elements(operand);
  if (elements.size() < first + count || elements.size() > 4) {
    op.fail(fmt::format("expected {} coordinates, found {}", first + count, elements.size()));
  }
  Values values;
  for (unsigned i = 0; i < count; ++i) values.push_back(op.read(elements[first + i], type));
  return values;
}

/// A layer comes before the coordinates.
Fetch read_place(Op& op, const Operand& operand, Type type) {
  const unsigned layers = op.has("a1d") || op.has("a2d") || op.has("acube") ? 1 : 0;
  return {.coordinates = read_vector(op, operand, type, dimensions_of(op), layers),
          .layer = read_vector(op, operand, Type::kU32, layers)};
}

// Textures

Fetch read_fetch(Op& op, const Operand& place) {
  Fetch fetch = read_place(op, place, op.type(1));
  const unsigned dimensions = dimensions_of(op);
  const bool is_cube = op.has("cube") || op.has("acube");
  if (op.type(1) != Type::kF32 && (is_cube || op.has("grad")))
    op.fail("this needs .f32 coordinates");
  if (op.name() == "tld4") fetch.gathered_channel = op.which({"r", "g", "b", "a"});

  std::span<const Operand> rest = op.operands().subspan(2);
  const auto next = [&](Type type, unsigned count) {
    if (rest.empty()) op.fail("an operand is missing");
    return read_vector(op, std::exchange(rest, rest.subspan(1))[0], type, count);
  };
  if (op.has("level")) fetch.level = next(op.type(1), 1);
  if (op.has("grad")) {
    fetch.dx = next(Type::kF32, dimensions);
    fetch.dy = next(Type::kF32, dimensions);
  }
  if (!is_cube && !rest.empty() && rest[0].kind == Kind::kVector) {
    fetch.offsets = next(Type::kS32, dimensions);
  }
  if (!rest.empty()) op.fail("depth comparison is not supported");
  return fetch;
}

/// A function for one result of such fetches, which all of them share.
llvm::Function* shared_sampler(Op& op, TextureKind kind, std::optional<std::uint32_t> parameter,
                               Fetch fetch, unsigned result, llvm::FunctionType* type) {
  llvm::IRBuilder<>& builder = op.frame().builder();
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  const std::string name =
      fmt::format("{} {:x} {} {} {}", op.instruction().opcode, kind.id(),
                  parameter.value_or(UINT32_MAX), fetch.offsets.size(), result);
  if (llvm::Function* known = module.getFunction(name)) return known;

  auto* function = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, module);
  function->setDoesNotThrow();
  function->setOnlyReadsMemory();
  function->setWillReturn();
  const llvm::IRBuilderBase::InsertPointGuard guard(builder);
  builder.SetInsertPoint(llvm::BasicBlock::Create(module.getContext(), "", function));
  builder.SetCurrentDebugLocation({});
  llvm::Argument* argument = function->arg_begin();
  fetch.for_each_input([&](Value& input) { input = Value(builder, argument++); });
  // Loaded here, the handle is known to be the same for all threads.
  const Value handle = parameter ? load(op.kernel().query(abi::kParameters, 64) + *parameter, 64,
                                        abi::kReadOnlySpace)
                                 : Value(builder, argument);
  builder.CreateRet(sample(kind, object_of(op.kernel(), handle), fetch)[result].ir());
  return function;
}

/// A kernel's first fetches are written out in place. Later ones are calls, to bound compile time.
Values sample_somewhere(Op& op, TextureKind kind, Value handle,
                        std::optional<std::uint32_t> parameter, Fetch fetch) {
  constexpr unsigned kTexelsInPlace = 40;
  unsigned texels = kind.filters_levels != 0 ? 2 : 1;
  if (kind.filters != 0 || fetch.gathered_channel) texels <<= fetch.coordinates.size();
  op.kernel().textures().texels += texels;
  if (op.kernel().textures().texels <= kTexelsInPlace) {
    return sample(kind, object_of(op.kernel(), handle), fetch);
  }

  llvm::IRBuilder<>& builder = op.frame().builder();
  std::vector<llvm::Value*> arguments;
  fetch.for_each_input([&](const Value& input) { arguments.push_back(input.ir()); });
  if (!parameter) arguments.push_back(handle.ir());
  std::vector<llvm::Type*> types(arguments.size());
  std::ranges::transform(arguments, types.begin(), &llvm::Value::getType);
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), types, false);
  Values results(4, op.constant(32, 0));
  for (unsigned i = 0; i < (fetch.gathered_channel ? 4 : kind.channels); ++i) {
    llvm::Function* function = shared_sampler(op, kind, parameter, fetch, i, type);
    results[i] = Value(builder, builder.CreateCall(function, arguments));
  }
  return results;
}

Value shape_in(Value kind) { return kind & TextureKind{.shape = TextureShape{7}}.id(); }

Values fetched(Op& op, Value handle, const Fetch& fetch) {
  const TextureShape shape = shape_of_fetch(op.instruction());
  const abi::TextureKinds& kinds = op.kernel().textures().kinds;
  const auto& parameters = op.kernel().textures().uses.parameters;
  Values results(4, op.constant(32, 0));

  if (const auto traced = parameters.find(&op.instruction()); traced != parameters.end()) {
    const std::uint32_t parameter = traced->second;
    if (const auto known = kinds.in_parameters.find(parameter);
        known != kinds.in_parameters.end()) {
      const TextureKind kind = known->second;
      if (kind.shape == TextureShape::kNone)
        trap_unless(op, op.constant(1, 0), ObjectFault::kBadTexture);
      return kind.shape == shape ? sample_somewhere(op, kind, handle, parameter, fetch) : results;
    }
  }

  const Value id =
      live_object(op, handle, offsetof(TextureObject, texture)).word(offsetof(TextureObject, kind));
  Value is_expected = differ(shape_in(id), static_cast<int>(shape));
  for (const TextureKind kind : kinds.elsewhere) {
    if (kind.shape != shape) continue;
    const Value is_this = equal(id, kind.id());
    is_expected = is_expected | is_this;
    results = when(is_this, [&] { return sample_somewhere(op, kind, handle, {}, fetch); }, results);
  }
  trap_unless(op, is_expected, ObjectFault::kLateTexture);
  return results;
}

void fetch_texels(Op& op) {
  const auto parts = address_parts(op, 1, 2);
  const Value handle = op.read(parts[0], Type::kU64);
  Values results = fetched(op, handle, read_fetch(op, parts[1]));

  Operand target = op.operands()[0];
  if (target.kind == Kind::kPair) {
    // No array is sparse, so every texel is resident.
    const auto pair = op.frame().source().parts_of(target);
    op.write(pair[1], Type::kPred, op.constant(1, 1));
    target = pair[0];
  }
  if (op.type() == Type::kF16 || op.type() == Type::kF16x2) {
    for (Value& result : results) result = result.as_float().resize(16).as_unsigned();
    if (op.has("v2")) results = {join(results[1], results[0]), join(results[3], results[2])};
  }
  const std::vector<Operand> elements = op.elements(target);
  if (elements.size() != results.size())
    op.fail(fmt::format("expected {} results", results.size()));
  for (std::size_t i = 0; i < results.size(); ++i) op.write(elements[i], op.type(), results[i]);
}

void query_size(Op& op) {
  const Value handle = op.read(address_parts(op, 1, 1)[0], Type::kU64);
  const ObjectFields object = live_object(
      op, handle,
      op.name() == "txq" ? offsetof(TextureObject, texture) : offsetof(TextureObject, surface));
  const auto axis = static_cast<unsigned>(op.which({"width", "height", "depth"}));
  Value size = object.word(offsetof(TextureObject, reported_size), axis);
  op.expect_operands(op.has("level") ? 3 : 2);
  if (op.has("level")) {
    const Value level = op.in(2).as_unsigned();
    const Value shape = shape_in(object.word(offsetof(TextureObject, kind)));
    const std::array shrinks{op.constant(1, 1),
                             differ(shape, static_cast<int>(TextureShape::kLine)),
                             equal(shape, static_cast<int>(TextureShape::kVolume))};
    size = select(shrinks.at(axis), max(size >> (level & 31), 1), size);
    size = select(level < max(object.word(offsetof(TextureObject, levels)), 1), size, 0);
  }
  op.out(size);
}

// Surfaces

/// The place in a surface that an instruction names.
class SurfacePlace {
 public:
  SurfacePlace(Op& op, std::size_t operand)
      : op_(op),
        place_(read_place(op, address_parts(op, operand, 2)[1], Type::kS32)),
        object_(live_object(op, op.read(address_parts(op, operand, 2)[0], Type::kU64),
                            offsetof(TextureObject, surface))),
        kind_(object_.word(offsetof(TextureObject, kind))) {}

  [[nodiscard]] Value channel() const { return (kind_ >> kChannelShift) & 7; }
  [[nodiscard]] Value channels() const { return (kind_ >> kCountShift) & 7; }
  [[nodiscard]] Value channel_bytes() const {
    const Value is_half = equal(channel(), static_cast<int>(Channel::kHalf));
    return select(is_half, 2, min(kind_.like(1) << (channel() >> 1), 4));
  }

  /// Calls `access` with the address of that many bytes, unless the boundary mode skips them.
  /// Without a count, x counts whole texels.
  Values reach(std::optional<unsigned> count, llvm::function_ref<Values(Value)> access,
               const Values& otherwise = {}) {
    const Value texel_bytes = channel_bytes() * channels();
    const Value bytes = count ? kind_.like(*count) : texel_bytes;
    const Value row_bytes = size(0) * texel_bytes;
    Values at = place_.coordinates;
    Values last{count ? (row_bytes & -bytes) - bytes : size(0) - 1, size(1) - 1, size(2) - 1};
    if (count > 1U)
      trap_unless(op_, equal(at[0] & (bytes - 1), 0), ObjectFault::kMisalignedSurface);
    at.resize(3, kind_.like(0));
    if (!place_.layer.empty()) at[2] = place_.layer[0].as_signed() & 0xffff;

    const Value is_usable = has_right_shape() & (last[0] >= 0);
    Value is_inside = last[0] >= 0;
    for (unsigned i = 0; i < 3; ++i) {
      if (at[i].known() == 0) continue;
      if (op_.has("clamp")) at[i] = max(min(at[i], last[i]), 0);
      if (!op_.has("clamp")) is_inside = is_inside & (at[i].as_unsigned() <= last[i]);
    }
    if (op_.has("trap"))
      trap_unless(op_, is_inside | ~has_right_shape(), ObjectFault::kOutsideSurface);
    const auto inside = [&] {
      const Value row = ((at[2] * size(1)) + at[1]).resize(64) * row_bytes.resize(64);
      const Value x = (count ? at[0] : at[0] * bytes).resize(64);
      return access(object_.wide(offsetof(TextureObject, texels)) + row + x);
    };
    return when(op_.has("zero") ? is_usable & is_inside : is_usable, inside, otherwise);
  }

 private:
  static constexpr int kChannelShift = 3;
  static constexpr int kCountShift = 6;

  [[nodiscard]] Value size(unsigned axis) const {
    return object_.word(offsetof(TextureObject, size), axis);
  }

  [[nodiscard]] Value has_right_shape() const {
    const auto is = [&](TextureShape shape) {
      return equal(shape_in(kind_), static_cast<int>(shape));
    };
    if (op_.has("3d")) return is(TextureShape::kVolume);
    return dimensions_of(op_) == 1 ? is(TextureShape::kLine) : ~is(TextureShape::kLine);
  }

  Op& op_;
  Fetch place_;
  ObjectFields object_;
  Value kind_;
};

void store(Value address, Value value) {
  address.builder().CreateAlignedStore(value.ir(), pointer_to(address, abi::kGlobalSpace),
                                       llvm::Align(value.bits() / 8));
}

unsigned checked_bytes(const Op& op) {
  const unsigned bytes = op.vector_size() * ptx::bits_of(op.type()) / 8;
  if (bytes > 16) op.fail("a surface's element has at most 16 bytes");
  return bytes;
}

void load_surface(Op& op) {
  const unsigned bits = ptx::bits_of(op.type());
  const std::vector<Operand> targets = op.vector(0);
  const auto access = [&](Value address) {
    Values values;
    for (unsigned i = 0; i < targets.size(); ++i) {
      values.push_back(load(address + (i * bits / 8), bits, abi::kGlobalSpace));
    }
    return values;
  };
  const Values values = SurfacePlace(op, 1).reach(checked_bytes(op), access,
                                                  Values(targets.size(), op.constant(bits, 0)));
  for (std::size_t i = 0; i < targets.size(); ++i)
    op.write(targets[i], op.type(), values[i], Fit::kWider);
}

Values data_of(Op& op) {
  Values values;
  for (const Operand& source : op.vector(1))
    values.push_back(op.read(source, op.type(), Fit::kWider));
  return values;
}

void store_surface(Op& op) {
  const Values values = data_of(op);
  SurfacePlace(op, 0).reach(checked_bytes(op), [&](Value address) {
    for (unsigned i = 0; i < values.size(); ++i)
      store(address + (i * values[i].bits() / 8), values[i]);
    return Values{};
  });
}

/// Integers saturate, and halves are rounded toward zero.
Value narrowed(Value value, Value channel, unsigned bits) {
  const Value zero = value.resize(bits).like(0);
  const Value as_signed = max(min(value.as_signed(), zero.as_signed().highest().resize(32)),
                              zero.as_signed().lowest().resize(32));
  const Value integer =
      select(equal(channel & 1, 0), min(value, zero.highest().resize(32)), as_signed).resize(bits);
  if (bits == 8) return integer;
  const Value nearest = value.as_float().resize(16);
  const Value went_up = abs(nearest.resize(32)) > abs(value.as_float());
  return select(equal(channel, static_cast<int>(Channel::kHalf)),
                nearest.as_unsigned() - went_up.resize(16), integer);
}

void store_formatted(Op& op) {
  Values values = data_of(op);
  values.resize(4, op.constant(32, 0));
  SurfacePlace place(op, 0);
  place.reach(std::nullopt, [&](Value address) {
    for (unsigned i = 0; i < 4; ++i) {
      for (const unsigned bytes : {1, 2, 4}) {
        when((place.channels() > i) & equal(place.channel_bytes(), bytes), [&] {
          store(address + (i * bytes),
                bytes == 4 ? values[i] : narrowed(values[i], place.channel(), 8 * bytes));
          return Values{};
        });
      }
    }
    return Values{};
  });
}

void reduce_surface(Op& op) {
  using Rmw = llvm::AtomicRMWInst;
  const Value value = data_of(op)[0];
  const bool is_signed = ptx::is_signed(op.type());
  const std::array operations{Rmw::Add, is_signed ? Rmw::Min : Rmw::UMin,
                              is_signed ? Rmw::Max : Rmw::UMax, Rmw::And, Rmw::Or};
  SurfacePlace(op, 0).reach(value.bits() / 8, [&](Value address) {
    value.builder().CreateAtomicRMW(operations.at(op.which({"add", "min", "max", "and", "or"})),
                                    pointer_to(address, abi::kGlobalSpace), value.ir(),
                                    llvm::Align(value.bits() / 8), llvm::AtomicOrdering::Monotonic);
    return Values{};
  });
}

}  // namespace

void add_texture_forms(Family family) {
  const std::string fetch = "tex{.base|.level|.grad}(.1d|.2d|.3d|.a1d|.a2d|.cube|.acube)";
  const char* operands = "{T}, [object], U?, {f32}?, {s32}?";
  family.effect(fetch + ".v4(int32|.f16|.f32)(.s32|.f32)", operands, fetch_texels);
  family.effect(fetch + ".v2.f16x2(.s32|.f32)", operands, fetch_texels);
  family.effect("tld4(.r|.g|.b|.a)(.2d|.a2d|.cube|.acube).v4(int32|.f32).f32",
                "{T}, [object], {s32}?", fetch_texels);
  family.effect("txq{.level}(.width|.height|.depth).b32", "T, [object], s32?", query_size);
  family.effect("suq(.width|.height|.depth).b32", "T, [object]", query_size);
  // As on a GPU, an object is none of these.
  family.pure("istypep(.texref|.samplerref|.surfref)", "pred, u64", [](Op& op) {
    op.in(1);
    op.out(op.constant(1, 0));
  });

  const std::string place = "(.1d|.2d|.3d|.a1d|.a2d)";
  const std::string mode = "(.trap|.clamp|.zero)";
  family.effect("suld.b" + place + "{.ca|.cg|.cs|.cv}{vec}(.b8|bits)" + mode, "{T}, [object]",
                load_surface);
  family.effect("sust.b" + place + "{.wb|.cg|.cs|.wt}{vec}(.b8|bits)" + mode, "[object], {T}",
                store_surface);
  family.effect("sust.p(.1d|.2d|.3d){vec}.b32" + mode, "[object], {T}", store_formatted);
  family.effect("sured.b(.add|.min|.max)(.1d|.2d|.3d)(int32or64)" + mode, "[object], T",
                reduce_surface);
  family.effect("sured.b(.and|.or)(.1d|.2d|.3d).b32" + mode, "[object], T", reduce_surface);
}

}  // namespace anywarp::lower
