# shellcheck shell=sh disable=SC2016 # single quotes hold jq filters
# The data files that a claim can name. Each test rewrites the data of `study`.

set_data_file() { sed -i "s|data: .*|data: $1|" s/claims.yaml; }
assert_reproduced() {
  set_data_file "$1"
  assert_exit 0 referee verify s --json
  assert_json '.claims[0] | .verdict == "reproduced" and (.recomputed.estimate - 2.004762 | fabs) < 1e-6'
}
# assert_unverifiable FILE TEXT: the explanation contains TEXT.
assert_unverifiable() {
  set_data_file "$1"
  assert_exit 1 referee verify s --json
  assert_json ".claims[0] | .verdict == \"unverifiable\" and (.explanation | contains(\"$2\"))"
}
# write_accented_study ENCODING: the outcome's name is not ASCII.
write_accented_study() {
  create_study s && sed -i 's/formula: crop/formula: récolte/' s/claims.yaml
  sed s/crop/récolte/ s/data.csv | iconv -t "$1" >s/encoded.csv
}
# write_xls: s/data.xls, with the table on its second sheet, below a title, and one outcome as a formula.
write_xls() {
  /usr/bin/python3 -c 'import xlrd, xlwt' || skip_unless_installed "python3-xlrd and python3-xlwt"
  /usr/bin/python3 - <<'PYTHON'
import csv, io, struct, xlwt
workbook = xlwt.Workbook()
workbook.add_sheet("Notes").write(0, 0, "Invented data")
sheet = workbook.add_sheet("Data")
sheet.write(0, 0, "Table 1")
for row_index, row in enumerate(csv.reader(open("s/data.csv"))):
    for column_index, text in enumerate(row):
        value = xlwt.Formula("17 + 0.2") if text == "17.2" else float(text) if text[0].isdigit() else text
        sheet.write(row_index + 2, column_index + 1, value)
workbook.save(buffer := io.BytesIO())
# xlwt does not calculate, so the formula's stored result is patched in.
open("s/data.xls", "wb").write(buffer.getvalue().replace(struct.pack("<Q", 0xFFFF000000000003), struct.pack("<d", 17.2)))
PYTHON
}
write_lfs_pointer() { printf 'version https://git-lfs.github.com/spec/v1\noid sha256:%064d\nsize 1234567\n' 0 >"$1"; }
# audit_with_reader FILE EXPRESSION: fit.py takes its (rain, crop) pairs from that Python expression.
audit_with_reader() {
  set_data_file "$1"
  printf 'import gzip, statistics\nprint("slope", statistics.linear_regression(*zip(*%s)).slope)\n' "$2" >s/fit.py
  assert_exit 0 referee audit s --json
}

test_compressed_text_is_read() {
  skip_unless_installed bsdtar && create_study s
  for entry in gz:gzip bz2:bzip2 xz:xz zst:zstd; do
    bsdtar --create --format raw "--${entry#*:}" --file "s/data.csv.${entry%:*}" s/data.csv
    assert_reproduced "data.csv.${entry%:*}"
  done
}

test_every_member_of_a_concatenated_gzip_file_is_read() {
  create_study s && { head -n 4 s/data.csv | gzip && tail -n +5 s/data.csv | gzip; } >s/data.csv.gz
  assert_reproduced data.csv.gz
}

test_a_zip_of_one_file_is_read() {
  create_study s && python3 -m zipfile -c s/data.zip s/data.csv
  assert_reproduced data.zip
}

test_a_zip_of_several_files_is_unverifiable() {
  create_study s && python3 -m zipfile -c s/data.zip s/data.csv s/LICENSE
  assert_unverifiable data.zip 'contains 2 files'
}

test_a_truncated_gzip_file_is_unverifiable() {
  create_study s && gzip <s/data.csv | head -c -20 >s/data.csv.gz
  assert_unverifiable data.csv.gz 'cannot be decompressed'
}

