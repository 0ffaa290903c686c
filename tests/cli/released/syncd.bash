# Completion for syncd in bash. In ~/.bashrc: eval "$(syncd completion bash)"
_syncd() {
  local kind rest
  COMPREPLY=()
  {
    read -r kind
    # bash cuts a word at : and =, so syncd gives only what is to follow the cursor.
    while IFS= read -r rest; do COMPREPLY+=("$2$rest"); done
  } < <(command syncd completion bash --line="${COMP_LINE:0:COMP_POINT}" 2> /dev/null)
  case $kind in
    files) compopt -o default 2> /dev/null ;;
    folders) compopt -o dirnames 2> /dev/null ;;
  esac
  return 0
}
complete -F _syncd syncd
