# shellcheck shell=bash
# Bash completion for referee, generated from its --help output.

_referee_list_commands() {
  "$1" --help | grep -oP '^  (?!referee )\K[a-z-]+(, [a-z-]+)?' | tr -d ,
}

_referee() {
  local word=${COMP_WORDS[COMP_CWORD]} previous_word=${COMP_WORDS[COMP_CWORD - 1]} subcommand=() choices i
  for ((i = 1; i < COMP_CWORD; i++)); do
    case ${COMP_WORDS[i]} in
      --work-dir | --registry) i=$((i + 1)) ;;
      -*) ;;
      *) [[ ${#subcommand[@]} -eq 0 || ${subcommand[*]} == tool ]] && subcommand+=("${COMP_WORDS[i]}") ;;
    esac
  done
  if [[ $word == -* ]]; then
    choices=$("$1" "${subcommand[@]}" --help 2>/dev/null | grep -oP -- '^  \K--[a-z-]+')
    [[ ${#subcommand[@]} -gt 0 ]] || choices='--help --registry --version --work-dir'
  elif [[ $previous_word == --fail-on ]]; then
    choices='failed unverifiable fragile regenerated'
  elif [[ $previous_word == --engine ]]; then
    choices=$("$1" "${subcommand[@]}" --help 2>/dev/null | grep '^  --engine ' | grep -owE 'checklist|codex|claude|command')
  elif ((i > COMP_CWORD)); then
    choices=
  elif [[ ${#subcommand[@]} -eq 0 ]]; then
    choices=$(_referee_list_commands "$1")
  elif [[ ${subcommand[*]} == tool ]]; then
    choices=$("$1" tool)
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices:-}" -- "$word")
}

complete -o default -F _referee referee
