# shellcheck shell=sh

create_package() {
  rm -rf package && cp -R "$SAMPLES/seedling-growth" package
  head -c "$1" /dev/urandom | split --bytes "$2" --suffix-length 4 - package/part-
}

create_package 1G 1G
measure "Verify a 1 GB package of one file" 3 "referee verify package"
measure "sha256sum of that file" 2 "sha256sum package/part-aaaa"
create_package 1G 16M
measure "Verify a 1 GB package of 64 files" 3 "referee verify package"
for files in 10000 100000; do
  create_package $((files * 1024)) 1K
  measure "Verify a package of $files files of 1 KB" 3 "referee verify package"
done
