tools += {
  'proof/check-proof': {
    'uses': ['audit/schema', 'proof/comparison', 'proof/kernel', 'registry/forge'],
    'sources': ['builds', 'lean', 'packages'],
  },
}
