#include "pages.hpp"

#include "core/base/text.hpp"
#include "core/base/unicode.hpp"
#include "core/html/html.hpp"
#include "core/tree/files.hpp"
#include "system/http/encoding.hpp"

namespace referee {
namespace {

constexpr std::size_t kRecordsPerPage = 50;

std::string render_page(std::string_view title, std::string_view root_url, const Html& body) {
  return Html(R"(<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self'; script-src 'self'; frame-src 'self'; img-src data:; form-action 'self'; base-uri 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{1}style.css">
<link rel="alternate" type="application/atom+xml" title="New records" href="{1}feed.xml">
<title>{0}</title>
</head>
<body>
<header><a class="brand" href="{1}index.html">Registry</a>
<nav aria-label="Registry"><form role="search" action="{1}search.html"><input type="search" name="q" aria-label="Search the registry" placeholder="Title, author or id"><button>Search</button></form><a href="{1}feed.xml">Feed</a></nav></header>
<main>
{2}</main>
</body>
</html>
)",
              title, root_url, body)
      .str();
}

Html render_list_item(const PublicRecord& record) {
  return Html(
      R"(<li><a href="records/{0}.html">{1}</a><p class="quiet"><span class="tag {2}">{2}</span> {0} · {3} {4}</p></li>)",
      record.get_stem(), record.title, record.verdict, record.registered_at.format_date(),
      join(record.authors, ", "));
}

std::string get_list_page_name(std::size_t index) {
  return index == 0 ? "index.html" : fmt::format("page-{}.html", index + 1);
}

std::string render_list_page(std::span<const PublicRecord> records, std::span<const std::string> key_paths,
                             std::size_t index) {
  const auto remaining = records.subspan(index * kRecordsPerPage);
  Html items;
  for (const auto& record : remaining.first(std::min(remaining.size(), kRecordsPerPage)))
    items += render_list_item(record);
  Html body(
      R"(<h1>{}</h1><p class="quiet">{} in all. Each was checked by machine, reviewed, and registered with its submitter's consent.</p><ul class="records">{}</ul>)",
      index == 0 ? "Recent records" : "Earlier records", format_count(records.size(), "record"), items);
  if (index > 0) body += Html(R"(<a href="{}">Newer</a> )", get_list_page_name(index - 1));
  if (remaining.size() > kRecordsPerPage)
    body += Html(R"(<a href="{}">Older</a>)", get_list_page_name(index + 1));
  Html links;
  for (const auto& key : key_paths)
    links += Html(R"( <a href="files/{}">{}</a>)", system::percent_encode(key, "/"), key);
  if (!key_paths.empty()) body += Html(R"(<p class="quiet">Records are signed with:{}</p>)", links);
  return render_page("Registry", "", body);
}

std::string render_record_page(const PublicRecord& record, std::span<const PublicRecord* const> versions) {
  Html definitions;
  const auto add_definition = [&](std::string_view name, const auto& value) {
    definitions += Html("<dt>{}</dt><dd>{}</dd>", name, value);
  };
  Html links;
  for (const PublicRecord* other : versions)
    links += other == &record ? Html("<strong>v{}</strong> ", other->version)
                              : Html(R"(<a href="{}.html">v{}</a> )", other->get_stem(), other->version);
  add_definition("Identifier", record.get_stem());
  add_definition("Versions", links);
  add_definition("Registered", record.registered_at.str());
  if (!record.authors.empty()) add_definition("Authors", join(record.authors, ", "));
  add_definition("Source", Html("{} <code>{}</code>", record.source_repository, record.source_commit));
  add_definition("Reviewed by", join(record.reviewer_models, ", "));
  Html files(R"(<a href="../files/entries/{}.json">record</a>)", record.get_stem());
  if (record.signature_path)
    files += Html(R"( · <a href="../files/{}">signature</a>)", *record.signature_path);
  for (const auto& path : record.evidence_paths)
    files += Html(R"( · <a href="../files/{}">{}</a>)", path, get_base_name(path));
  add_definition("Evidence", files);
  Html body(R"(<h1>{0}</h1><p><span class="tag {1}">{1}</span> {2}</p>)", record.title, record.verdict,
            record.abstract);
  if (versions[0] != &record)
    body += Html(R"(<p class="notice">There is <a href="{}.html">a newer version</a>.</p>)",
                 versions[0]->get_stem());
  body += Html("<dl>{}</dl>", definitions);
  Html remarks;
  for (const auto& warning : record.review_warnings) remarks += Html("<li>{}</li>", warning);
  if (!remarks.str().empty()) body += Html("<h2>The review's remarks</h2><ul>{}</ul>", remarks);
  body += Html(
      R"(<h2>What was checked</h2><p><a href="../files/{0}">Open it on its own page</a> to read or print it whole.</p><iframe class="render" sandbox title="What was checked" src="../files/{0}"></iframe>)",
      system::percent_encode(record.render_directory + record.render_entrypoint, "/"));
  return render_page(record.title, "../", body);
}

std::string render_feed(std::span<const PublicRecord> records, std::string_view site_url) {
  const std::string base_url =
      site_url.empty() || site_url.ends_with('/') ? std::string(site_url) : std::string(site_url) + "/";
  Html entries;
  for (const auto& record : records.first(std::min(records.size(), kRecordsPerPage))) {
    entries += Html(
        "<entry><id>urn:referee:{0}</id><title>{1}</title><updated>{2}</updated><link "
        "href=\"{3}records/{0}.html\"/><summary>{4}</summary></entry>\n",
        record.get_stem(), escape_control_characters(record.title), record.registered_at.str(), base_url,
        escape_control_characters(record.verdict));
  }
  return Html(R"(<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom"><id>urn:referee:feed:{}</id><title>Registry</title><author><name>Registry</name></author><updated>{}</updated><link rel="self" href="{}feed.xml"/>
{}</feed>
)",
              records.empty() ? "empty" : records.back().id.str(),
              records.empty() ? Instant().str() : records[0].registered_at.str(), base_url, entries)
      .str();
}

}  // namespace

