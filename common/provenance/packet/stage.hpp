// One run of one stage: it reads through Packet, collects its outputs, and publishes them with a receipt.
//
// commit() removes the old receipt, moves the outputs into place and writes the new receipt last. A stage
// killed at any point therefore leaves either its earlier result or files that no reader will accept.
#pragma once

#include <memory>
#include "core/cli/tool.hpp"
#include "provenance/manifest/admission.hpp"
#include "provenance/packet/packet.hpp"

namespace referee::provenance {

inline constexpr Option kPacketOption{"--packet", "DIR", "The packet to work on", true};

class Stage : public Packet {
 public:
  // Opens the packet that --packet names. A stage that runs repeatedly passes a distinct `instance` for each
  // run.
  explicit Stage(const Args& args, const std::optional<SafeName>& instance = std::nullopt);
  // Opens the packet at `path`, which need not have a marker yet.
  Stage(const Args& args, const Path& path, const std::optional<SafeName>& instance = std::nullopt);

  [[nodiscard]] const std::string& get_name() const { return receipt_.name; }
  void write_file(std::string_view name, std::string bytes);
  template <class Record>
  void save(const Record& record, std::string_view name = Record::kFile) {
    write_file(name, write_json(to_portable_json(get_path(), record)));
  }
  // Publishes `contents` as NAME/, with `inventory`. If `contents` is nullopt, `inventory.location` must be
  // set.
  void write_tree(std::string_view name, const Inventory& inventory,
                  std::optional<TemporaryDirectory> contents);
  void write_tree(std::string_view name, const FileMap& files);
  [[nodiscard]] TemporaryDirectory make_temporary_directory() const { return TemporaryDirectory(get_path()); }

  // Logs progress, and adds an event to the timeline. Events are published, so they must not contain local
  // paths.
  void log_event(std::string title, std::string_view detail = "", EventStatus status = EventStatus::done);

  // Publishes `files` immediately, under a separate receipt that has no inputs. They record a side effect,
  // such as a paid request, so they never become outdated and survive reruns of this stage.
  void publish_side_effect(std::string receipt_name, const std::map<std::string, std::string>& files,
                           Durability durability);

  // Returns a packet with the outputs of this stage's previous run, or none if that receipt is absent or
  // damaged.
  [[nodiscard]] std::unique_ptr<Packet> open_previous_outputs() const;
  // Removes `receipt`, which belongs to another stage, and its outputs.
  void remove_outputs(const Receipt& receipt);
  void commit(Durability durability = Durability::process_crash);

 private:
  void acquire_lock();
  void reuse_previous_timestamps();

  Receipt receipt_;
  std::optional<Receipt> previous_;
  std::vector<std::pair<std::string, std::string>> files_;
  std::vector<std::pair<std::string, std::optional<TemporaryDirectory>>> trees_;
};

}  // namespace referee::provenance
