// Tables of the Poisson distribution, for the host API and for curand_discrete.
#pragma once

#include <curand.h>

#include <vector>

namespace anywarp::rand {

/// Refuses a mean that cuRAND does not take. Gives false where a rounded normal number serves.
bool has_poisson_table(double mean);

/// It leaves out the counts that no 32-bit word could choose.
class PoissonTable {
 public:
  explicit PoissonTable(double mean);

  /// In constant time.
  [[nodiscard]] unsigned draw(double uniform) const;
  /// The quantile.
  [[nodiscard]] unsigned invert(double uniform) const;
  /// Gives one allocation.
  [[nodiscard]] curandDiscreteDistribution_t copy_to_device() const;

 private:
  unsigned smallest_ = 0;
  std::vector<double> cumulative_;
  // The square histogram; see <anywarp/rand/poisson.h>.
  std::vector<double> divisions_;
  std::vector<unsigned> aliases_;
};

void create_poisson_distribution(double mean, curandDiscreteDistribution_t* distribution);
void destroy_distribution(curandDiscreteDistribution_t distribution);

}  // namespace anywarp::rand
