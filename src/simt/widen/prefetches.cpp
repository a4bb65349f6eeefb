// The requests that thread/prefetch.cpp added, as one prefetch for each cache line of a gang's
// rows.
#include "simt/widen/addresses.h"
#include "simt/widen/widen.h"

namespace anywarp::simt {

using namespace llvm;

void widen_prefetch(Gang& gang, const CallInst& call) {
  const Plan& plan = gang.plan();
  // The CPU follows a loop that one gang runs alone by itself.
  const Loop* loop = plan.flow().loops().getLoopFor(call.getParent());
  if (loop != nullptr && plan.block(plan.flow().node(loop->getHeader())).cut == Cut::kNone) return;
  const Value* address = call.getArgOperand(0);
  const std::uint64_t size = cast<ConstantInt>(call.getArgOperand(2))->getZExtValue();
  const auto spans = Spans::of(gang.shape(address), size, gang.width(),
                               [](const Span& span) { return !span.is_single(); });
  if (!spans || !gang.shape(call.getArgOperand(1)).is_uniform()) return;

  IRBuilder<>& builder = gang.builder();
  Value* lead = gang.scalar(call.getArgOperand(1));
  for (const auto& [span, base] : zip(spans->rows, gang.parts(address, spans->shape))) {
    Value* ahead = builder.CreateIntToPtr(builder.CreateAdd(base, lead), builder.getPtrTy());
    for (std::uint64_t offset = 0; offset < span.elements * size; offset += kCacheLine) {
      constexpr unsigned kLocality = 3;
      builder.CreateIntrinsic(Intrinsic::prefetch, builder.getPtrTy(),
                              {builder.CreatePtrAdd(ahead, builder.getInt64(span.start + offset)),
                               /*write=*/builder.getInt32(0), builder.getInt32(kLocality),
                               /*data=*/builder.getInt32(1)});
    }
  }
}

}  // namespace anywarp::simt
