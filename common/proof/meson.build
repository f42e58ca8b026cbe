libraries += {
  'proof/project': {
    'sources': ['ilean_index', 'lake_manifest', 'lean_project', 'licence', 'metadata', 'proof_report'],
    'uses': ['core/regex', 'core/tree', 'core/yaml'],
  },
  'proof/comparison': {'sources': ['judgement'], 'uses': ['proof/project']},
  'proof/kernel': {'sources': ['kernel_policy'], 'uses': ['core/fs', 'core/json', 'core/regex']},
}
