#include "paper/formats/xml_source.hpp"

#include <algorithm>

#include "core/base/error.hpp"

namespace referee::paper {
namespace {

constexpr int kMaxXmlDepth = 410;

struct DepthChecker : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& /*node*/) override { return depth() <= kMaxXmlDepth; }
};

}  // namespace

XmlSource::XmlSource(std::string_view xml, std::string_view file_name, std::size_t first_line)
    : first_line_(first_line) {
  for (auto offset = xml.find('\n'); offset != std::string_view::npos; offset = xml.find('\n', offset + 1))
    newline_offsets_.push_back(static_cast<std::ptrdiff_t>(offset));
  const pugi::xml_parse_result result = document_.load_buffer(
      xml.data(), xml.size(), pugi::parse_cdata | pugi::parse_ws_pcdata, pugi::encoding_utf8);
  if (!result)
    throw make_input_error("paper.broken",
                           fmt::format("{} is not well-formed XML at line {}: {}", file_name,
                                       get_line_at(result.offset), result.description()),
                           "download or export it again");
  if (DepthChecker checker; !document_.traverse(checker))
    throw make_input_error(
        "paper.broken",
        fmt::format("the XML elements of {} are nested more than {} deep", file_name, kMaxXmlDepth),
        "give the PDF instead");
}

std::size_t XmlSource::get_line_at(std::ptrdiff_t offset) const {
  return first_line_ + static_cast<std::size_t>(std::ranges::lower_bound(newline_offsets_, offset) -
                                                newline_offsets_.begin());
}

std::string_view get_local_name(pugi::xml_node node) {
  const std::string_view name = node.name();
  return name.substr(name.find(':') + 1);
}

}  // namespace referee::paper
