tools += {
  'system/doctor': {
    'uses': ['llm/engines', 'proof/kernel', 'registry/metadata_repair', 'registry/signer', 'registry/zulip'],
    'sources': ['diagnostic_report', 'registry'],
  },
  'system/sandbox': {'uses': ['provenance/exclusion', 'system/sandbox']},
  'system/unpack': {'uses': ['core/archives', 'data/parsing']},
}
