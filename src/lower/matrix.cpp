// wmma, mma, ldmatrix and movmatrix, as the operations of abi/matrix.h. The manual gives the
// layouts of mma's fragments. Those of wmma, which it leaves open, are an H100's.
#include "abi/matrix.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <llvm/ADT/StringExtras.h>

#include <bit>

#include "lower/frame.h"
#include "lower/kernel_module.h"
#include "lower/op.h"
#include "lower/place.h"

namespace anywarp::lower {
namespace {

using abi::Axis;
using abi::bits_of;
using abi::Element;
using abi::MatrixKind;
using abi::MatrixOperand;
using abi::MatrixPlace;

enum class Role : std::uint8_t { kA, kB, kAccumulator };

/// One coordinate of a matrix.
struct Side {
  Axis axis;
  unsigned bits;

  [[nodiscard]] std::string from(unsigned first) const { return bits_of(axis, first, bits); }
};

struct Shape {
  Side m, n, k;
};

/// Reads the modifier such as .m16n8k8.
Shape shape_of(const Op& op) {
  llvm::StringRef text = *llvm::find_if(op.modifiers(), [](std::string_view modifier) {
    return modifier[0] == 'm' && llvm::isDigit(modifier[1]);
  });
  const auto next = [&](Axis axis) {
    unsigned size = 0;
    text = text.drop_front();
    text.consumeInteger(10, size);
    return Side{axis, static_cast<unsigned>(std::countr_zero(size))};
  };
  return {next(Axis::kM), next(Axis::kN), next(Axis::kK)};
}

/// The positions in `names` of the instruction's modifiers that are among them, in their order.
llvm::SmallVector<std::size_t> find_all(const Op& op, llvm::ArrayRef<std::string_view> names) {
  llvm::SmallVector<std::size_t> found;
  for (const std::string_view modifier : op.modifiers()) {
    const auto* name = llvm::find(names, modifier);
    if (name != names.end()) found.push_back(name - names.begin());
  }
  return found;
}

llvm::SmallVector<Element> elements_of(const Op& op) {
  llvm::SmallVector<Element> elements;
  for (const std::size_t index :
       find_all(op, {"b1", "s4", "u4", "s8", "u8", "f16", "bf16", "tf32", "f32", "s32", "f64"}))
    elements.push_back(static_cast<Element>(index));
  return elements;
}

MatrixOperand operand(MatrixPlace place, Element element, const std::string& order,
                      unsigned row_bits = 0) {
  MatrixOperand result{place, element, static_cast<std::uint8_t>(row_bits), {}};
  order.copy(result.order.data(), result.order.size() - 1);
  return result;
}

/// Four lanes share each of eight lines. Further registers repeat that, in the order given.
MatrixOperand fragment(const Shape& shape, Role role, Element element) {
  const unsigned packed = std::countr_zero(std::max(1U, 32 / abi::width_of(element)));
  // With 32 columns, the transposed product is computed.
  const bool is_transposed = shape.n.bits == 5;
  const Side& tall = is_transposed ? shape.n : shape.m;
  const Side& narrow = is_transposed ? shape.m : shape.n;
  std::string order;
  if (role == Role::kAccumulator) {
    const std::string lanes = bits_of(narrow.axis, 1, 3) + bits_of(tall.axis, 0, 3);
    const std::string pair = bits_of(narrow.axis, 0, 1);
    order = (packed == 0 ? lanes + pair : pair + lanes) + tall.from(3) + narrow.from(3);
  } else {
    const bool is_tall = (role == Role::kA) != is_transposed;
    const Side& lines = is_tall ? tall : narrow;
    const unsigned early = is_tall ? std::min(lines.bits, 4U) : 3;
    order = bits_of(Axis::kK, 0, packed + 2) + bits_of(lines.axis, 0, early) +
            shape.k.from(packed + 2) + lines.from(early);
  }
  return operand(MatrixPlace::kRegisters, element, order);
}

/// For mma.m8n8k4 on halves, where each eight lanes compute a product of their own.
MatrixOperand quad_pair_fragment(Role role, Element element, bool is_by_row) {
  const auto bit = [](Axis axis, unsigned index) { return bits_of(axis, index, index + 1); };
  const Axis lines = role == Role::kB ? Axis::kN : Axis::kM;
  const std::string high = bits_of(Axis::kProduct, 0, 2) + bit(lines, 2);
  std::string order;
  if (element == Element::kF32) {
    order = bit(Axis::kM, 0) + bit(Axis::kN, 1) + high + bit(Axis::kN, 0) + bit(Axis::kM, 1) +
            bit(Axis::kN, 2);
  } else if (role == Role::kAccumulator) {
    order = bit(Axis::kN, 0) + bits_of(Axis::kM, 0, 2) + high + bits_of(Axis::kN, 1, 3);
  } else {
    const bool holds_k = (role == Role::kA) == is_by_row;
    const Axis own = holds_k ? Axis::kK : lines;
    order = bit(own, 0) + bits_of(holds_k ? lines : Axis::kK, 0, 2) + high + bit(own, 1);
  }
  return operand(MatrixPlace::kRegisters, element, order);
}

/// Gathers an operation's arguments, and makes the call.
class MatrixCall {
 public:
  explicit MatrixCall(Op& op) : op_(op), builder_(op.frame().builder()) {}

