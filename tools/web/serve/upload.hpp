#pragma once

#include "call.hpp"

namespace referee {

// Returns a command-line argument that names `file_name` and cannot be parsed as an option.
std::string to_path_argument(const std::string& file_name);

// Returns the body of a request that uploads a package, which must have an archive's media type.
std::string read_package_body(RequestContext& call, std::uint64_t max_bytes);

// Returns a safe file name for the uploaded archive at `stored_path`, which its client called `client_name`.
std::string make_package_name(const std::string& client_name, const Path& stored_path);

// Writes `paper`, an object {name, mimeType, base64}, into `directory` under a safe file name, and returns
// that name.
std::string save_paper(const Json& paper, const Path& directory);

}  // namespace referee
