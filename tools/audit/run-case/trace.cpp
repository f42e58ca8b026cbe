#include "trace.hpp"

#include "core/base/text.hpp"

namespace referee::audit {

Trace load_trace(const Directory& captures) {
  constexpr std::uint64_t kMaxEventBytes = std::uint64_t{4} << 20;
  constexpr std::uint64_t kMaxTraceBytes = std::uint64_t{256} << 20;
  Trace trace;
  std::uint64_t total_bytes = 0;
  for (std::size_t number = 1; total_bytes < kMaxTraceBytes; ++number) {
    const std::string name = fmt::format("trace/{}", number);
    try {
      const Fd file = captures.try_open_file(RelativePath(name));
      if (!file) break;
      const std::string bytes = read_all(file, name, kMaxEventBytes);
      total_bytes += bytes.size();
      trace.events.push_back(parse_record<TraceEvent>(bytes, name));
      trace.events.back().output_offsets.resize(2);
    } catch (const Error&) {
      break;
    }
  }
  std::size_t event_file_count = 0;
  captures.walk([&](const DirectoryEntry& entry) {
    if (entry.path.starts_with("trace/") && is_digit(entry.path.back())) ++event_file_count;
    return entry.path == "trace";
  });
  trace.is_truncated = event_file_count != trace.events.size();
  return trace;
}

}  // namespace referee::audit