test_a_compressed_file_beyond_the_ratio_limit_is_unverifiable() {
  create_study s && head -c 30M /dev/zero | gzip >member.gz
  for _ in $(seq 9); do cat member.gz; done >s/data.csv.gz
  assert_unverifiable data.csv.gz 'expands to more than 256'
}

test_space_separated_text_is_read() {
  create_study s && tr , ' ' <s/data.csv >s/data.dat
  assert_reproduced data.dat
}

test_aligned_columns_below_a_title_are_read() {
  create_study s && { echo 'The crop and the rain of each plot' && awk -F , '{printf "%6s %6s\t%6s \r\n", $1, $2, $3}' s/data.csv; } >s/data.dat
  assert_reproduced data.dat
}

test_row_names_and_quoted_fields_of_write_table_are_read() {
  create_study s
  awk -F , 'NR == 1 {print "\"plot\" \"rain\" \"crop\""} NR > 1 {printf "\"%d\" \"plot \\\"%s\\\" x\" %s %s\n", NR, $1, $2, $3}' s/data.csv >s/data.txt
  assert_reproduced data.txt
}

test_a_commented_header_of_savetxt_is_read() {
  create_study s && cut -d , -f 2- s/data.csv | tr , ' ' | sed '1s/^/# /' >s/data.dat
  assert_reproduced data.dat
}

test_a_blank_cell_in_space_separated_text_is_unverifiable() {
  create_study s && sed 's/^c,3,/c,,/' s/data.csv | tr , ' ' >s/data.dat
  assert_unverifiable data.dat '4 of data.dat has 2 fields where the header has 3'
}

test_unquoted_spaces_in_most_rows_are_reported_by_line() {
  create_study s && tr , ' ' <s/data.csv | sed '2,$s/^/the north /' >s/data.dat
  assert_unverifiable data.dat '2 of data.dat has 5 fields where the header has 3'
}

test_xls_is_read_with_the_results_of_its_formulas() {
  create_study s && write_xls
  assert_reproduced data.xls
}

test_a_truncated_xls_file_is_unverifiable() {
  create_study s && write_xls && truncate -s 1000 s/data.xls
  assert_unverifiable data.xls 'cannot read data.xls'
}

test_spss_portable_is_read_without_its_missing_values() {
  create_study s && cp "$TEST_CHECKOUT/tests/fixtures/data/crops.por" s
  assert_reproduced crops.por
}

test_a_compressed_binary_format_is_read() {
  create_study s && gzip <"$TEST_CHECKOUT/tests/fixtures/data/crops.por" >s/crops.por.gz
  assert_reproduced crops.por.gz
}

test_a_truncated_spss_portable_file_is_never_read_in_part() {
  create_study s
  for byte_count in $(seq 480 7 "$(grep -bo ZZ "$TEST_CHECKOUT/tests/fixtures/data/crops.por" | tail -n 1 | cut -d : -f 1)"); do
    head -c "$byte_count" "$TEST_CHECKOUT/tests/fixtures/data/crops.por" >s/crops.por && set_data_file crops.por
    referee verify s --json >out 2>err || true
    assert_json '.verdict == "unverifiable" or .claims[0].recomputed.n == 8'
  done
}

test_sas_transport_is_read() {
  skip_unless_installed Rscript && { Rscript -e 'library(haven)' || skip_unless_installed r-cran-haven; }
  create_study s && Rscript -e 'haven::write_xpt(read.csv("s/data.csv"), "s/data.xpt")'
  assert_reproduced data.xpt
}

test_a_header_that_is_not_utf8_is_named_as_the_cause() {
  write_accented_study latin1
  assert_unverifiable encoded.csv 'is not UTF-8. Declare'
}

test_utf16_is_named_as_the_cause() {
  write_accented_study UTF-16
  assert_unverifiable encoded.csv 'encoding: UTF-16'
}

