#pragma once

#include <string_view>

namespace referee::inline core {

// Initializes OpenSSL for digests and signatures only: without openssl.cnf, so that results do not depend on
// the machine, and without the legacy algorithm tables and error strings, which would double a tool's
// start-up time. It has no effect in a tool that makes HTTP requests, where libcurl initializes OpenSSL fully
// before main.
void initialize_openssl();

// Unless `succeeded`, throws an internal error that names `operation` and OpenSSL's last error code.
void require_openssl_success(bool succeeded, std::string_view operation);

}  // namespace referee::inline core
