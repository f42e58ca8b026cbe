#include "data/parsing/confined_parser.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>

#include "../support.hpp"

namespace referee {
namespace {

using ParseFunction = std::function<void(const data::MessageWriter&)>;

std::string receive_from_child(const ParseFunction& parse,
                               data::ParserLimits limits = data::ParserLimits::make_for_input(0)) {
  return data::ConfinedParser("d.dta", limits, parse).receive_bytes();
}

// Returns whether `system_call`, which returns -1 on failure, fails with EPERM in a confined child.
bool is_denied_in_child(const std::function<long()>& system_call) {
  return receive_from_child([&](const data::MessageWriter& writer) {
           writer.send_bytes(system_call() == -1 && errno == EPERM ? "denied" : "allowed");
         }) == "denied";
}

TEST(ConfinedParser, ReturnsAMessageLargerThanThePipe) {
  const std::string message(std::size_t{5} << 20, 'x');
  EXPECT_TRUE(receive_from_child([&](const data::MessageWriter& writer) { writer.send_bytes(message); }) ==
              message);
}

TEST(ConfinedParser, CannotOpenAFile) {
  EXPECT_TRUE(is_denied_in_child([] { return open("/dev/null", O_RDONLY); }));
}

TEST(ConfinedParser, CannotCreateASocket) {
  EXPECT_TRUE(is_denied_in_child([] { return socket(AF_UNIX, SOCK_STREAM, 0); }));
}

TEST(ConfinedParser, CannotFork) {
  EXPECT_TRUE(is_denied_in_child([] { return fork(); }));
}

TEST(ConfinedParser, CannotWriteToAnInheritedDescriptor) {
  const Fd file(memfd_create("inherited", 0));
  EXPECT_TRUE(is_denied_in_child([&] { return write(file.get(), "x", 1); }));
}

TEST(ConfinedParser, DoesNotSeeTheEnvironment) {
  setenv("CONFINED_PARSER_TEST", "value", 1);
  const char* value = getenv("CONFINED_PARSER_TEST");
  EXPECT_EQ(receive_from_child([&](const data::MessageWriter& writer) { writer.send_bytes(value); }), "");
  unsetenv("CONFINED_PARSER_TEST");
}

TEST(ConfinedParser, ReportsACrashAsMalformedData) {
  EXPECT_THAT(
      get_error_message([] { receive_from_child([](const data::MessageWriter&) { __builtin_trap(); }); }),
      StartsWith("data.malformed: d.dta cannot be read: its parser crashed with signal"));
}

TEST(ConfinedParser, ReportsATimeout) {
  const auto loop_forever = [](const data::MessageWriter&) {
    while (true) pause();
  };
  EXPECT_THAT(get_error_message(
                  [&] { receive_from_child(loop_forever, {.timeout = std::chrono::milliseconds(50)}); }),
              HasSubstr("exceeded the timeout of 0.05 seconds"));
}

TEST(ConfinedParser, ReportsTheMemoryLimit) {
  const auto allocate = [](const data::MessageWriter& writer) {
    writer.send_bytes(std::string(200 << 20, 'x'));
  };
  const data::ParserLimits limits{.timeout = std::chrono::seconds(60), .memory_bytes = 16 << 20};
  EXPECT_THAT(get_error_message([&] { receive_from_child(allocate, limits); }),
              HasSubstr("exceeded the memory limit"));
}

TEST(ConfinedParser, RethrowsTheErrorOfTheChild) {
  const auto fail = [](const data::MessageWriter&) {
    throw make_input_error("data.missing", "no table", "name one");
  };
  EXPECT_EQ(get_error_message([&] { receive_from_child(fail); }), "data.missing: no table; name one");
}

TEST(ConfinedParser, RejectsMoreNumbersThanExpected) {
  data::ConfinedParser parser(
      "d.dta", data::ParserLimits::make_for_input(0),
      [](const data::MessageWriter& writer) { writer.send_numbers(std::array{1.0, 2.0}); });
  std::array<double, 1> numbers{};
  EXPECT_THAT(get_error_message([&] { parser.receive_numbers(numbers); }), HasSubstr("inconsistent data"));
}

}  // namespace
}  // namespace referee
