libraries += {
  'review/rubrics': {'sources': ['rubric'], 'uses': ['core/json']},
  'review/palomar': {'sources': ['legacy_answers', 'rubric'], 'uses': ['llm/providers', 'review/rubrics']},
  'review': {
    'sources': [
      'answer_schema', 'answer_validator', 'answers', 'calls', 'derive_review', 'evidence', 'inputs', 'load_rubric', 'prompt',
      'review_context', 'spend',
    ],
    'uses': ['core/schema', 'llm/providers', 'provenance/packet', 'review/palomar', 'system/sandbox'],
  },
}
