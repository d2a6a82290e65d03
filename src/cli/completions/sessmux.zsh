#compdef sessmux

_sessmux() {
    [[ $PREFIX == \~* ]] && { _files; return }
    local -a found=(${(f)"$(${~words[1]} complete zsh -- "${(@Q)words[1,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)"})
    # A folder, or a host with its colon, gets no space after it.
    local -a open=(${(M)found:#*(/|\\:)}) whole=(${found:#*(/|\\:)})
    _describe -V sessmux whole -- open -S ''
}

if [[ $funcstack[1] == _sessmux ]]; then _sessmux "$@"; else compdef _sessmux sessmux; fi
