#include "stats/design/moments.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "stats/design/groups.hpp"

namespace referee::stats {
namespace {

// Short runs are summed in four lanes of doubles, and their sums in extended precision.
template <class Function>
long double sum_terms(std::size_t count, const Function& term) {
  constexpr std::size_t kRunLength = 32;
  long double total = 0;
  std::size_t i = 0;
  for (; i + kRunLength <= count; i += kRunLength) {
    std::array<double, 4> lanes{};
    for (std::size_t j = 0; j < kRunLength; ++j) lanes[j % 4] += term(i + j);
    total += (lanes[0] + lanes[1]) + (lanes[2] + lanes[3]);
  }
  for (; i < count; ++i) total += term(i);
  return total;
}

}  // namespace

Moments::Moments(std::span<const double> values, std::span<const double> weights) {
  const auto sum_weighted = [&](const auto& term) {
    return weights.empty() ? sum_terms(values.size(), term)
                           : sum_terms(values.size(), [&](std::size_t i) { return weights[i] * term(i); });
  };
  const long double total = weights.empty() ? static_cast<long double>(values.size())
                                            : sum_weighted([](std::size_t /*i*/) { return 1.0; });
  const double first = values.empty() ? 0 : values[0];
  count = static_cast<double>(total);
  mean =
      static_cast<double>(first + (sum_weighted([&](std::size_t i) { return values[i] - first; }) / total));
  sum_of_squares = static_cast<double>(
      sum_weighted([&](std::size_t i) { return (values[i] - mean) * (values[i] - mean); }));
  error_bound = 8 * std::numeric_limits<double>::epsilon() *
                (std::abs(mean) + std::abs(first) + std::sqrt(sum_of_squares / count));
}

Moments Moments::remove_value(double value) const {
  Moments reduced = *this;
  reduced.count -= 1;
  reduced.mean -= (value - mean) / reduced.count;
  reduced.sum_of_squares = std::max(0.0, sum_of_squares - ((value - mean) * (value - reduced.mean)));
  return reduced;
}

double compute_quantile(data::Numbers values, double probability) {
  const double position = probability * static_cast<double>(values.size() - 1);
  const auto below = values.begin() + static_cast<std::ptrdiff_t>(position);
  std::ranges::nth_element(values, below);
  const double fraction = position - std::floor(position);
  return fraction == 0 ? *below
                       : ((1 - fraction) * *below) + (fraction * *std::min_element(below + 1, values.end()));
}

data::Numbers compute_ranks(std::span<const double> values) {
  const Groups groups = group_values(values);
  std::vector<double> rank(groups.count);
  for (const std::uint32_t code : groups.codes) ++rank[code];
  double below = 0;
  for (double& group_rank : rank)
    group_rank = std::exchange(below, below + group_rank) + ((group_rank + 1) / 2);
  data::Numbers ranks(values.size());
  for (std::size_t i = 0; i < ranks.size(); ++i) ranks[i] = rank[groups.codes[i]];
  return ranks;
}

}  // namespace referee::stats
