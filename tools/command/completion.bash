# shellcheck shell=bash
# Completion for the anygpu command. Every word comes from the command's own help and lists.

_anygpu_words() {
    local program=$1 current=$2 previous=$3 subcommand=${COMP_WORDS[1]}
    if [ "$COMP_CWORD" = 1 ]; then
        "$program" --help | awk '/^  [a-z]/ {print $1}'
        echo --help --version
    elif [ "$previous" = --device ]; then
        "$program" devices --json | grep -o '"backend": *"[a-z0-9_]*"' | cut -d '"' -f 4
        echo gpu cpu
    elif [ "$previous" = --empty-rows ]; then
        echo nan skip
    elif [[ $subcommand$previous == check--group || $subcommand$previous == bench--case ]]; then
        "$program" "$subcommand" --list | awk '{print $1}'
    elif [[ $current == -* ]]; then
        "$program" "$subcommand" --help | grep -oE '[[ ]--?[a-z][a-z-]*' | cut -c 2-
        echo --device --help
    fi
}

_anygpu() {
    mapfile -t COMPREPLY < <(compgen -W "$(_anygpu_words "$@" 2>/dev/null)" -- "$2" | sort -u)
}

# Where there is no word to offer, the shell completes file names, also after NAME=.
complete -o default -F _anygpu anygpu
