# Bash completion for giselle. Commands and options come from the program's own help.
# shellcheck shell=bash

_giselle() {
  local program=$1 word=$2 words
  if [ "$COMP_CWORD" = 1 ]; then
    words="--help --version $("$program" --help |
      awk '/^Commands:/ { on = 1; next } !NF { on = 0 } on { print $1 }')"
  elif [[ $word == -* ]]; then
    words="--help $("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n 's/^  \(-[-A-Za-z0-9]*=\?\).*/\1/p')"
    [[ $word == - || $word == --* ]] || words=$(tr ' ' '\n' <<<"$words" | sed 's/^--/-/')
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
  if [[ ${COMPREPLY[*]} == *= ]]; then compopt -o nospace 2>/dev/null || true; fi
}

complete -o default -F _giselle giselle
