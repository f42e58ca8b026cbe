# shellcheck shell=sh
# Tree hashes, fork names, identity paths and tree addresses, each beside the result that it must give.
"$BUILD/tests/naming-vectors" "$CORPUS/palomar/naming-vectors.json"
