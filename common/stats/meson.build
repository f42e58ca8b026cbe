libraries += {
  'stats/numeric': {
    'sources': ['columns', 'distributions', 'kernels', 'least_squares', 'linear_algebra', 'quad', 'spearman', 'whitening'],
    'uses': ['data'],
    'outside': [dependency('eigen3', include_type: 'system')],
    'vectorized': true,
  },
  'stats/design': {
    'sources': ['absorption', 'design', 'frame_builder', 'groups', 'model_frame', 'model_spec', 'moments', 'variable_list'],
    'uses': ['stats/numeric'],
    'vectorized': true,
  },
  'stats/estimators': {
    'sources': [
      'anova', 'chi_square', 'correlation', 'glm_family', 'glm_likelihood', 'iv', 'linear_fit', 'logit', 'ols', 'poisson',
      'precise_fit', 'probit', 'registry', 'summary', 't_test',
    ],
    'uses': ['stats/design'],
    'vectorized': true,
  },
  'stats/covariance': {
    'sources': ['covariance_matrix', 'covariance_spec', 'sandwich'],
    'uses': ['stats/estimators'],
    'vectorized': true,
  },
  'stats/postestimation': {'sources': ['fitted_model', 'hypothesis_test'], 'uses': ['stats/covariance']},
  'stats/influence': {
    'sources': ['leave_clusters_out', 'leave_one_out', 'linear_influence', 'overturning_subset', 'refitter', 'row_influence'],
    'uses': ['stats/postestimation'],
    'vectorized': true,
  },
}
