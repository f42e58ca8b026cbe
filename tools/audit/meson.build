tools += {
  'audit/admit-archive': {'uses': ['audit/admission', 'core/archives'], 'sources': ['package_root']},
  'audit/admit-case': {'uses': ['audit/admission']},
  'audit/admit-commit': {'uses': ['audit/admission', 'registry/palomar', 'registry/state'], 'sources': ['submission']},
  'audit/align-numbers': {
    'uses': ['audit/alignment', 'audit/canary', 'languages/scripts'],
    'sources': ['computed_tables', 'input_search', 'literal_index'],
  },
  'audit/approve-plan': {'uses': ['audit/planning']},
  'audit/build-environment': {'uses': ['audit/installer', 'audit/schema']},
  'audit/environments': {'uses': ['audit/dependencies']},
  'audit/extract-claims': {
    'uses': ['audit/peerproof', 'core/yaml', 'data/formats', 'paper/extraction', 'paper/formats'],
    'sources': ['claims_file', 'paper_search', 'project_paths', 'reading', 'reported'],
  },
  'audit/find-dependencies': {
    'uses': ['audit/dependencies', 'audit/planning', 'core/yaml'],
    'sources': ['manifests'],
    'outside': [toml],
  },
  'audit/investigate': {'uses': ['audit/planning', 'llm/engines'], 'sources': ['plan_request']},
  'audit/judge': {'uses': ['audit/verdict']},
  'audit/lock-dependencies': {
    'uses': ['audit/installer', 'provenance/packet'],
    'sources': ['cran', 'python_index', 'resolution'],
  },
  'audit/match-claims': {'uses': ['audit/matching']},
  'audit/open-audit': {'uses': ['audit/schema', 'proof/project'], 'sources': ['usage']},
  'audit/plan-canary': {
    'uses': ['audit/recompute', 'audit/verdict', 'languages/scripts'],
    'sources': ['editable_table', 'planner', 'stata'],
  },
  'audit/propose-claims': {'uses': ['audit/schema', 'llm/engines', 'paper/extraction'], 'sources': ['proposals']},
  'audit/recompute': {'uses': ['audit/recompute', 'audit/tracing']},
  'audit/report': {
    'uses': ['audit/report', 'paper/formats'],
    'sources': ['figure_images', 'page_images', 'png', 'rasterize'],
    'outside': [dependency('zlib', static: true)],
  },
  'audit/run-case': {
    'uses': ['audit/dependencies', 'audit/planning'],
    'sources': [
      'aliases', 'attempts', 'captured', 'captured_results', 'echoes', 'environment', 'error_message', 'failure_analysis',
      'file_effects', 'file_watch', 'installed_environment', 'libraries', 'read_changes', 'trace', 'trial',
      'variable_table', 'working_copy',
    ],
  },
  'audit/scan': {'uses': ['audit/schema', 'core/html', 'paper/extraction', 'paper/formats'], 'sources': ['json_report', 'listing']},
  'audit/score-plans': {'uses': ['audit/planning', 'core/html']},
  'audit/summarize': {'uses': ['audit/schema', 'core/html', 'proof/project'], 'sources': ['result']},
  'audit/verdict': {'uses': ['audit/report']},
  'audit/write-bundle': {'uses': ['audit/planning']},
}
