# Headers only: its shared library would load a second C++ runtime.
toml = dependency('tomlplusplus').partial_dependency(includes: true)

# Each tool's directory, the libraries that it uses, and its sources besides main.cpp.
tools = {}
foreach group : ['audit', 'proof', 'review', 'registry', 'packet', 'system', 'web']
  subdir(group)
endforeach

# Loading the shared libcrypto takes as long as the rest of a small stage, so the stages of `verify` link Debian's static one. They
# use only its SHA-256 and Base64; tools that sign or use TLS keep the shared library and its updates. It adds 4 MB to an executable.
# It must precede the other dependencies, so that --as-needed drops the shared one.
static_libcrypto = dependency('libcrypto', static: true)
verify_stages = ['open-audit', 'admit-case', 'extract-claims', 'recompute', 'judge', 'report', 'verdict']

# Static, so that nothing inside the sandbox is loaded before it has given up root. Nor could it write
# coverage counts there.
programs = [
  executable('sandbox-entry', 'system/sandbox-entry/main.cpp', include_directories: common_headers, link_args: '-static',
             cpp_args: '-fno-profile-arcs'),
]

# Every executable is built in this directory, whatever its group.
foreach directory, tool : tools
  sources = []
  foreach source : ['main'] + tool.get('sources', [])
    sources += directory / source + '.cpp'
  endforeach
  name = directory.split('/')[1]
  dependencies = (name in verify_stages ? [static_libcrypto] : []) + tool.get('outside', [])
  foreach used : tool['uses']
    dependencies += common[used]
  endforeach
  programs += executable(name, sources, dependencies: dependencies)
endforeach
