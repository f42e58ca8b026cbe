libraries += {
  'provenance/manifest': {'sources': ['admission'], 'uses': ['core/tree']},
  'provenance/exclusion': {'sources': ['policy'], 'uses': ['core/regex', 'core/tree']},
  'provenance/packet': {
    'sources': ['integrity', 'local_paths', 'packet', 'receipt', 'stage', 'statement'],
    'uses': ['core/cli', 'provenance/manifest'],
  },
  'provenance/signatures': {'sources': ['envelope', 'keys', 'signed_packet'], 'uses': ['provenance/packet']},
}
