# A library is one object file, so only those marked here may call libcurl or libgit2. Tools that use the others link neither.
libraries += {
  'registry/profile': {'sources': ['options', 'profile', 'repository'], 'uses': ['core/regex', 'core/tree', 'llm/providers']},
  'registry/signer': {'sources': ['signer'], 'uses': ['provenance/signatures', 'registry/profile']},
  'registry/entry': {
    'sources': ['database', 'entry', 'migration', 'native_format', 'proof_fields', 'proof_source', 'validate'],
    'uses': ['audit/schema', 'core/yaml', 'proof/project', 'registry/profile', 'review'],
  },
  'registry/submission': {'sources': ['authorization', 'submission'], 'uses': ['registry/entry']},
  'registry/palomar': {
    'sources': ['entry_format', 'failure_report', 'render', 'repair_fields', 'repair_request', 'report'],
    'uses': ['registry/submission'],
  },
  # libcurl
  'registry/github': {'sources': ['api', 'forks', 'workflows'], 'uses': ['core/archives', 'registry/profile', 'system/http']},
  'registry/zulip': {'sources': ['zulip'], 'uses': ['registry/profile', 'system/http']},
  # libgit2
  'registry/forge': {'sources': ['local_forge', 'sources'], 'uses': ['registry/profile', 'system/git']},
  # Both
  'registry/github_forge': {'sources': ['github_archive', 'github_forge'], 'uses': ['registry/forge', 'registry/github']},
  'registry/state': {
    'sources': [
      'alerts', 'authorized_registration', 'intake', 'public_files', 'pull_request', 'queue', 'registration_stage',
      'registry', 'reservation', 'schedule', 'state_change',
    ],
    'uses': ['registry/github_forge', 'registry/palomar'],
  },
  'registry/metadata_repair': {'sources': ['preflight'], 'uses': ['registry/state']},
}
