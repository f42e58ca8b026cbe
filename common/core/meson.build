libraries += {
  'core/base': {
    'sources': ['base64', 'environment', 'error', 'format', 'instant', 'interrupt', 'names', 'parallel', 'text', 'unicode'],
    'outside': [fmt, dependency('threads'), dependency('libcrypto'), dependency('libutf8proc')],
  },
  'core/fs': {'sources': ['cache', 'directory', 'file'], 'uses': ['core/base']},
  'core/html': {'sources': ['html', 'text_table'], 'uses': ['core/base']},
  'core/json': {
    'sources': ['json', 'parse', 'record', 'write'],
    'uses': ['core/base'],
    'outside': [dependency('nlohmann_json')],
  },
  'core/regex': {'sources': ['regex'], 'uses': ['core/base'], 'outside': [dependency('libpcre2-8')]},
  'core/hash': {'sources': ['openssl_error', 'sha256'], 'uses': ['core/json'], 'outside': [dependency('libcrypto')]},
  'core/cli': {
    'sources': ['args', 'output', 'tool'],
    'uses': ['core/fs', 'core/json'],
    'outside': [dependency('CLI11')],
  },
  'core/schema': {'sources': ['schema'], 'uses': ['core/json', 'core/regex']},
  'core/yaml': {
    'sources': ['edit', 'write', 'yaml'],
    'uses': ['core/json', 'core/regex'],
    'outside': [dependency('yaml-0.1')],
  },
  'core/tree': {'sources': ['files', 'inventory', 'lfs', 'tree'], 'uses': ['core/fs', 'core/hash']},
  'core/archives': {
    'sources': ['archive', 'zip'],
    'uses': ['core/tree'],
    'outside': [dependency('libarchive'), dependency('libzip')],
    'unity': false,
  },
}
