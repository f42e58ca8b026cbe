libraries += {
  'languages/scripts': {
    'sources': [
      'call_sites', 'command_trace', 'documents', 'file_names', 'makefile', 'package_path', 'policy', 'script',
      'script_facts', 'script_graph', 'script_index',
    ],
    'uses': ['core/regex', 'core/tree'],
  },
  'languages/r_formula': {
    'sources': ['evaluate', 'evaluate_precisely', 'expression', 'formula', 'functions', 'parsed_model'],
    'uses': ['data/formats', 'stats/design'],
    'vectorized': true,
  },
}
