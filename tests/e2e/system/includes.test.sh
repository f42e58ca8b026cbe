# shellcheck shell=sh
# tests/check-includes, on a tree with three groups.

# check_header FILE LINE STATUS: the check exits with STATUS if common/FILE consists of LINE.
check_header() {
  mkdir -p common/core common/system common/stats tools
  echo "groups = ['core', 'system', 'stats']" >common/meson.build
  echo "$2" >"common/$1"
  assert_exit "$3" "$TEST_CHECKOUT/tests/check-includes" .
}

test_a_group_may_include_an_earlier_group() {
  check_header system/a.hpp '#include "core/base/error.hpp"' 0
}

test_a_group_may_not_include_a_later_group() {
  check_header core/a.hpp '#include "system/process/child.hpp"' 1
  assert_contains out common/core/a.hpp:1
}

test_stats_may_not_include_system() {
  check_header stats/a.hpp '#include "system/process/child.hpp"' 1
}

test_a_group_may_not_declare_another_namespace() {
  check_header system/a.hpp 'namespace referee::stats {' 1
}
