#!/bin/bash
# manual.sh REFEREE: print the man page, generated from each command's --help and from the tables in docs/.
set -euo pipefail

referee=$1
docs=${0%/*}/../../docs

# Converts help text to roff. An indented name, two spaces and a description become an item; any other line, a paragraph.
typeset_help() {
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/`/\\(ga/g' | awk '
    /^$/ { print ".PP"; next }
    /^   / { sub(/^ +/, ""); print ".RS\n\\&" $0 "\n.RE"; next }
    match($0, /[^ ]  +/) && /^  / { print ".TP\n\\fB" substr($0, 3, RSTART - 2) "\\fR\n\\&" substr($0, RSTART + RLENGTH); next }
    { sub(/^ +/, ""); print ".PP\n\\&" $0 }'
}

# typeset_table FILE HEADER: print as roff items the rows of the Markdown table in FILE whose first heading is HEADER.
typeset_table() {
  sed -n "/^| $2 |/,/^\$/p" "$docs/$1" | sed -E -e 1,2d -e 's/`//g' -e 's/\[([^]]*)\]\([^)]*\)/\1/g' \
    -e 's/^\| (.*) \| (.*) \|$/  \1  \2/' | typeset_help
}

printf '.TH REFEREE 1 "" "%s"\n' "$("$referee" --version | cut -d ' ' -f 1,2)"
printf '%s\n' .nh '.ad l' '.SH NAME' 'referee \- check a research result, review it and register it' '.SH DESCRIPTION'
"$referee" --help | typeset_help
echo '.SH COMMANDS'
# shellcheck source=tools/install/completion.bash
. "${0%/*}/completion.bash"
for command in $(_referee_list_commands "$referee" | grep -vx tool); do
  echo ".SS $command"
  "$referee" "$command" --help | typeset_help
done
echo '.SH EXIT STATUS'
typeset_table formats.md Exit
echo '.SH ENVIRONMENT'
typeset_table commands.md Name
printf '%s\n' '.SH SEE ALSO' 'The manual is in share/doc/referee, under the same prefix.'