  void add_registers(std::size_t index, const MatrixOperand& matrix, Role role) {
    const std::vector<ptx::Operand> sources = registers(index, matrix, role);
    for (unsigned i = 0; i < matrix.registers(); ++i)
      arguments_.push_back(op_.read(sources[i], type_of(matrix)).ir());
  }

  Value add_address(std::size_t index) {
    const Place place(op_, op_.operands()[index]);
    arguments_.push_back(builder_.CreatePtrToInt(place.pointer(), builder_.getInt64Ty()));
    return {builder_, arguments_.back()};
  }

  /// The lanes past the last row may hold any address.
  void add_rows(std::size_t index, const MatrixOperand& matrix) {
    constexpr unsigned kRowBytes = 16;
    const unsigned rows = matrix.bytes() / kRowBytes;
    Value address = add_address(index);
    if (rows < abi::kWarpSize) address = select(op_.kernel().lane() < rows, address, 0);
    op_.kernel().require_aligned(address, kRowBytes);
  }

  /// The stride, which counts elements, may be left out where rows are packed.
  void add_strided(std::size_t index, const MatrixOperand& matrix) {
    const Value address = add_address(index);
    const Value stride = op_.operands().size() > 2 ? op_.in(2).as_signed().resize(64)
                                                   : op_.constant(64, 1 << matrix.row_bits);
    const unsigned element_bits = abi::width_of(matrix.element);
    const Value stride_bytes =
        element_bits < 8 ? stride * element_bits >> 3 : stride * (element_bits / 8);
    arguments_.push_back(stride_bytes.ir());
    const unsigned piece = std::min(abi::kMostAlignment, (element_bits << matrix.row_bits) / 8);
    op_.kernel().require_aligned(address, piece);
    op_.kernel().require_aligned(stride_bytes, piece);
  }

  /// A result in registers goes to the first operand.
  void finish(const abi::MatrixOp& what, Role role = Role::kAccumulator) {
    KernelModule& kernel = op_.kernel();
    llvm::Type* word = builder_.getInt32Ty();
    llvm::Value* zero = builder_.getInt32(0);
    kernel.meet(abi::kWarp, word,
                {builder_.getInt32(static_cast<unsigned>(abi::WarpOp::kSync)),
                 builder_.getInt32(~0U), zero, zero});
    const std::string name = fmt::format("simt.{}.{}", op_.name(), fmt::join(op_.modifiers(), "."));
    auto* call = llvm::cast<llvm::CallInst>(kernel.meet(name.c_str(), word, arguments_));
    const auto bytes = std::bit_cast<std::array<char, sizeof what>>(what);
    call->getCalledFunction()->addFnAttr(abi::kMatrixAttribute, {bytes.data(), bytes.size()});
    if (what.result.place != MatrixPlace::kRegisters) return;

    const unsigned bits = what.result.register_bits();
    const std::string getter = abi::kMatrixResult + std::to_string(bits);
    unsigned index = 0;
    for (const ptx::Operand& target : registers(0, what.result, role)) {
      llvm::Value* position = builder_.getInt32(index++ % what.result.registers());
      op_.write(target, type_of(what.result), kernel.query(getter.c_str(), bits, {call, position}));
    }
  }

