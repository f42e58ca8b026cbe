// Renders the HTML pages, search index and Atom feed of a registry's public site. Links between pages are
// relative, so that the site works under any base URL.
#pragma once

#include <functional>

#include "public_record.hpp"

namespace referee {

// Calls `write_file(path, contents)` for each page. `records` must be sorted newest first. `key_paths` are
// the public keys, relative to files/. `site_url` is the base of the feed's links, and may be empty.
void write_pages(std::span<const PublicRecord> records, std::span<const std::string> key_paths,
                 std::string_view site_url,
                 const std::function<void(const std::string&, std::string_view)>& write_file);

}  // namespace referee
