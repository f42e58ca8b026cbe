// What a registration adds to the database: the entry, its evidence, its render and the index files.
// None of them names the submitter, and only a private database stores scores.
#pragma once

#include "registry/entry/database.hpp"
#include "registry/profile/profile.hpp"

namespace referee::registry {

inline constexpr std::string_view kArchiveReceiptFile = "source-archive.json";

// Returns the source of `report` and its Git dependencies, sorted and without duplicates. `is_stored` applies
// to the source itself.
std::vector<Source> list_sources_to_archive(const ReportFields& report, bool is_stored);

FileMap build_entry(const Profile& profile, const Database& database, const RegistrationAttempt& attempt,
                    const EntryInputs& inputs);

}  // namespace referee::registry
