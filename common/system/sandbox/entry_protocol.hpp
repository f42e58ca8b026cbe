// The messages between the launcher and sandbox-entry, one byte each.
//
// sandbox-entry sends kEntryReady once it is confined, and waits for kEntryGo. So no code starts without a
// live launcher, and a sandbox failure is never mistaken for a failure of the code.
#pragma once

#include <cstdint>

namespace referee::system {

inline constexpr char kEntryReady = 'R';
inline constexpr char kEntryGo = 'G';
inline constexpr char kEntryExecFailed = 'X';

// The letters of the EXTRAS argument. With kExtraListener, kEntryReady carries the listening socket.
inline constexpr char kExtraListener = 'l';
inline constexpr char kExtraNesting = 'n';
inline constexpr std::uint16_t kServicePort = 8642;

}  // namespace referee::system
