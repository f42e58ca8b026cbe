// An LD_PRELOAD library that kills its process group at the Nth crash point. There is one before and one
// after each change to a Git ref. The file that CRASH_COUNTDOWN names contains N, and is decremented across
// processes. With CRASH_INTERRUPT it sends SIGINT instead, and there is also a crash point before each
// receipt is renamed into place.
#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace {

void count_down(int signal) {
  const char* countdown = std::getenv("CRASH_COUNTDOWN");
  if (countdown == nullptr) return;
  int remaining_count = 0;
  std::ifstream(countdown) >> remaining_count;
  std::ofstream(countdown) << remaining_count - 1;
  if (remaining_count == 1) kill(0, signal);
}

bool is_interrupt_mode() { return std::getenv("CRASH_INTERRUPT") != nullptr; }

void count_ref_update(std::string_view path) {
  if (path.contains(".git/refs/") && !path.ends_with(".lock"))
    count_down(is_interrupt_mode() ? SIGINT : SIGKILL);
}

template <class... Paths>
int call_with_crash_points(const char* function, const char* target, Paths... paths) {
  count_ref_update(target);
  const int result = reinterpret_cast<int (*)(Paths...)>(dlsym(RTLD_NEXT, function))(paths...);
  if (result == 0) count_ref_update(target);
  return result;
}

}  // namespace

extern "C" int rename(const char* from, const char* to) noexcept {
  if (is_interrupt_mode() && std::string_view(to).contains("/receipts/")) count_down(SIGINT);
  return call_with_crash_points("rename", to, from, to);
}
extern "C" int link(const char* from, const char* to) noexcept {
  return call_with_crash_points("link", to, from, to);
}
extern "C" int unlink(const char* path) noexcept { return call_with_crash_points("unlink", path, path); }
