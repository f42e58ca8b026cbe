libraries += {
  'llm/providers': {'sources': ['catalogue', 'engine_config', 'secrets', 'usage_limits'], 'uses': ['core/cli']},
  'llm/engines': {
    'sources': ['broker_process', 'claude', 'client', 'codex', 'engine', 'responses'],
    'uses': ['core/schema', 'llm/providers', 'system/http', 'system/sandbox'],
    'unity': false,  # only responses.cpp calls libcurl
  },
}
