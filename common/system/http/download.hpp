// GET requests for files, with redirects and retries.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace referee::system {

// Returns whether `url` is https, or http on loopback. It may contain a user and a password.
bool is_downloadable_url(std::string_view url);

// Returns `reference` as an absolute URL. It keeps the user and password of `base` only if it is relative.
std::string resolve_url(const std::string& base, const std::string& reference);

// `is_first` is true where the body starts, which it does again in a retry.
using BodyConsumer = std::function<void(std::string_view bytes, bool is_first)>;

// Returns the URL that answered, or nullopt for a 404 or a 410. An error names the file, and never the URL.
std::optional<std::string> download(std::string url, std::uint64_t max_bytes, const BodyConsumer& consume);

}  // namespace referee::system
