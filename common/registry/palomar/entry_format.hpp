// Palomar's entry format, schema version 3.
#pragma once

#include "registry/entry/format.hpp"

namespace referee::registry {

const EntryFormat& get_palomar_format();

}  // namespace referee::registry
