#include "stats/numeric/spearman.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "stats/numeric/distributions.hpp"

namespace referee::stats {

double compute_spearman_upper_tail(double rho, std::size_t count) {
  const auto n = static_cast<double>(count);
  // The sum of squared rank differences is `null_mean` * (1 - rho).
  const double null_mean = ((n * n * n) - n) / 6;
  const double observed_sum = std::round(null_mean * (1 - rho));
  if (count <= 9) {
    std::vector<int> ranks(count);
    std::ranges::iota(ranks, 0);
    double tail_count = 0;
    double permutation_count = 0;
    for (bool has_next = true; has_next; has_next = std::ranges::next_permutation(ranks).found) {
      int sum = 0;
      for (int i = 0; const int rank : ranks) {
        sum += (rank - i) * (rank - i);
        ++i;
      }
      tail_count += sum <= observed_sum ? 1 : 0;
      ++permutation_count;
    }
    return tail_count / permutation_count;
  }
  const double b = 1 / n;
  const double x = (1 - ((observed_sum + 1) / null_mean)) * std::sqrt(n - 1);
  const double y = x * x;
  const double high_orders = 0.0072 - (0.0831 * b) + (y * b * (0.0131 - (4.6e-4 * y)));
  const double middle_orders =
      -0.0758 + (b * (0.1033 + (0.3932 * b))) - (y * b * (0.0879 + (0.0151 * b) - (y * high_orders)));
  const double series = x * b * (0.2274 + (b * (0.2531 + (0.1745 * b))) + (y * middle_orders));
  return std::clamp(
      (series / std::exp(y / 2)) + Distribution{Distribution::Family::normal}.compute_upper_tail(x), 0.0,
      1.0);
}

}  // namespace referee::stats
