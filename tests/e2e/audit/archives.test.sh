# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# Packages that arrive as archives.

get_tree_hash() { referee verify "$1" --json 2>/dev/null | jq -er .source.tree_sha256; }
assert_same_tree() { assert_equal "$(get_tree_hash "$1")" "$(get_tree_hash "$2" || echo error)"; }

# write_tar FILE STATEMENTS: Python statements, in which add(name, data, **attributes) appends an entry.
write_tar() {
  python3 - "$1" <<PYTHON
import io, sys, tarfile
with tarfile.open(sys.argv[1], "w:gz", format=tarfile.PAX_FORMAT) as archive:
    def add(name, data=b"", **attributes):
        entry = tarfile.TarInfo(name)
        entry.size = len(data)
        for key, value in attributes.items():
            setattr(entry, key, value)
        archive.addfile(entry, io.BytesIO(data))
    $2
PYTHON
}

test_each_archive_format_gives_the_tree_of_its_directory() {
  skip_unless_installed bsdtar
  create_study s && echo note >s/données.txt
  for suffix in tar tar.gz tgz tar.bz2 tar.xz tar.zst tar.lz4 tar.lzma tar.Z 7z zip; do
    bsdtar --auto-compress --create --file "s.$suffix" s
    assert_same_tree s "s.$suffix"
  done
}

test_a_rar_archive_gives_the_tree_of_its_directory() {
  create_study s
  python3 - <<'PYTHON'
import pathlib, struct, zlib
def make_block(kind, flags, body):
    header = struct.pack("<BHH", kind, flags, len(body) + 7) + body
    return struct.pack("<H", zlib.crc32(header) & 0xFFFF) + header
archive = b"Rar!\x1a\x07\x00" + make_block(0x73, 0, bytes(6))
for path in pathlib.Path("s").iterdir():
    name, data = bytes(path), path.read_bytes()
    fields = struct.pack("<IIBIIBBHI", len(data), len(data), 3, zlib.crc32(data), 0, 20, 0x30, len(name), 0o100644)
    archive += make_block(0x74, 0x8000, fields + name) + data
pathlib.Path("s.rar").write_bytes(archive + make_block(0x7B, 0, b""))
PYTHON
  assert_same_tree s s.rar
}

test_a_tar_of_the_current_directory_gives_its_tree() {
  create_study s && tar -C s -czf s.tar.gz .
  assert_same_tree s s.tar.gz
}

test_a_claim_finds_a_decomposed_name_in_each_tar_format() {
  create_study s && name=$(printf 'cafe\314\201.csv') && mv s/data.csv "s/$name" && sed -i "s/data.csv/$name/" s/claims.yaml
  for format in gnu pax; do
    tar --format "$format" -cf "$format.tar" s
    assert_exit 0 referee verify "$format.tar" --json
    assert_json '.verdict == "reproduced"'
  done
}

test_nested_wrappers_and_file_manager_metadata_are_removed() {
  create_study outer/inner/s && cp -R outer/inner/s expected
  mkdir -p __MACOSX/outer && touch .DS_Store ._outer outer/Thumbs.db outer/inner/s/._fit.py __MACOSX/outer/._inner
  tar -czf s.tar.gz .DS_Store ._outer __MACOSX outer
  python3 -m zipfile -c s.zip .DS_Store ._outer __MACOSX outer
  for archive in s.tar.gz s.zip; do assert_same_tree expected "$archive"; done
}

test_an_inner_directory_stays_when_given_claims_name_it() {
  create_study top/data && sed 's|data.csv|data/data.csv|' top/data/claims.yaml >claims.yaml && tar -czf s.tgz top
  assert_exit 0 referee verify s.tgz --claims claims.yaml --json
  assert_json '.source.data[0].name == "data/data.csv"'
}

