tools += {
  'review/broker': {'uses': ['core/hash', 'llm/providers', 'system/http'], 'sources': ['admission', 'meter', 'relay']},
  'review/checklist': {'uses': ['audit/documentation', 'proof/project', 'review'], 'sources': ['proof_rules', 'rules']},
  'review/next-pass': {'uses': ['review']},
  'review/run-engine': {'uses': ['llm/engines', 'review']},
  'review/spend': {'uses': ['review']},
  'review/synthesize': {'uses': ['review']},
}
