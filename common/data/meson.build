libraries += {
  'data': {'sources': ['numbers', 'table'], 'uses': ['core/base'], 'vectorized': true},
  'data/parsing': {
    'sources': ['confined_parser', 'csv_scanner', 'encoding', 'unpack', 'workbook'],
    'uses': ['core/tree', 'data', 'system/sandbox'],
    'outside': [pugixml],
    'vectorized': true,
  },
  'data/formats': {
    'sources': [
      'csv', 'csv_block', 'csv_layout', 'data_file', 'decimal', 'decompression', 'formats', 'r_data', 'readstat',
      'readstat_child', 'text_column', 'whitespace', 'xls', 'xlsx',
    ],
    'uses': ['data/parsing'],
    'outside': [compiler.find_library('readstat')],
    'vectorized': true,
  },
}
