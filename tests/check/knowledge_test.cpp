#include "check/knowledge.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <vector>

namespace anywarp::check {
namespace {

TEST(Knowledge, JoinsLikeAMapOfMaxima) {
  std::mt19937_64 random(11);
  std::vector<std::uint64_t> actors;
  for (int i = 0; i < 200; ++i) actors.push_back(random() >> random() % 64);
  std::vector<std::pair<Knowledge, std::map<std::uint64_t, std::uint64_t>>> versions(8);
  for (int step = 0; step < 3000; ++step) {
    auto& [knowledge, model] = versions[random() % versions.size()];
    auto [other, other_model] = versions[random() % versions.size()];
    if (step % 3 != 0) {
      other_model = {{actors[random() % actors.size()], random() % step}};
      other = Knowledge(other_model.begin()->first, other_model.begin()->second);
    }
    knowledge |= other;
    for (const auto [actor, bound] : other_model) model[actor] = std::max(model[actor], bound);
    for (const std::uint64_t actor : actors) ASSERT_EQ(knowledge.of(actor), model[actor]) << step;
  }
}

}  // namespace
}  // namespace anywarp::check
