#pragma once

#include <unistd.h>

#include "system/http/server.hpp"

namespace referee {

// Serves on a free loopback port, which it writes to DIR/port, until it is killed.
inline int serve_fake(const Path& directory, const std::function<void(system::HttpExchange&)>& handle) {
  const Fd listener = system::listen_on_loopback(0);
  publish_file(directory / "port", std::to_string(system::get_local_port(listener)));
  system::serve_http(listener, Fd(), {.handle = handle, .max_connections = 256});
  return 0;
}

// The main function of a fake server whose only argument is its state directory.
inline int run_fake(int argc, char** argv, void (*handle)(const Path&, system::HttpExchange&)) try {
  const Path directory = std::filesystem::absolute(std::vector<std::string>(argv, argv + argc).at(1));
  return serve_fake(directory, [&](system::HttpExchange& exchange) { handle(directory, exchange); });
} catch (const std::exception&) {
  return 1;
}

}  // namespace referee
