// The routines of matrix operations. A matrix is a list of vectors, with an order (abi/matrix.h)
// whose first bits choose a vector's element and whose others choose the vector. Changing the
// latter only renames vectors, and trading one of each kind is a shuffle of two vectors.
#include <llvm/IR/IRBuilder.h>

#include "simt/ir/operations.h"
#include "simt/widen/matrices.h"

namespace anywarp::simt {

using namespace llvm;
using abi::Axis;
using abi::Element;
using abi::MatrixKind;
using abi::MatrixOperand;
using abi::MatrixPlace;

namespace {

constexpr unsigned kVectorBits = 256;
/// A product is computed in vectors of 8 numbers, with 8 of them as sums at a time.
constexpr unsigned kLaneBits = 3;
constexpr unsigned kLanes = 1U << kLaneBits;
constexpr unsigned kSums = 8;

struct Matrix {
  std::vector<Value*> vectors;
  std::string order;

  [[nodiscard]] unsigned inner_bits() const { return order.size() - Log2_32(vectors.size()); }
};

/// The position in the order `from` of what is at `position` in the order `to`.
unsigned source_of(unsigned position, StringRef from, StringRef to) {
  unsigned source = 0;
  for (const auto [bit, name] : enumerate(to)) source |= (position >> bit & 1) << from.find(name);
  return source;
}

/// Those bits of `order` that belong to `axis`.
std::string bits_in(StringRef order, Axis axis) {
  constexpr unsigned kBitsOfM = static_cast<unsigned>(Axis::kN) - static_cast<unsigned>(Axis::kM);
  const std::string all = abi::bits_of(axis, 0, axis == Axis::kK ? kBitsOfM + 1 : kBitsOfM);
  std::string found;
  copy_if(order, std::back_inserter(found), [&](char name) { return is_contained(all, name); });
  return found;
}

class Routine {
 public:
  Routine(Function& function, const abi::MatrixOp& op)
      : function_(function),
        op_(op),
        builder_(BasicBlock::Create(function.getContext(), "", &function)) {}

  void write() {
    if (op_.kind == MatrixKind::kMove) {
      move();
    } else {
      multiply();
    }
    builder_.CreateRetVoid();
  }

 private:
  void trade(Matrix& matrix, unsigned inner, unsigned outer) {
    const unsigned lanes = 1U << matrix.inner_bits();
    const unsigned distance = (1U << outer) / lanes;
    std::array<SmallVector<int>, 2> masks;
    for (unsigned lane = 0; lane < lanes; ++lane) {
      const unsigned low = (lane & ~(1U << inner)) + ((lane >> inner & 1) * lanes);
      masks[0].push_back(static_cast<int>(low));
      masks[1].push_back(static_cast<int>(low | 1U << inner));
    }
    for (unsigned index = 0; index < matrix.vectors.size(); ++index) {
      if ((index & distance) != 0) continue;
      Value* first = matrix.vectors[index];
      Value* second = matrix.vectors[index + distance];
      matrix.vectors[index] = builder_.CreateShuffleVector(first, second, masks[0]);
      matrix.vectors[index + distance] = builder_.CreateShuffleVector(first, second, masks[1]);
    }
    std::swap(matrix.order[inner], matrix.order[outer]);
  }

  Matrix reorder(Matrix matrix, const std::string& order) {
    const unsigned inner = matrix.inner_bits();
    const StringRef wanted = StringRef(order).take_front(inner);
    for (unsigned bit = inner; bit-- > 0;) {
      if (wanted.contains(matrix.order[bit])) continue;
      std::size_t outer = matrix.order.find(wanted[bit]);
      if (outer < inner) outer = matrix.order.find_first_of(wanted.str(), inner);
      trade(matrix, bit, outer);
    }
    SmallVector<int> mask;
    for (unsigned lane = 0; lane < 1U << inner; ++lane)
      mask.push_back(static_cast<int>(source_of(lane, matrix.order, order)));
    Matrix result{.order = order};
    for (unsigned index = 0; index < matrix.vectors.size(); ++index) {
      Value* vector = matrix.vectors[source_of(index << inner, matrix.order, order) >> inner];
      result.vectors.push_back(is_sorted(mask) ? vector
                                               : builder_.CreateShuffleVector(vector, mask));
    }
    return result;
  }

  /// Of the byte at `offset` in the operand whose address is that argument.
  Value* pointer(const MatrixOperand& operand, unsigned argument, unsigned offset) {
    Type* pointer_type = builder_.getPtrTy();
    Value* start = builder_.CreateIntToPtr(function_.getArg(argument), pointer_type);
    if (operand.place == MatrixPlace::kRegisters)
      return builder_.CreatePtrAdd(start, builder_.getInt64(offset));
    const unsigned row = offset / (row_bits(operand) / 8);
    if (operand.place == MatrixPlace::kRows) {
      start =
          builder_.CreateLoad(pointer_type, builder_.CreateConstGEP1_32(pointer_type, start, row));
    } else {
      start = builder_.CreatePtrAdd(
          start, builder_.CreateMul(function_.getArg(2), builder_.getInt64(row)));
    }
    return builder_.CreatePtrAdd(start, builder_.getInt64(offset % (row_bits(operand) / 8)));
  }

