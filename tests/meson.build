executable(
  'unit',
  files(
    'unit/audit/account_test.cpp',
    'unit/audit/actions_test.cpp',
    'unit/audit/alignment_mutation_test.cpp',
    'unit/audit/alignment_test.cpp',
    'unit/audit/decide_test.cpp',
    'unit/audit/figure_status_test.cpp',
    'unit/audit/matching_test.cpp',
    'unit/audit/methods_test.cpp',
    'unit/audit/number_index_test.cpp',
    'unit/audit/package_checks_test.cpp',
    'unit/audit/peerproof_test.cpp',
    'unit/audit/plan_test.cpp',
    'unit/audit/plots_test.cpp',
    'unit/audit/report_test.cpp',
    'unit/audit/value_changes_test.cpp',
    'unit/core/encoding_test.cpp',
    'unit/core/json_document_test.cpp',
    'unit/core/json_test.cpp',
    'unit/core/regex_test.cpp',
    'unit/core/text_test.cpp',
    'unit/core/yaml_edit_test.cpp',
    'unit/core/yaml_test.cpp',
    'unit/data/confined_parser_test.cpp',
    'unit/paper/cell_test.cpp',
    'unit/paper/grid_test.cpp',
    'unit/paper/formats_test.cpp',
    'unit/paper/consistency_test.cpp',
    'unit/paper/latex_test.cpp',
    'unit/paper/pdf_test.cpp',
    'unit/paper/list_numbers_test.cpp',
    'unit/paper/printed_test.cpp',
    'unit/paper/scan_test.cpp',
    'unit/paper/sentences_test.cpp',
    'unit/paper/standard_error_type_test.cpp',
    'unit/paper/table_statistics_test.cpp',
    'unit/proof/ilean_index_test.cpp',
    'unit/proof/judgement_test.cpp',
    'unit/provenance/receipt_test.cpp',
    'unit/provenance/released_records_test.cpp',
    'unit/registry/submission_test.cpp',
    'unit/review/palomar_rubric_test.cpp',
    'unit/review/review_test.cpp',
    'unit/review/spend_test.cpp',
    'unit/stats/estimator_test.cpp',
    'unit/stats/stats_test.cpp',
    'unit/system/http_server_test.cpp',
    'unit/system/subprocess_test.cpp',
  ),
  dependencies: [
    common['audit/alignment'],
    common['audit/inspection'],
    common['audit/letter'],
    common['audit/matching'],
    common['audit/planning'],
    common['audit/recompute'],
    common['audit/report'],
    common['core/archives'],
    common['core/yaml'],
    common['paper/extraction'],
    common['paper/formats'],
    common['proof/comparison'],
    common['registry/state'],
    common['system/http'],
    dependency('gtest_main'),
    dependency('gmock'),
  ],
  override_options: ['optimization=0'],  # the libraries under test are optimised; the tests compile faster so
)

fakes = {
  'github': files(
    'fakes/github/actions.cpp', 'fakes/github/git.cpp', 'fakes/github/main.cpp', 'fakes/github/pulls.cpp',
    'fakes/github/request.cpp', 'fakes/github/settings.cpp',
  ),
  'provider': 'fakes/provider.cpp',
  'zulip': 'fakes/zulip.cpp',
}
foreach name, sources : fakes
  executable(
    'fake-' + name,
    sources,
    dependencies: [common['core/regex'], common['system/git'], common['system/http']],
    override_options: ['optimization=0'],
  )
endforeach
shared_module('fake-crash', 'fakes/crash.cpp', name_prefix: '')
executable('naming-vectors', 'conformance/naming_vectors.cpp', dependencies: [common['registry/github'], common['registry/palomar']])
executable('bench-kernels', 'bench/kernels.cpp', dependencies: [common['core/cli'], common['stats/numeric']], build_by_default: false)

if compiler.get_id() == 'clang'
  executable(
    'fuzz',
    ['fuzz/targets.cpp', '../tools/review/broker/admission.cpp', '../tools/review/broker/meter.cpp'],
    dependencies: [common['audit/recompute'], common['llm/providers'], common['paper/extraction'], common['paper/formats'], common['proof/comparison'], common['system/http']],
    link_args: '-fsanitize=fuzzer',
    build_by_default: false,
  )
endif
