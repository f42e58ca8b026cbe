// HTML parsing, by Gumbo. It aborts on some malformed documents and takes quadratic time on others, so a
// document is parsed in a confined child process.
#pragma once

#include <string>
#include <string_view>

namespace referee::paper {

// Returns the displayed elements of `html` as well-formed XML in which each node is on its original line.
// Throws an input error, naming `file_name`, if the parser crashes or exceeds its limits.
std::string convert_html_to_xml(std::string_view html, const std::string& file_name);
// Replaces each numeric or named HTML character reference in `text`. An unknown name becomes U+FFFD, so that
// it cannot be taken for nothing where it stands for a sign.
std::string decode_character_references(std::string_view text);

}  // namespace referee::paper
