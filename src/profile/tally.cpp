#include "profile/tally.h"

#include <algorithm>
#include <string_view>

namespace anywarp::profile {

void Tally::offer(const Sample& sample) {
  constexpr unsigned kSamplesOfKind = 8;
  unsigned count = 0;
  Sample* last = nullptr;
  bool is_dearest = sample.size != 0;
  for (Sample& known : samples) {
    if (std::string_view(known.kind) != sample.kind) continue;
    if (known.lanes == sample.lanes && known.cost == sample.cost) return;
    is_dearest = is_dearest && sample.cost > known.cost;
    last = &known;
    ++count;
  }
  if (count < kSamplesOfKind) {
    samples.push_back(sample);
  } else if (is_dearest) {
    *last = sample;
  }
}

void Tally::add(const Tally& other) {
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
  for (const Sample& sample : other.samples) offer(sample);
}

}  // namespace anywarp::profile
