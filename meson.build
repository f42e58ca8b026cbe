project(
  'referee',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  # One translation unit for each library and tool nearly halves the build.
  default_options: ['optimization=2', 'debug=false', 'warning_level=2', 'b_ndebug=true', 'unity=on', 'unity_size=100'],
)

compiler = meson.get_compiler('cpp')
# Clang builds only the fuzzers.
if compiler.version().version_compare(compiler.get_id() == 'clang' ? '< 22' : '< 16')
  error('referee needs GCC 16, and this is @0@. Unset CXX, and run `make clean` and `make`.'.format(compiler.version()))
endif
add_project_arguments(
  '--std=c++23',  # which Debian 12's Meson cannot name; it warns of the usual spelling
  '-DREFEREE_VERSION="@0@"'.format(meson.project_version()),
  '-ffunction-sections',
  '-fstack-protector-strong',
  '-ffp-contract=off',  # the same digits on every processor
  '-Wconversion',
  '-Wno-sign-conversion',
  '-Wno-missing-field-initializers',  # designated initializers leave the rest at their defaults on purpose
  language: 'cpp',
)
# The C++ runtime is static, because GCC 16's is newer than the system's. Meson passes --as-needed, so a tool loads only the
# shared libraries that it calls.
add_project_link_arguments(
  '-static-libstdc++',
  '-static-libgcc',
  '-Wl,--gc-sections,--exclude-libs,libstdc++.a',
  language: 'cpp',
)
# The build's bytes are those that are installed, so that one manifest holds for both. -Ddebug=true keeps symbols.
if not get_option('debug')
  add_project_link_arguments('-s', language: 'cpp')
endif

subdir('common')
subdir('tools')
programs += executable(
  'referee',
  'tools/referee/main.cpp',
  dependencies: [static_libcrypto, common['core/cli'], common['provenance/manifest']],
)
manifest = custom_target(
  'manifest',
  input: programs,
  output: 'SHA256SUMS',
  command: [files('tools/install/seal.sh'), '.', '@INPUT@'],
  build_always_stale: true,
  build_by_default: true,
)
alias_target('programs', manifest)
subdir('tests')