  static unsigned row_bits(const MatrixOperand& operand) {
    return operand.place == MatrixPlace::kRegisters
               ? operand.bytes() * 8
               : abi::width_of(operand.element) << operand.row_bits;
  }

  std::vector<Value*> load(const MatrixOperand& operand, unsigned argument, Type* type) {
    std::vector<Value*> vectors;
    for (unsigned offset = 0; offset < operand.bytes();
         offset += type->getPrimitiveSizeInBits() / 8)
      vectors.push_back(
          builder_.CreateAlignedLoad(type, pointer(operand, argument, offset), Align(1)));
    return vectors;
  }

  void store_result(ArrayRef<Value*> vectors) {
    for (const auto [index, vector] : enumerate(vectors)) {
      builder_.CreateAlignedStore(
          vector, pointer(op_.result, 0, index * op_.result.bytes() / vectors.size()), Align(1));
    }
  }

  void move() {
    std::string from = op_.a.order.data();
    std::string to = op_.result.order.data();
    unsigned bits = abi::width_of(op_.a.element);
    // Elements that stay side by side move as one.
    for (; bits < 32 && from[0] == to[0]; bits *= 2) {
      from.erase(0, 1);
      to.erase(0, 1);
    }
    const unsigned lanes = std::min({kVectorBits, row_bits(op_.a), row_bits(op_.result)}) / bits;
    Type* type = FixedVectorType::get(builder_.getIntNTy(bits), lanes);
    store_result(reorder({load(op_.a, 1, type), from}, to).vectors);
  }

  static Type* vector_of(Type* type) { return FixedVectorType::get(type, kLanes); }

  /// Floats hold the sums of products of small integers exactly. Single bits stay in words.
  Value* to_numbers(Value* bits, Element element) {
    Type* floats = vector_of(builder_.getFloatTy());
    Type* words = vector_of(builder_.getInt32Ty());
    switch (element) {
      case Element::kS4:
      case Element::kU4: {
        const std::array<std::uint32_t, kLanes> distances{28, 24, 20, 16, 12, 8, 4, 0};
        Value* tops = builder_.CreateShl(builder_.CreateVectorSplat(kLanes, bits),
                                         ConstantDataVector::get(builder_.getContext(), distances));
        return builder_.CreateSIToFP(
            element == Element::kS4 ? builder_.CreateAShr(tops, 28) : builder_.CreateLShr(tops, 28),
            floats);
      }
      case Element::kS8:
      case Element::kU8:
        return builder_.CreateSIToFP(builder_.CreateIntCast(bits, words, element == Element::kS8),
                                     floats);
      case Element::kF16:
        return builder_.CreateFPExt(builder_.CreateBitCast(bits, vector_of(builder_.getHalfTy())),
                                    floats);
      case Element::kBf16:
        return builder_.CreateBitCast(builder_.CreateShl(builder_.CreateZExt(bits, words), 16),
                                      floats);
      case Element::kTf32:
        return builder_.CreateBitCast(builder_.CreateAnd(bits, 0xFFFFE000), floats);
      case Element::kF32:
        return builder_.CreateBitCast(bits, floats);
      case Element::kF64:
        return builder_.CreateBitCast(bits, vector_of(builder_.getDoubleTy()));
      default:
        return bits;
    }
  }

  Matrix load_numbers(const MatrixOperand& operand, unsigned argument) {
    const unsigned bits = abi::width_of(operand.element);
    Type* type =
        bits == 4 ? builder_.getInt32Ty() : vector_of(builder_.getIntNTy(bits == 1 ? 32 : bits));
    Matrix matrix{load(operand, argument, type), operand.order.data()};
    if (bits == 1) matrix.order.erase(0, Log2_32(32));
    for (Value*& vector : matrix.vectors) vector = to_numbers(vector, operand.element);
    return matrix;
  }

  AllocaInst* new_array(Type* type, std::size_t count) {
    BasicBlock& entry = function_.getEntryBlock();
    return IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(type, count));
  }

  Value* to_array(const Matrix& matrix) {
    Type* type = matrix.vectors.front()->getType();
    Value* array = new_array(type, matrix.vectors.size());
    for (const auto [index, vector] : enumerate(matrix.vectors))
      builder_.CreateStore(vector, builder_.CreateConstGEP1_32(type, array, index));
    return array;
  }

  Value* accumulate(Value* a, Value* b, Value* sum) {
    if (sum->getType()->isFPOrFPVectorTy()) return builder_.CreateFMA(a, b, sum);
    Value* both =
        op_.kind == MatrixKind::kCountAnd ? builder_.CreateAnd(a, b) : builder_.CreateXor(a, b);
    return builder_.CreateAdd(sum, builder_.CreateUnaryIntrinsic(Intrinsic::ctpop, both));
  }

