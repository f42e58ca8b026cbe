libraries += {
  'paper/document': {
    'sources': ['field', 'grid', 'inventory', 'normalize_text', 'number_text', 'paper', 'printed', 'reading'],
    'uses': ['core/hash', 'core/regex'],
  },
  'paper/formats': {
    'sources': [
      'docx', 'include_loader', 'latex', 'latex_conditionals', 'latex_macro', 'latex_macro_table', 'latex_source',
      'delimited_text', 'element_roles', 'html_parser', 'latex_counters', 'latex_tables', 'markdown_tables', 'markup',
      'markup_table', 'number_format', 'rtf', 'rtf_tables', 'source_encoding', 'spreadsheet', 'table_builder',
      'table_floats', 'table_writer', 'xml_source',
      'latex_vocabulary', 'read_paper', 'readers', 'text',
      'page_layout', 'page_lines', 'page_margins', 'page_words',
      'pdf', 'pdf_bitmap', 'pdf_direction', 'pdf_drawing', 'pdf_glyph_shape', 'pdf_glyph_text', 'pdf_ocr',
      'pdf_ocr_words', 'pdf_programs', 'pdf_signs',
    ],
    'uses': ['data/parsing', 'paper/document', 'system/sandbox'],
    'outside': [pugixml, dependency('gumbo', static: true)],
  },
  'paper/tables': {
    'sources': [
      'build_grid', 'column_inference', 'delimited_tables', 'heading_spans', 'logical_rows', 'number_clusters',
      'parse_cell', 'positioned_tables', 'printed_rows', 'read_grids', 'row_roles', 'run_rows', 'table_evidence',
      'table_phrases', 'table_regions', 'side_captions', 'text_runs', 'unfold_layout',
    ],
    'uses': ['paper/document'],
  },
  'paper/checks': {
    'sources': ['anchor', 'caveats', 'consistency', 'expected_p', 'granularity', 'intervals'],
    'uses': ['paper/document', 'stats/numeric'],
  },
  'paper/extraction': {
    'sources': [
      'list_numbers', 'prose_numbers', 'result_tokens', 'scan', 'sentence_counts', 'sentence_result', 'sentences',
      'statistic_tokens', 'token_cues', 'text_regions', 'unnamed_estimates',
      'standard_error_type', 'table_cells', 'table_checks', 'table_columns', 'table_context', 'table_labels',
      'table_notes', 'table_results', 'table_rows', 'table_statistics',
    ],
    'uses': ['paper/checks', 'paper/tables'],
  },
}
