#pragma once

#include <cmath>

#include "audit/recompute/recompute.hpp"
#include "support.hpp"

namespace referee {

inline audit::Claim make_ols_claim(std::string formula, std::string term,
                                   audit::Vcov vcov = audit::Vcov::iid) {
  return {.model = {.data = RelativePath("d.csv"), .method = "ols", .formula = std::move(formula)},
          .term = std::move(term),
          .vcov = vcov};
}

inline audit::Recomputation recompute_csv(const std::string& csv,
                                          const audit::Claim& claim = make_ols_claim("y ~ x", "x")) {
  return audit::recompute_claims(
             std::array{claim},
             [&](const RelativePath&) { return data::DataFile::make_in_memory("d.csv", csv); })
      .first.results.at(0);
}

inline double get_value(const audit::Recomputation& result, paper::Field field) {
  return result.values[field].value_or(NAN);
}
inline std::string get_problem(const audit::Recomputation& result) { return result.problem.value_or("none"); }

inline audit::Claim make_claim(std::string method, std::string formula, std::string term) {
  audit::Claim claim = make_ols_claim(std::move(formula), std::move(term));
  claim.model.method = std::move(method);
  return claim;
}

}  // namespace referee
