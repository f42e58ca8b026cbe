#pragma once

#include <cstddef>

namespace referee::stats {

// Returns the probability that Spearman's correlation of `count` independent pairs without ties is at least
// `rho`, as R's cor.test() computes it: exactly for up to 9 pairs, else by the Edgeworth series of algorithm
// AS 89 (Best and Roberts, 1975).
double compute_spearman_upper_tail(double rho, std::size_t count);

}  // namespace referee::stats