test_a_label_that_is_not_utf8_is_named_as_the_cause() {
  create_study s && printf 'caf\351,9,19\n' >>s/data.csv && echo '    subset: plot != "café"' >>s/claims.yaml
  assert_unverifiable data.csv 'which is not UTF-8. Declare'
}

test_a_declared_encoding_is_converted() {
  for encoding in latin1 windows-1252 macintosh UTF-16 GB18030; do
    write_accented_study "$encoding" && echo "encoding: $encoding" >>s/claims.yaml
    assert_reproduced encoded.csv
  done
}

test_the_encoding_of_a_claim_overrides_that_of_the_file() {
  write_accented_study latin1 && printf '    encoding: latin1\nencoding: UTF-16\n' >>s/claims.yaml
  assert_reproduced encoded.csv
}

test_an_encoding_applies_after_decompression() {
  write_accented_study UTF-16 && gzip s/encoded.csv && echo 'encoding: UTF-16' >>s/claims.yaml
  assert_reproduced encoded.csv.gz
}

test_an_encoding_applies_to_an_old_stata_file() {
  skip_unless_installed Rscript && create_study s
  Rscript -e 'd <- rbind(read.csv("s/data.csv"), list("QQQ", 9, 99)); foreign::write.dta(d, "s/data.dta")'
  LC_ALL=C sed -i 's/QQQ/\xe4\xee\xec/' s/data.dta
  printf '    subset: plot != "дом"\nencoding: windows-1251\n' >>s/claims.yaml
  assert_reproduced data.dta
}

test_bytes_that_are_invalid_in_the_declared_encoding_are_located() {
  create_study s && printf 'caf\351,9,19\n' >>s/data.csv && echo 'encoding: ascii' >>s/claims.yaml
  assert_unverifiable data.csv '10 of data.csv is not valid in the declared encoding'
}

test_an_unknown_or_lossy_encoding_is_rejected() {
  for encoding in no-such-encoding ascii//IGNORE; do
    create_study s && echo "encoding: $encoding" >>s/claims.yaml
    assert_error_code claims.invalid referee verify s
    assert_contains err "cannot be \`$encoding\`"
  done
}

test_a_path_in_the_other_unicode_form_is_resolved() {
  composed=$(printf 'caf\303\251') decomposed=$(printf 'cafe\314\201')
  create_study s && mv s/data.csv "s/$decomposed.csv" && mv s/README.md "s/$composed.md"
  sed -i "s/README/$decomposed/" s/claims.yaml
  assert_reproduced "$composed.csv"
  assert_json ".source.paper.name == \"$composed.md\""
}

test_an_lfs_pointer_is_named_in_the_claim() {
  create_study s
  for file in data.csv data.dta data.csv.gz; do
    write_lfs_pointer "s/$file"
    assert_unverifiable "$file" "$file is a Git LFS pointer"
  done
}

test_an_lfs_pointer_is_a_warning_at_admission() {
  create_study s && write_lfs_pointer s/raw.rds
  assert_reproduced data.csv
  assert_json 'any(.timeline[]; .stage == "admit-case" and .status == "warning" and (.title | contains("1 Git LFS pointer")) and (.detail | contains("raw.rds")))'
}

test_an_lfs_pointer_is_named_as_the_paper() {
  create_study s && write_lfs_pointer s/README.md
  assert_reproduced data.csv
  assert_json '.paper.read.unread | contains("Git LFS pointer")'
}

test_an_lfs_pointer_is_rejected_as_the_source() {
  write_lfs_pointer package.zip
  assert_error_code source.lfs_pointer referee verify package.zip
}

test_the_canary_changes_space_separated_text() {
  create_study s && tr , ' ' <s/data.csv >s/data.dat
  audit_with_reader data.dat '[map(float, line.split()[1:]) for line in list(open("data.dat"))[1:]]'
  assert_json '.claims[0].canary.outcome == "moved"'
}

