# shellcheck shell=bash
# Completion for gemmd.

_gemmd() {
    COMPREPLY=()
    [[ $2 == -* ]] || return 0
    mapfile -t COMPREPLY < <(compgen -W "$("$1" --help | sed -n 's/^  \(--[^ ]*\).*/\1/p')" -- "$2")
}

complete -o default -F _gemmd gemmd
