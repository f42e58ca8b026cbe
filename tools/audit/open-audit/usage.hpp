#pragma once

#include "core/cli/tool.hpp"

namespace referee::audit {

// The options of the pipelines that start with an audit packet.
Usage get_pipeline_usage(std::string_view pipeline);

}  // namespace referee::audit