 private:
  static ptx::Type type_of(const MatrixOperand& matrix) {
    return matrix.register_bits() == 64 ? ptx::Type::kB64 : ptx::Type::kB32;
  }

  /// wmma's factors of halves always have eight, which repeat.
  std::vector<ptx::Operand> registers(std::size_t index, const MatrixOperand& matrix, Role role) {
    const bool repeats =
        op_.name() == "wmma" && matrix.element == Element::kF16 && role != Role::kAccumulator;
    const std::size_t count = repeats ? 8 : matrix.registers();
    std::vector<ptx::Operand> found = op_.elements(op_.operands()[index]);
    if (found.size() != count)
      op_.fail(fmt::format("expected {} registers, found {}", count, found.size()));
    return found;
  }

  Op& op_;
  llvm::IRBuilder<>& builder_;
  llvm::SmallVector<llvm::Value*> arguments_;
};

void load_or_store(Op& op) {
  const Shape shape = shape_of(op);
  const auto role = static_cast<Role>(op.which({"a", "b"}));
  const Element element = elements_of(op).front();
  Side along = role == Role::kA ? shape.k : shape.n;
  Side across = role == Role::kB ? shape.k : shape.m;
  if (op.has("col")) std::swap(along, across);
  const MatrixOperand in_memory =
      operand(MatrixPlace::kStrided, element, along.from(0) + across.from(0), along.bits);
  const MatrixOperand in_registers = fragment(shape, role, element);

  MatrixCall call(op);
  if (op.has("load")) {
    call.add_strided(1, in_memory);
    call.finish({.kind = MatrixKind::kMove, .result = in_registers, .a = in_memory}, role);
  } else {
    call.add_strided(0, in_memory);
    call.add_registers(1, in_registers, role);
    call.finish({.kind = MatrixKind::kMove, .result = in_memory, .a = in_registers});
  }
}

void multiply(Op& op) {
  const Shape shape = shape_of(op);
  llvm::SmallVector<Element> types = elements_of(op);
  if (types.size() == 2) types.insert(types.begin() + 1, 2, Element::kF16);
  const llvm::SmallVector<std::size_t> layouts = find_all(op, {"row", "col"});
  const auto matrix = [&](Role role, Element element) {
    if (!op.has("m8n8k4") || element == Element::kF64) return fragment(shape, role, element);
    return quad_pair_fragment(role, element, layouts[role == Role::kB ? 1 : 0] == 0);
  };
  constexpr std::array kKinds{MatrixKind::kMultiplySaturating, MatrixKind::kCountAnd,
                              MatrixKind::kCountXor, MatrixKind::kMultiply};
  const abi::MatrixOp what{kKinds[op.which({"satfinite", "and", "xor"})],
                           matrix(Role::kAccumulator, types[0]), matrix(Role::kA, types[1]),
                           matrix(Role::kB, types[2]), matrix(Role::kAccumulator, types[3])};
  MatrixCall call(op);
  call.add_registers(1, what.a, Role::kA);
  call.add_registers(2, what.b, Role::kB);
  call.add_registers(3, what.c, Role::kAccumulator);
  call.finish(what);
}

/// ldmatrix and movmatrix: a register holds a matrix of 8 by 8, row after row.
void move_squares(Op& op) {
  const std::string row = bits_of(Axis::kN, 0, 3);
  const std::string column = bits_of(Axis::kM, 0, 3);
  const std::string squares = bits_of(Axis::kProduct, 0, op.which({"x1", "x2", "x4"}) % 3);
  const bool loads = op.name() == "ldmatrix";
  const MatrixOperand source = operand(loads ? MatrixPlace::kRows : MatrixPlace::kRegisters,
                                       Element::kF16, row + column + squares, row.size());
  MatrixCall call(op);
  if (loads) {
    call.add_rows(1, source);
  } else {
    call.add_registers(1, source, Role::kA);
  }
  const std::string order = (op.has("trans") ? column + row : row + column) + squares;
  call.finish({.kind = MatrixKind::kMove,
               .result = operand(MatrixPlace::kRegisters, Element::kF16, order),
               .a = source});
}

void add_wmma_forms(Family& family) {
  const auto add_load = [&](const std::string& start, const char* types) {
    family.effect("wmma.load" + start + "{.global|shared}" + types, "{r}, [a], u32?",
                  load_or_store);
  };
  add_load("(.a|.b).sync.aligned(layout)(tile)", "(.f16|.bf16|.s8|.u8)");
  add_load("(.a|.b).sync.aligned(layout).m16n16k8", ".tf32");
  add_load("(.a|.b).sync.aligned(layout).m8n8k4", ".f64");
  for (const std::string factor : {".a.sync.aligned.row", ".b.sync.aligned.col"}) {
    add_load(factor + ".m8n8k32", "(.s4|.u4)");
    add_load(factor + ".m8n8k128", ".b1");
  }
  const auto add_accumulator = [&](const std::string& shapes, const char* types) {
    const std::string start = ".sync.aligned(layout)" + shapes;
    add_load(".c" + start, types);
    family.effect("wmma.store.d" + start + "{.global|shared}" + types, "[a], {r}, u32?",
                  load_or_store);
  };
  add_accumulator("(tile)", "(.f16|.f32|.s32)");
  add_accumulator(".m16n16k8", ".f32");
  add_accumulator(".m8n8k4", ".f64");
  add_accumulator("(.m8n8k32|.m8n8k128)", ".s32");

  for (const char* rest : {
           ".sync.aligned(layout)(layout)(tile)(.f16|.f32)(.f16|.f32)",
           ".sync.aligned(layout)(layout)(tile).f32.bf16.bf16.f32",
           ".sync.aligned(layout)(layout)(tile).s32.s8.s8.s32{.satfinite}",
           ".sync.aligned(layout)(layout)(tile).s32.u8.u8.s32{.satfinite}",
           ".sync.aligned(layout)(layout).m16n16k8.f32.tf32.tf32.f32",
           ".sync.aligned(layout)(layout).m8n8k4{.rn}.f64.f64.f64.f64",
           ".sync.aligned.row.col.m8n8k32.s32.s4.s4.s32{.satfinite}",
           ".sync.aligned.row.col.m8n8k32.s32.u4.u4.s32{.satfinite}",
           "(.and|.xor).popc.sync.aligned.row.col.m8n8k128.s32.b1.b1.s32",
       })
    family.effect(std::string("wmma.mma") + rest, "{r}, {r}, {r}, {r}", multiply);
}

}  // namespace

void add_matrix_forms(Family family) {
  add_wmma_forms(family);
  for (const char* rest : {
           ".m8n8k4(layout)(layout).f16.f16.f16.f16",
           ".m8n8k4(layout)(layout).f32.f16.f16(.f16|.f32)",
           "(.m16n8k8|.m16n8k16).row.col.f16.f16.f16.f16",
           "(.m16n8k8|.m16n8k16).row.col.f32.f16.f16.f32",
           "(.m16n8k8|.m16n8k16).row.col.f32.bf16.bf16.f32",
           "(.m16n8k4|.m16n8k8).row.col.f32.tf32.tf32.f32",
           ".m8n8k4.row.col{.rn}.f64.f64.f64.f64",
           "(.m8n8k16|.m16n8k16|.m16n8k32).row.col{.satfinite}.s32(.s8|.u8)(.s8|.u8).s32",
           "(.m8n8k32|.m16n8k32|.m16n8k64).row.col{.satfinite}.s32(.s4|.u4)(.s4|.u4).s32",
           "(.m8n8k128|.m16n8k128|.m16n8k256).row.col.s32.b1.b1.s32(.and|.xor).popc",
       })
    family.effect(std::string("mma.sync.aligned") + rest, "{r}, {r}, {r}, {r}", multiply);
  family.effect("ldmatrix.sync.aligned.m8n8(.x1|.x2|.x4){.trans}{shared}.b16", "{r}, [a]",
                move_squares);
  family.effect("movmatrix.sync.aligned.m8n8.trans.b16", "b32, b32", move_squares);
}

}  // namespace anywarp::lower