  Value* add_to(Value* c, Value* sum) {
    if (c->getType()->isFPOrFPVectorTy()) return builder_.CreateFAdd(c, sum);
    if (sum->getType() != c->getType()) sum = builder_.CreateFPToSI(sum, c->getType());
    return op_.kind == MatrixKind::kMultiplySaturating
               ? builder_.CreateBinaryIntrinsic(Intrinsic::sadd_sat, c, sum)
               : builder_.CreateAdd(c, sum);
  }

  /// Three arrays in row-major order, of which `c` gets the result.
  struct Product {
    Value *a, *b, *c;
    Type *factor, *accumulator;  ///< vectors
    unsigned row_vectors, depth;
    bool has_b_for_each_step;
  };

  /// The rows that kSums vectors cover.
  void multiply_rows(const Product& product, Value* step) {
    const unsigned rows = kSums / product.row_vectors;
    Type* scalar = product.factor->getScalarType();
    const auto advance = [&](Type* type, Value* array, unsigned count) {
      return builder_.CreateGEP(type, array, builder_.CreateMul(step, builder_.getInt64(count)));
    };
    const auto read = [&](Type* type, Value* array, unsigned index) {
      return builder_.CreateLoad(type, builder_.CreateConstGEP1_32(type, array, index));
    };
    Value* a = advance(scalar, product.a, rows * product.depth);
    Value* b = advance(product.factor, product.b, product.has_b_for_each_step ? product.depth : 0);
    Value* c = advance(product.accumulator, product.c, kSums);

    // A GPU adds each product of doubles to c in turn, and narrower ones to each other first.
    const bool starts_with_c = scalar->isDoubleTy();
    std::vector<Value*> sums(kSums, Constant::getNullValue(product.factor));
    for (unsigned i = 0; starts_with_c && i < kSums; ++i) sums[i] = read(product.accumulator, c, i);
    for (unsigned k = 0; k < product.depth; ++k) {
      SmallVector<Value*> line;
      for (unsigned i = 0; i < product.row_vectors; ++i)
        line.push_back(read(product.factor, b, (k * product.row_vectors) + i));
      for (unsigned row = 0; row < rows; ++row) {
        Value* factor =
            builder_.CreateVectorSplat(kLanes, read(scalar, a, (row * product.depth) + k));
        for (const auto [i, part] : enumerate(line)) {
          Value*& sum = sums[(std::size_t{row} * product.row_vectors) + i];
          sum = accumulate(factor, part, sum);
        }
      }
    }
    for (const auto [i, sum] : enumerate(sums)) {
      builder_.CreateStore(starts_with_c ? sum : add_to(read(product.accumulator, c, i), sum),
                           builder_.CreateConstGEP1_32(product.accumulator, c, i));
    }
  }

  void repeat(unsigned count, function_ref<void(Value* index)> body) {
    BasicBlock* before = builder_.GetInsertBlock();
    BasicBlock* loop = BasicBlock::Create(builder_.getContext(), "", &function_);
    BasicBlock* after = BasicBlock::Create(builder_.getContext(), "", &function_);
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    body(index);
    Value* next = builder_.CreateAdd(index, builder_.getInt64(1));
    index->addIncoming(builder_.getInt64(0), before);
    index->addIncoming(next, loop);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt64(count)), loop, after);
    builder_.SetInsertPoint(after);
  }

  void multiply() {
    // Each coordinate's bits may come in any order, so they keep the one that is at hand.
    const StringRef layout = op_.result.order.data();
    const std::string m = bits_in(layout, Axis::kM);
    const std::string n = bits_in(layout, Axis::kN);
    const std::string products = bits_in(layout, Axis::kProduct);
    const Matrix a = load_numbers(op_.a, 1);
    const std::string k = bits_in(a.order, Axis::kK);
    Product product{.a = to_array(reorder(a, k + m + products)),
                    .b = to_array(reorder(load_numbers(op_.b, 2), n + k + products)),
                    .factor = a.vectors.front()->getType(),
                    .row_vectors = (1U << n.size()) / kLanes,
                    .depth = 1U << k.size(),
                    .has_b_for_each_step = !products.empty()};
    Matrix sums = reorder(load_numbers(op_.c, 3), n + m + products);
    product.c = to_array(sums);
    product.accumulator = sums.vectors.front()->getType();

    repeat(sums.vectors.size() / kSums, [&](Value* step) { multiply_rows(product, step); });

    for (const auto [index, vector] : enumerate(sums.vectors)) {
      vector = builder_.CreateLoad(
          product.accumulator, builder_.CreateConstGEP1_32(product.accumulator, product.c, index));
    }
    sums = reorder(sums, layout.str());
    if (op_.result.element == Element::kF16) {
      for (Value*& vector : sums.vectors)
        vector = builder_.CreateFPTrunc(vector, vector_of(builder_.getHalfTy()));
    }
    store_result(sums.vectors);
  }

  Function& function_;
  abi::MatrixOp op_;
  IRBuilder<> builder_;
};

}  // namespace

void write_matrix_routines(Module& module) {
  for (Function& function : module) {
    const std::optional<abi::MatrixOp> op = matrix_op(function);
    if (!op || function.use_empty()) continue;
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setDoesNotThrow();
    Routine(function, *op).write();
  }
}

}  // namespace anywarp::simt
