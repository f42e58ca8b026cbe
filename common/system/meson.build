libraries += {
  'system/http': {
    'sources': ['client', 'download', 'encoding', 'server'],
    'uses': ['core/fs'],
    'outside': [boost, dependency('libcurl')],
    'unity': false,
  },
  'system/process': {'sources': ['child', 'program'], 'uses': ['core/fs'], 'outside': [boost]},
  'system/sandbox': {
    'sources': ['bubblewrap', 'limits', 'policy', 'sandbox', 'watchdog'],
    'uses': ['core/cli', 'system/process'],
    'outside': [dependency('libseccomp')],
  },
  'system/git': {
    'sources': ['ignore', 'repository', 'transport'],
    'uses': ['core/tree', 'system/process'],
    'outside': [dependency('libgit2')],
    'unity': false,
  },
}