void write_pages(std::span<const PublicRecord> records, std::span<const std::string> key_paths,
                 std::string_view site_url,
                 const std::function<void(const std::string&, std::string_view)>& write_file) {
  std::map<std::string, std::vector<const PublicRecord*>> versions;
  Json index = Json::make_array();
  std::vector<PublicRecord> latest_records;
  for (const auto& record : records) {
    auto& id_versions = versions[record.id.str()];
    id_versions.push_back(&record);
    if (id_versions.size() > 1) continue;
    latest_records.push_back(record);
    index.push_back(
        Json::make_array({record.get_stem(), record.title, record.verdict, record.registered_at.format_date(),
                          join(record.authors, ", "), truncate_utf8(record.abstract, 500)}));
  }
  for (const auto& [id, id_versions] : versions) {
    for (const PublicRecord* record : id_versions)
      write_file(fmt::format("records/{}.html", record->get_stem()),
                 render_record_page(*record, id_versions));
    write_file(fmt::format("records/{}.html", id), render_record_page(*id_versions[0], id_versions));
  }
  write_file("records.js", fmt::format("const records = {};\n", write_json(index, JsonLayout::tree)));
  write_file(
      "search.html",
      render_page(
          "Search the registry", "",
          Html(
              R"(<h1>Search</h1><p id="count" class="quiet" role="status"></p><ul id="found" class="records"></ul>)"
              R"(<noscript>Searching needs JavaScript. <a href="index.html">Browse the records</a> instead.</noscript>)"
              R"(<script src="records.js"></script><script src="search.js"></script>)")));
  write_file("feed.xml", render_feed(records, site_url));
  for (std::size_t i = 0; i == 0 || i * kRecordsPerPage < latest_records.size(); ++i)
    write_file(get_list_page_name(i), render_list_page(latest_records, key_paths, i));
}

}  // namespace referee
