libraries += {
  'audit/dependencies': {
    'sources': ['control_file', 'imports', 'layer_cache', 'mount', 'policy', 'records'],
    'uses': ['languages/scripts', 'system/sandbox'],
  },
  'audit/installer': {
    'sources': ['conda_solver', 'layers', 'repositories'],
    'uses': ['audit/dependencies', 'system/http'],
  },
  'audit/schema': {
    'sources': ['capture', 'claim_ids', 'claims', 'llm_query', 'numbers', 'plots', 'recomputed'],
    'uses': ['paper/document', 'provenance/packet', 'stats/estimators', 'system/sandbox'],
  },
  'audit/alignment': {
    'sources': [
      'align_sentences', 'align_table', 'align_text', 'alignment', 'block', 'computed_index', 'convert_document',
      'decide_block', 'derived_values', 'grid_slots', 'isolated_cells', 'label', 'label_conflicts', 'matrix',
      'read_output', 'sentence',
      'stale_table', 'table_views', 'value',
    ],
    'uses': ['audit/schema', 'paper/formats', 'paper/tables'],
  },
  'audit/tracing': {
    'sources': ['number_index', 'number_links', 'provenance', 'run_output', 'traced_claim'],
    'uses': ['audit/schema'],
  },
  'audit/peerproof': {'sources': ['artifact', 'bundle', 'manifest'], 'uses': ['audit/tracing', 'provenance/exclusion']},
  'audit/canary': {
    'sources': ['model_changes', 'reruns', 'run_inputs', 'value_changes'],
    'uses': ['audit/peerproof', 'languages/scripts'],
  },
  'audit/verdict': {
    'sources': [
      'account', 'action_builder', 'claim_names', 'collect_evidence', 'compare', 'decide', 'decide_number', 'derive_ledger', 'exhibits', 'explain', 'explain_numbers', 'fixes', 'judge',
      'number_evidence', 'number_fixes', 'run_fixes', 'summary',
    ],
    'uses': ['audit/canary', 'audit/peerproof'],
  },
  'audit/planning': {
    'sources': [
      'approve', 'catalog', 'make_goals', 'manuscript', 'ordering', 'paths', 'placeholders',
      'planned_scripts', 'propose', 'readme', 'repairs', 'steps',
    ],
    'uses': ['audit/peerproof', 'languages/scripts'],
  },
  'audit/documentation': {
    'sources': ['absolute_paths', 'check_builder', 'documentation_checks', 'package_files', 'readme_text'],
    'uses': ['audit/schema', 'languages/scripts'],
  },
  'audit/inspection': {
    'sources': [
      'code_index', 'figure_matching', 'figure_sources', 'figure_status', 'file_checks', 'personal_data', 'software_checks',
    ],
    'uses': ['audit/dependencies', 'audit/documentation', 'audit/planning'],
  },
  'audit/letter': {'sources': ['letter'], 'uses': ['audit/verdict', 'core/html']},
  'audit/admission': {'sources': ['package'], 'uses': ['audit/planning', 'paper/formats', 'system/git']},
  'audit/report': {
    'sources': [
      'audit_record', 'checklists', 'claims', 'context', 'figures', 'flag_hints', 'marked_paper', 'number_list',
      'overview', 'paper_statistics', 'parts', 'report', 'run',
    ],
    'uses': ['audit/verdict', 'core/html'],
  },
  'audit/recompute': {
    'sources': [
      'caveat_search', 'claim_estimate', 'claim_spec', 'convention_search', 'data_caveats', 'data_finder', 'fit_cache',
      'fit_caveats', 'linear_caveats', 'recompute', 'remarks', 'robustness', 'scatter',
    ],
    'uses': ['audit/schema', 'languages/r_formula', 'stats/influence'],
  },
  'audit/matching': {
    'sources': ['claims_text', 'conventions', 'infer', 'match_model'],
    'uses': ['audit/recompute', 'core/yaml'],
  },
}
