#include "system/sandbox/policy.hpp"

#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <memory>

#include "core/base/text.hpp"

namespace referee::system {
namespace {

class Filter {
 public:
  void deny(const std::string& call, int error, std::span<const scmp_arg_cmp> conditions = {}) {
    const int number = seccomp_syscall_resolve_name(call.c_str());
    if (number == __NR_SCMP_ERROR) {
      throw make_setup_error("sandbox.unknown_call",
                             fmt::format("libseccomp does not know the system call `{}`", call),
                             "correct policies/sandbox.json, or install a later libseccomp");
    }
    check(seccomp_rule_add_array(context_.get(), SCMP_ACT_ERRNO(error), number,
                                 static_cast<unsigned>(conditions.size()), conditions.data()));
  }

  void deny_when_first_argument(const std::string& call, int error, scmp_compare test, scmp_datum_t a,
                                scmp_datum_t b = 0) {
    deny(call, error, std::array{scmp_arg_cmp{.arg = 0, .op = test, .datum_a = a, .datum_b = b}});
  }

  Fd compile() {
    // System calls through another architecture's ABI would bypass every rule.
    check(seccomp_attr_set(context_.get(), SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_KILL_PROCESS));
    Fd program = wrap_descriptor(memfd_create("seccomp", MFD_CLOEXEC), "create", "a memory file");
    check(seccomp_export_bpf(context_.get(), program.get()));
    lseek(program.get(), 0, SEEK_SET);
    return program;
  }

 private:
  static void check(int status) {
    if (status < 0) throw make_internal_error(fmt::format("libseccomp failed with status {}", status));
  }

  std::unique_ptr<void, decltype(&seccomp_release)> context_{seccomp_init(SCMP_ACT_ALLOW), &seccomp_release};
};

}  // namespace

const SandboxPolicy& get_sandbox_policy() {
  static const Path path = get_product_root() / "policies/sandbox.json";
  static const auto policy = parse_record<SandboxPolicy>(read_file(path, kMaxDocumentBytes), path.native());
  return policy;
}

Fd compile_seccomp_filter(const SandboxPolicy& policy, bool may_nest) {
  Filter filter;
  for (const auto& call : policy.denied_calls) filter.deny(call, EPERM);
  for (const auto& call : policy.absent_calls) filter.deny(call, ENOSYS);
  if (!may_nest) {
    for (const auto& call : policy.namespace_calls) filter.deny(call, EPERM);
    // Without capabilities, a user namespace is the only kind that clone can make.
    filter.deny_when_first_argument("clone", EPERM, SCMP_CMP_MASKED_EQ, CLONE_NEWUSER, CLONE_NEWUSER);
  }

  // A network namespace does not confine every family: vsock, for one, reaches a virtual machine's host.
  constexpr std::array kFamilies{AF_UNIX, AF_INET, AF_INET6, AF_NETLINK};
  for (int family = 0; family < AF_NETLINK; ++family) {
    if (!std::ranges::contains(kFamilies, family)) {
      filter.deny_when_first_argument("socket", EAFNOSUPPORT, SCMP_CMP_EQ, static_cast<scmp_datum_t>(family));
    }
  }
  filter.deny_when_first_argument("socket", EAFNOSUPPORT, SCMP_CMP_GT, AF_NETLINK);
  return filter.compile();
}

}  // namespace referee::system
