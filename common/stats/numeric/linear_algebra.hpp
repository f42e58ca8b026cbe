// General dense linear algebra, by Eigen. Only linear_algebra.cpp includes Eigen, since it compiles slowly.
// Loops over all the rows of a data set use kernels.hpp instead.
#pragma once

#include "stats/numeric/kernels.hpp"

namespace referee::stats {

// Returns U * U', where U is the upper triangle of the leading `size` by `size` block of `upper`.
Matrix multiply_upper_by_transpose(const Matrix& upper, std::size_t size);

// Returns outer * inner * outer. Both are symmetric, and only the upper triangle of `inner` is read.
Matrix multiply_symmetric(const Matrix& outer, const Matrix& inner, std::size_t size);

// Returns the inverse of a symmetric positive definite matrix, of which only the upper triangle is read.
// Throws `model.collinear` if it is not positive definite.
Matrix invert_positive_definite(const Matrix& matrix, std::size_t size);

// Adds `factor` * (v[i] * v[i + lag]' + v[i + lag] * v[i]') to `sum` for every i, where v[i] is column i of
// `vectors`, which has `size` rows and `count` columns.
void add_lagged_outer_products(Matrix& sum, double factor, const Matrix& vectors, std::size_t size,
                               std::size_t count, std::size_t lag);

}  // namespace referee::stats
