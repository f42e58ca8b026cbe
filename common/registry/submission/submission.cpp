#include "registry/submission/submission.hpp"

namespace referee::registry {

Submission Submission::from_document(Json document, std::string_view origin) {
  auto submission = from_json<Submission>(document, origin);
  static_cast<SubmissionDetails&>(submission) = read_lenient<SubmissionDetails>(document);
  submission.document = std::move(document);
  return submission;
}

}  // namespace referee::registry
