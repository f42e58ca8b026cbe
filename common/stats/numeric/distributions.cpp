#include "stats/numeric/distributions.hpp"

#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/fisher_f.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/distributions/students_t.hpp>

namespace referee::stats {
namespace {

template <class Visitor>
double visit_distribution(const Distribution& parameters, const Visitor& visit) {
  switch (parameters.family) {
    case Distribution::Family::t: return visit(boost::math::students_t(parameters.df));
    case Distribution::Family::chi_square: return visit(boost::math::chi_squared(parameters.df));
    case Distribution::Family::f: return visit(boost::math::fisher_f(parameters.numerator_df, parameters.df));
    default: return visit(boost::math::normal());
  }
}

}  // namespace

double Distribution::compute_upper_tail(double value) const {
  if (!is_signed() && value <= 0) return 1;
  if (std::isinf(value)) return value > 0 ? 0 : 1;
  return visit_distribution(*this,
                            [&](const auto& distribution) { return cdf(complement(distribution, value)); });
}

double Distribution::compute_critical_value(double probability) const {
  if (family != Family::normal && df < 0.5) return std::numeric_limits<double>::infinity();
  return visit_distribution(
      *this, [&](const auto& distribution) { return quantile(complement(distribution, probability)); });
}

}  // namespace referee::stats
