#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>

#include "core/base/error.hpp"

namespace referee {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// "CODE: summary; next action", or "accepted".
inline std::string get_error_message(const std::function<void()>& action) {
  try {
    action();
    return "accepted";
  } catch (const Error& error) {
    return error.code + ": " + error.summary + "; " + error.next_action;
  }
}

}  // namespace referee
