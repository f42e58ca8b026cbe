#include "provenance/packet/stage.hpp"

#include <sys/file.h>

#include <algorithm>
#include <cerrno>

#include "core/base/unicode.hpp"
#include "core/hash/sha256.hpp"

namespace referee::provenance {
namespace {

std::string strip_trailing_slash(const std::string& name) {
  return name.ends_with('/') ? name.substr(0, name.size() - 1) : name;
}

std::optional<Receipt> load_intact_receipt(const Directory& packet, const std::string& path) {
  try {
    const Fd file = packet.try_open_file(RelativePath(path));
    return file ? std::optional(parse_receipt(read_all(file, path, kMaxDocumentBytes), path)) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // rerunning the stage replaces a damaged receipt
  }
}

// Returns the path of the output `name`. Creating its parent directories also verifies that none is a
// symbolic link.
Path prepare_output_path(const Directory& packet, const std::string& name) {
  const Path relative(strip_trailing_slash(name));
  packet.create_directories(relative.parent_path());
  return packet.get_path() / relative;
}

}  // namespace

Stage::Stage(const Args& args, const std::optional<SafeName>& instance)
    : Stage(args, Path(args.get_string("--packet")), instance) {
  load_marker();
}

Stage::Stage(const Args& args, const Path& path, const std::optional<SafeName>& instance)
    : Packet(path, {}),
      receipt_{.name = args.get_command().front(),
               .command = redact_command(args),
               .build = std::string(get_build_id()),
               .build_sha256 = get_admitted_build()} {
  if (instance) receipt_.name += "/" + instance->str();
  acquire_lock();
  receipts_ = load_receipts(directory_, receipt_.name, [](const Error& error) { throw error; });
  previous_ = load_intact_receipt(directory_, get_receipt_path(receipt_.name));
}

void Stage::acquire_lock() {
  if (flock(directory_.get_descriptor().get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno != EWOULDBLOCK) throw make_os_error("lock", get_path().native());
    throw make_retryable_error("packet.busy",
                               fmt::format("another stage is working on {}", get_path().native()),
                               "wait for it to finish");
  }
  // With the lock held, any temporary entry belongs to a stage that was killed.
  for (const auto& entry : std::filesystem::directory_iterator(get_path())) {
    if (entry.path().filename().native().starts_with(kTemporaryPrefix)) remove_tree(entry.path());
  }
}

void Stage::write_file(std::string_view name, std::string bytes) {
  if (const Receipt* producer = find_producer(name)) {
    throw make_internal_error(
        fmt::format("{} would overwrite {}, which {} wrote", receipt_.name, name, producer->name));
  }
  receipt_.outputs[std::string(name)] = compute_sha256(bytes);
  files_.emplace_back(RelativePath(name).str(), std::move(bytes));
}

void Stage::write_tree(std::string_view name, const Inventory& inventory,
                       std::optional<TemporaryDirectory> contents) {
  Json document = to_json(inventory);
  if (inventory.location) document.set("location", store_local_path(get_path(), name, *inventory.location));
  save(document, get_inventory_path(name));
  receipt_.outputs[fmt::format("{}/", name)] = inventory.tree_sha256;
  trees_.emplace_back(name, std::move(contents));
}

void Stage::write_tree(std::string_view name, const FileMap& files) {
  TemporaryDirectory contents = make_temporary_directory();
  const Directory directory(contents.get_path());
  write_files(directory, files);
  write_tree(name, make_inventory(directory), std::move(contents));
}

std::unique_ptr<Packet> Stage::open_previous_outputs() const {
  // The inputs are omitted, so that the outputs are readable even if they are outdated.
  std::vector<Receipt> receipts;
  if (previous_) receipts.push_back({.name = previous_->name, .outputs = previous_->outputs});
  return std::make_unique<Packet>(get_path(), std::move(receipts));
}

void Stage::log_event(std::string title, std::string_view detail, EventStatus status) {
  const std::string& stage = receipt_.command.front();
  const std::string line = fmt::format("{}: {}{}{}", stage, title, detail.empty() ? "" : ": ", detail);
  receipt_.events.push_back({.time = get_packet_time(),
                             .stage = stage,
                             .status = status,
                             .title = std::move(title),
                             .detail = to_utf8(detail)});
  log_message(get_environment_variable("REFEREE_EVENTS") == "json"
                  ? write_json(to_json(receipt_.events.back()), JsonLayout::tree)
                  : line);
}

void Stage::publish_side_effect(std::string receipt_name, const std::map<std::string, std::string>& files,
                                Durability durability) {
  Receipt receipt{.name = std::move(receipt_name),
                  .command = receipt_.command,
                  .build = receipt_.build,
                  .build_sha256 = receipt_.build_sha256};
  const TemporaryDirectory staging = make_temporary_directory();
  const auto publish = [&](const std::string& name, std::string_view bytes) {
    write_new_file(staging.get_path() / "next", bytes, durability);
    rename(staging.get_path() / "next", prepare_output_path(directory_, name));
  };
  for (const auto& [name, bytes] : files) {
    publish(name, bytes);
    receipt.outputs[name] = compute_sha256(bytes);
  }
  publish(get_receipt_path(receipt.name), serialize_receipt(receipt));
  receipts_.push_back(std::move(receipt));
}

void Stage::remove_outputs(const Receipt& receipt) {
  remove_tree(get_path() / get_receipt_path(receipt.name));
  for (const auto& [name, digest] : receipt.outputs) remove_tree(prepare_output_path(directory_, name));
}

// The ledger contains the timeline, so new timestamps on an identical run would needlessly outdate the ledger
// and all later stages.
void Stage::reuse_previous_timestamps() {
  const auto is_same_event = [](const Event& a, const Event& b) {
    return a.title == b.title && a.detail == b.detail;
  };
  if (previous_ && previous_->inputs == receipt_.inputs && previous_->outputs == receipt_.outputs &&
      std::ranges::equal(previous_->events, receipt_.events, is_same_event)) {
    receipt_.events = previous_->events;
  }
}

void Stage::commit(Durability durability) {
  receipt_.inputs = inputs_;
  reuse_previous_timestamps();
  const std::string receipt_bytes = serialize_receipt(receipt_);

  // All files are written before any is removed, so a full disk leaves the previous outputs intact.
  const TemporaryDirectory staging = make_temporary_directory();
  const auto staged = [&](std::size_t index) { return staging.get_path() / std::to_string(index); };
  files_.emplace_back(get_receipt_path(receipt_.name), receipt_bytes);
  for (std::size_t i = 0; i < files_.size(); ++i) write_new_file(staged(i), files_[i].second, durability);

  if (previous_) remove_outputs(*previous_);
  for (const auto& [name, contents] : trees_) {
    const Path target = prepare_output_path(directory_, name);
    remove_tree(target);
    if (contents) rename(contents->get_path(), target);
  }
  for (std::size_t i = 0; i < files_.size(); ++i)
    rename(staged(i), prepare_output_path(directory_, files_[i].first));
}

}  // namespace referee::provenance
