_sessmux() {
    # COMP_WORDS is also split at @, : and =, so the line is split anew.
    local line=${COMP_LINE:0:COMP_POINT} words word
    # shellcheck disable=SC2162
    read -a words <<<"$line"
    [[ $line == *[^\\]' ' ]] && words+=('')
    # Bash replaces only the part of the word that is in $2.
    local kept=${line%"$2"}
    kept=${kept##* }
    COMPREPLY=()
    while IFS= read -r word; do
        COMPREPLY+=("${word#"$kept"}")
    done < <("${1/#\~/$HOME}" complete bash -- "${words[@]}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == *[/:=] ]]; then compopt -o nospace; fi
}
complete -F _sessmux sessmux
