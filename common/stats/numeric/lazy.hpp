#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <utility>

namespace referee::stats {

// A value that is either supplied, or computed by a function on first use and then cached. It is not
// thread-safe.
template <class Value>
class Lazy {
 public:
  Lazy() = default;
  Lazy(Value value) : value_(std::move(value)) {}
  template <std::invocable Function>
  Lazy(Function compute) : compute_(std::move(compute)) {}

  // Whether there is a value or a function that computes one.
  explicit operator bool() const { return value_ || compute_; }
  const Value& operator*() const { return value_ ? *value_ : value_.emplace(compute_()); }

 private:
  std::function<Value()> compute_;
  mutable std::optional<Value> value_;
};

}  // namespace referee::stats