test_the_canary_preserves_column_positions_in_aligned_text() {
  create_study s && awk -F , '{printf "%4s %5s %5s\n", $1, $3, $2}' s/data.csv >s/data.dat
  audit_with_reader data.dat '[(float(line[11:16]), float(line[5:10])) for line in list(open("data.dat"))[1:]]'
  assert_json '.claims[0].canary.outcome == "moved"'
  assert_equal "$(awk '{print length}' "$(jq -r .packet out)/canary-data/data.dat" | sort -u)" 16
}

test_the_canary_does_not_change_a_compressed_file() {
  create_study s && gzip s/data.csv
  audit_with_reader data.csv.gz '[map(float, line.split(",")[1:]) for line in list(gzip.open("data.csv.gz", "rt"))[1:]]'
  assert_json '.canary_changes == [] and .claims[0].canary.outcome == "does-not-apply"'
}

test_the_canary_does_not_change_utf16() {
  create_study s && iconv -t UTF-16 s/data.csv >s/wide.csv && echo 'encoding: UTF-16' >>s/claims.yaml
  audit_with_reader wide.csv '[map(float, line.split(",")[1:]) for line in list(open("wide.csv", encoding="utf-16"))[1:]]'
  assert_json '.canary_changes == [] and .claims[0].canary.outcome == "does-not-apply"'
}

test_a_typed_result_is_not_reproduced_from_a_compressed_file() {
  create_study s && gzip s/data.csv && set_data_file data.csv.gz
  printf 'open("data.csv.gz", "rb").read()\nprint("slope", 2.004762)\n' >s/fit.py
  assert_exit 1 referee audit s --json
  assert_json '.claims[0].explanation | contains("typed in fit.py")'
}

# write_with_haven FUNCTION FILE [R_CODE]: writes the study's data frame `d`, after R_CODE, to s/FILE.
write_with_haven() {
  skip_unless_installed Rscript && { Rscript -e 'library(haven)' || skip_unless_installed r-cran-haven; }
  create_study s && Rscript -e "d <- read.csv('s/data.csv'); ${3:-NULL}; haven::$1(d, 's/$2')" >/dev/null
}

# write_xlsx CELLS: s/data.xlsx. CELLS is a Python expression for the rain of a row, given `rain`.
write_xlsx() {
  python3 - "$1" <<'PYTHON'
import csv, sys, zipfile
def format_cell(value):
    return f'<c t="inlineStr"><is><t>{value}</t></is></c>' if isinstance(value, str) else f"<c><v>{value}</v></c>"
rows = [("rain", "crop")] + [(eval(sys.argv[1], {"rain": int(row["rain"])}), float(row["crop"])) for row in csv.DictReader(open("s/data.csv"))]
with zipfile.ZipFile("s/data.xlsx", "w") as book:
    book.writestr("xl/_rels/workbook.xml.rels", '<Relationships><Relationship Id="a" Type="x/worksheet" Target="sheet.xml"/></Relationships>')
    book.writestr("xl/workbook.xml", '<workbook><sheets><sheet name="Data" id="a"/></sheets></workbook>')
    book.writestr("xl/sheet.xml", "<worksheet><sheetData>" + "".join(f"<row>{''.join(map(format_cell, row))}</row>" for row in rows) + "</sheetData></worksheet>")
PYTHON
}

test_sas7bdat_is_read_without_bubblewrap() {
  write_with_haven write_sas data.sas7bdat && set_data_file data.sas7bdat
  assert_exit 0 env PATH=/nowhere "$TEST_ROOT/referee" verify s --json
  assert_json '.claims[0].recomputed.estimate - 2.004762 | fabs < 1e-6'
}

