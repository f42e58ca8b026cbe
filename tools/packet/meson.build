tools += {
  'packet/admit-build': {'uses': ['core/cli', 'provenance/manifest']},
  'packet/digest': {'uses': ['core/cli', 'core/hash']},
  'packet/replay': {'uses': ['audit/verdict', 'proof/comparison', 'proof/kernel', 'provenance/signatures', 'review']},
  'packet/sign': {'uses': ['provenance/signatures']},
}