test_an_inner_directory_stays_when_it_is_the_project_path() {
  create_study top/project && python3 -m zipfile -c s.zip top
  assert_exit 0 referee verify s.zip --project-path project --json
  assert_json '.source.claims.name == "project/claims.yaml"'
}

test_an_archive_is_audited_against_its_bundle() {
  create_study s && tar -cJf s.tar.xz s
  assert_exit 0 referee bundle s.tar.xz && mv out bundle.json
  assert_exit 0 referee audit s.tar.xz --bundle bundle.json --json
  assert_json '.verdict == "reproduced" and .source.bundle_sha256 != null'
}

test_an_archive_is_submitted() {
  create_registry && create_study s && tar -czf s.tar.gz s
  assert_exit 0 referee submit s.tar.gz --json
  assert_json '.verdict == "reproduced"'
}

test_links_and_special_files_are_skipped() {
  create_study s && ln -s data.csv s/link && mkfifo s/pipe && tar -czf s.tgz s
  assert_exit 0 referee verify s.tgz --json
  assert_json '.source.skipped | map(.path) | sort == ["link", "pipe"]'
}

test_a_name_that_is_not_utf8_is_skipped() {
  create_study s && touch "s/$(printf 'caf\351')" && tar -czf s.tgz s
  assert_exit 0 referee verify s.tgz --json
  assert_json '.source.skipped[0].reason == "its name is not UTF-8"'
}

test_a_hard_link_becomes_a_copy() {
  create_study s && ln s/data.csv s/copy.csv && tar -czf s.tgz s
  assert_same_tree s s.tgz
}

test_a_hard_link_to_a_file_outside_the_archive_is_skipped() {
  echo outside >outside.txt
  write_tar s.tgz "add('a.txt'); add('link', type=tarfile.LNKTYPE, linkname='$HOME/outside.txt')"
  assert_exit 1 referee verify s.tgz --json
  assert_json '.source.files == 1 and .source.skipped[0].path == "link"'
}

test_a_path_that_leaves_the_archive_is_rejected() {
  for path in ../escaped a/../../escaped "$HOME/escaped"; do
    write_tar s.tgz "add('$path')"
    assert_error_code archive.invalid referee verify s.tgz
    assert_contains err 'leaves the archive'
  done
  assert_equal "$(find . -name escaped)" ''
}

test_a_path_through_a_link_is_rejected() {
  mkdir outside
  write_tar s.tgz "add('link', type=tarfile.SYMTYPE, linkname='$HOME/outside'); add('link/escaped')"
  assert_error_code archive.invalid referee verify s.tgz
  assert_equal "$(ls outside)" ''
}

test_a_duplicate_name_is_rejected() {
  write_tar s.tgz "add('a.csv'); add('./a.csv')"
  assert_error_code archive.invalid referee verify s.tgz
  assert_contains err '`a.csv` is the name of more than one entry'
}

test_an_archive_beyond_the_compression_ratio_is_rejected() {
  mkdir s && truncate -s 300M s/zeros && tar --sparse -czf s.tgz s
  assert_error_code archive.invalid referee verify s.tgz
  assert_contains err 'expands to more than 256'
}

test_copies_of_hard_links_count_towards_the_size_limit() {
  write_tar s.tgz "add('a', bytes(600_000)); add('b', type=tarfile.LNKTYPE, linkname='a')"
  assert_error_code archive.invalid referee verify s.tgz --max-bytes 1M
  assert_contains err 'expands to more than'
}

test_an_archive_beyond_the_file_limit_is_rejected() {
  create_study s && tar -czf s.tgz s
  assert_error_code archive.invalid referee verify s.tgz --max-files 3
  assert_contains err 'more than 3 entries'
}

test_a_truncated_archive_is_rejected() {
  create_study s && seq 100000 >s/numbers.txt && tar -czf complete.tgz s
  for byte_count in 5 100 100000; do
    head -c "$byte_count" complete.tgz >s.tgz
    assert_error_code archive.invalid referee verify s.tgz
  done
}
