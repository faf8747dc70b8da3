#compdef jlci
# Completes jlci's arguments. Where jlci offers nothing, zsh offers file names.
_jlci() {
  local word help
  local -a offers
  command jlci complete -- "${(@)words[2,CURRENT]}" 2>/dev/null | while IFS=$'\t' read -r word help; do
    offers+=("$word${help:+:$help}")
  done
  if (( $#offers )); then
    _describe jlci offers
  else
    compset -P '--*='
    _files
  fi
}
# This file is either autoloaded from fpath as _jlci, or sourced.
if [[ $funcstack[1] == _jlci ]]; then _jlci "$@"; else compdef _jlci jlci; fi
