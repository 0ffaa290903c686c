#compdef syncd
# Completion for syncd in zsh. In ~/.zshrc, after compinit: eval "$(syncd completion zsh)"
_syncd() {
  local -a offers
  offers=("${(@f)$(command syncd completion zsh --line="${words[1,CURRENT-1]} $PREFIX" 2> /dev/null)}")
  case $offers[1] in
    files) compset -P '--*='; _files ;;
    folders) _files -/ ;;
    words) shift offers; _describe syncd offers ;;
    *) return 1 ;;
  esac
}
if [[ $zsh_eval_context[-1] == loadautofunc ]]; then
  _syncd "$@"
else
  (( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
  compdef _syncd syncd
fi
