#pragma once

#include "core/json/record.hpp"

namespace referee::audit {

// Where a number was found in what a run printed or wrote.
struct OutputMatch {
  std::string file;
  std::uint64_t line = 0;
  std::string text;  // the number and up to 60 bytes of its line on each side
  REFEREE_RECORD(JsonField("file", file), JsonField("line", line), JsonField("text", text))
};

}  // namespace referee::audit
