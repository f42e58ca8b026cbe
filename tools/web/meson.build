tools += {
  'web/serve': {
    'uses': ['audit/dependencies', 'audit/report', 'core/archives', 'provenance/manifest', 'system/http'],
    'sources': ['audit_status', 'audits', 'background_audits', 'call', 'gate', 'pipeline', 'registry_pages', 'store', 'upload'],
  },
  'web/site': {'uses': ['audit/report', 'registry/state'], 'sources': ['pages', 'public_record']},
}
