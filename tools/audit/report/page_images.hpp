#pragma once

#include "audit/report/attachments.hpp"
#include "audit/schema/numbers.hpp"

namespace referee::audit {

// Returns images of a PDF's pages, without their margins. If the limits on count, size or time exclude some
// pages, those that have one of `numbers` take precedence.
std::vector<PageImage> render_page_images(std::string_view pdf_bytes, std::size_t page_count,
                                          std::span<const JudgedNumber> numbers);

}  // namespace referee::audit
