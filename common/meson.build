# Headers only: base/format.cpp compiles what fmt needs.
fmt = dependency('fmt').partial_dependency(includes: true)
boost = dependency('boost', modules: ['filesystem'], static: true)
# Its shared library would load a second C++ runtime.
pugixml = dependency('pugixml', static: true)

# Each directory is one static library, which may use only those before it. tests/check-includes reads this order.
groups = ['core', 'system', 'provenance', 'data', 'stats', 'languages', 'paper', 'llm', 'audit', 'proof', 'review', 'registry']
libraries = {}
foreach group : groups
  subdir(group)
endforeach

common = {}
common_headers = include_directories('.')
foreach name, library : libraries
  sources = []
  foreach source : library['sources']
    sources += name / source + '.cpp'
  endforeach
  dependencies = library.get('outside', [])
  foreach used : library.get('uses', [])
    dependencies += common[used]
  endforeach
  flags = library.get('vectorized', false) ? ['-ftree-vectorize', '-fno-math-errno', '-fno-trapping-math', '-Wno-psabi'] : []
  # With 'unity': false each source is a separate object, so a tool loads only the shared libraries of the sources that it calls.
  options = library.get('unity', true) ? [] : ['unity=off']
  archive = static_library(name.underscorify(), sources, dependencies: dependencies, cpp_args: flags, override_options: options)
  common += {name: declare_dependency(link_with: archive, dependencies: dependencies, include_directories: common_headers)}
endforeach
