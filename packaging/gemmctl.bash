# shellcheck shell=bash
# Completion for gemmctl. It asks the program's own help, and never the daemon.

_gemmctl() {
    local program=$1 word=$2 previous=$3 first=1 commands choices

    COMPREPLY=()
    [[ $previous != --socket ]] || return 0
    [[ ${COMP_WORDS[1]} != --socket ]] || first=3
    commands=$("$program" --help | sed -n 's/^  \([a-z-]*\( [a-z]\{1,\}\)\{0,1\}\)  *[A-Z].*/\1/p')

    local command=${COMP_WORDS[first]}
    if ((COMP_CWORD == first)); then
        choices="$(cut -d' ' -f1 <<<"$commands" | uniq) --socket --help --version"
    elif ((COMP_CWORD == first + 1)) && [[ $word != -* ]]; then
        choices=$(awk -v command="$command" '$1 == command { print $2 }' <<<"$commands")
    else
        local name=("$command") help
        ! grep -qxF -- "$command ${COMP_WORDS[first + 1]}" <<<"$commands" ||
            name+=("${COMP_WORDS[first + 1]}")
        help=$("$program" "${name[@]}" --help 2>/dev/null)
        if [[ $word == -* ]]; then
            choices=$(sed -n 's/^  .\{4\}\(--[^ ]*\).*/\1/p' <<<"$help")
        else
            choices=$(grep -F -- " $previous WORD " <<<"$help" | sed 's/.*: //; s/,//g; s/ or / /')
        fi
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _gemmctl gemmctl
