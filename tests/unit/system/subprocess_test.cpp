#include <fcntl.h>
#include <gtest/gtest.h>

#include <csignal>

#include "system/process/child.hpp"
#include "system/process/program.hpp"

namespace referee::system {
namespace {

TEST(Subprocess, GetsExactlyTheGivenEnvironment) {
  EXPECT_EQ(run_program({.command = {"env"}}).stdout_text, "");
  EXPECT_EQ(run_program({.command = {"env"}, .environment = {"A=b=c:d", "EMPTY="}}).stdout_text,
            "A=b=c:d\nEMPTY=\n");
}

TEST(Subprocess, ReportsTheExitCodeOr128PlusTheSignal) {
  EXPECT_EQ(run_program({.command = {"sh", "-c", "exit 3"}}).exit_code, 3);
  EXPECT_EQ(run_program({.command = {"sh", "-c", "kill -KILL $$"}}).exit_code, 128 + SIGKILL);
}

TEST(Subprocess, DoesNotRunIfItsDirectoryIsMissing) {
  const ProgramResult result = run_program({.command = {"pwd"}, .directory = "/nonexistent"});
  EXPECT_EQ(result.exit_code, static_cast<int>(ExitCode::fault));
  EXPECT_EQ(result.stdout_text, "");
}

TEST(Subprocess, ThrowsIfTheProgramCannotBeExecuted) {
  EXPECT_THROW(run_program({.command = {"/nonexistent"}}), Error);
}

TEST(Subprocess, DoesNotInheritUnlistedDescriptors) {
  const Fd file(open("/dev/null", O_RDONLY));
  EXPECT_EQ(run_program({.command = {"test", "-e", fmt::format("/proc/self/fd/{}", file.get())}}).exit_code,
            1);
}

}  // namespace
}  // namespace referee::system
