#include "audit/report/report.hpp"

#include "audit/report/flag_hints.hpp"
#include "audit/schema/request.hpp"
#include "figure_images.hpp"
#include "page_images.hpp"
#include "paper/document/paper.hpp"
#include "provenance/packet/stage.hpp"

namespace referee::audit {
namespace {

const Usage kUsage{
    .name = "report",
    .summary = "Write the ledger and the marked-up paper as one self-contained HTML page.",
    .example = "referee report --packet .referee/ID",
    .options = {provenance::kPacketOption,
                {"--no-flag-hints", "", "Omit advice to pass a flag, for readers of the web page"}},
};

// Returns "" unless the paper is a PDF that was read.
std::string read_paper_pdf(provenance::Packet& packet, const Ledger& ledger) {
  if (!ledger.paper || !ledger.paper->summary.pages || ledger.numbers.empty()) return "";
  if (packet.load<AuditRequest>().paper) return packet.read_file(kSuppliedPaperFile);
  const Tree source = packet.open_tree("source");
  const FileRecord* file = source.get_inventory().find(ledger.paper->summary.name);
  return file != nullptr ? source.read_file(*file) : "";
}

ReportAttachments collect_attachments(provenance::Packet& packet, const Ledger& ledger) {
  ReportAttachments attachments;
  if (!ledger.numbers.empty()) {
    auto reading = packet.load<paper::PaperReading>();
    if (reading.tables) attachments.tables = std::move(*reading.tables);
    if (reading.numbers) attachments.inventory = std::move(*reading.numbers);
    attachments.paper_text = packet.read_file(paper::Paper::kTextFile);
  }
  const std::string pdf = read_paper_pdf(packet, ledger);
  if (ledger.paper && !pdf.empty())
    attachments.pages = render_page_images(pdf, ledger.paper->summary.pages.value_or(0), ledger.numbers);
  attach_figure_images(packet, ledger, pdf, attachments);
  return attachments;
}

Ledger load_ledger(provenance::Packet& packet, bool omits_flag_hints) {
  if (!omits_flag_hints) return packet.load<Ledger>();
  Json document = packet.load<Json>(Ledger::kFile);
  remove_nested_flag_hints(document);
  return from_json<Ledger>(document, Ledger::kFile);
}

ExitCode run(const Args& args) {
  provenance::Stage stage(args);
  const Ledger ledger = load_ledger(stage, args.has_option("--no-flag-hints"));
  stage.write_file(kReportFile,
                   render_report(ledger, stage.load<Plots>(), collect_attachments(stage, ledger)));
  stage.commit();
  return ExitCode::ok;
}

}  // namespace
}  // namespace referee::audit

int main(int argc, char** argv) {
  return referee::run_tool(argc, argv, referee::audit::kUsage, referee::audit::run);
}