test_the_encoding_that_a_sas_file_declares_is_converted() {
  write_with_haven write_sas data.sas7bdat 'd <- rbind(d, list("QQQ", 9, 99))'
  # Byte 70 is the encoding, and 61 is windows-1251.
  printf '\075' | dd of=s/data.sas7bdat bs=1 seek=70 conv=notrunc status=none
  LC_ALL=C sed -i 's/QQQ/\xe4\xee\xec/' s/data.sas7bdat
  echo '    subset: plot != "дом"' >>s/claims.yaml
  assert_reproduced data.sas7bdat
}

test_a_stata_file_of_many_blocks_is_read_in_order() {
  write_with_haven write_dta data.dta 'd <- data.frame(rain = 1:60001, plot = c("a", "b", "c")[1 + (1:60001 > 40000)]); d$crop <- 2 * d$rain + d$rain %% 2'
  echo 'claims: [{id: a, data: data.dta, method: ols, formula: crop ~ rain, subset: plot == "b", reported: {estimate: "2.00000", n: 20001}}]' >s/claims.yaml
  assert_exit 0 referee verify s
}

test_truncated_binary_files_are_unverifiable() {
  for entry in write_dta:data.dta write_sav:data.sav write_sas:data.sas7bdat; do
    write_with_haven "${entry%:*}" "${entry#*:}"
    truncate -s -100 "s/${entry#*:}"
    assert_unverifiable "${entry#*:}" "${entry#*:} cannot be read"
  done
}

test_codes_with_one_value_label_are_one_level() {
  write_with_haven write_dta data.dta 'd$kind <- haven::labelled(c(2, 2, 3, 3, 4, 4, 4, 3), c(Other = 1, Daily = 2, Other = 3, Other = 4))'
  echo 'claims: [{id: a, data: data.dta, method: ols, formula: crop ~ as_factor(kind), term: as_factor(kind)Daily, reported: {estimate: "-8.033", df: 6}}]' >s/claims.yaml
  assert_exit 0 referee verify s
}

test_an_xlsx_text_cell_with_an_ambiguous_point_is_unverifiable() {
  create_study s && write_xlsx 'f"{rain}.125"'
  assert_unverifiable data.xlsx '2 of data.xlsx has `1.125` in the column `rain`, where the mark could be for thousands'
}

test_an_xlsx_numeric_cell_with_three_decimals_is_a_number() {
  create_study s && write_xlsx 'rain + 0.125'
  assert_reproduced data.xlsx
}

test_an_xlsx_numeric_cell_beside_a_decimal_comma_is_not_read_as_thousands() {
  create_study s && write_xlsx 'rain + 0.125 if rain > 1 else "1,12"'
  assert_unverifiable data.xlsx 'has `1,12` in the column `rain`'
}

test_a_point_beside_a_column_of_decimal_commas_is_ambiguous() {
  create_study s && awk -F , 'NR > 1 {$2 = $2 ".125"; sub(/\./, ",", $3)} {print $2 "\t" $3}' s/data.csv >s/data.tsv
  assert_unverifiable data.tsv 'could be for thousands'
}

test_a_binary_file_is_not_parsed_where_it_cannot_be_confined() {
  write_with_haven write_sas data.sas7bdat && set_data_file data.sas7bdat
  # Runs its arguments under a filter that refuses further filters, as some containers do.
  cat >refuse_seccomp.py <<'PYTHON'
import ctypes, errno, os, sys
library = ctypes.CDLL("libseccomp.so.2")
library.seccomp_init.restype = ctypes.c_void_p
ALLOW, ERRNO = 0x7FFF0000, 0x50000
context = ctypes.c_void_p(library.seccomp_init(ALLOW))
for name in (b"seccomp", b"prctl"):
    assert library.seccomp_rule_add(context, ERRNO | errno.EPERM, library.seccomp_syscall_resolve_name(name), 0) == 0
assert library.seccomp_load(context) == 0
os.execvp(sys.argv[1], sys.argv[1:])
PYTHON
  assert_error_code data.no_seccomp python3 refuse_seccomp.py referee verify s
}
