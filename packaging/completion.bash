# Completes tilecast's commands, flags and values.
# shellcheck shell=bash

_tilecast() {
    local -A flags_of values_of # @TABLES@
    local word command='' current=${COMP_WORDS[COMP_CWORD]} flag=${COMP_WORDS[COMP_CWORD - 1]}
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ -z $command && -n $word && -n ${flags_of[$word]-} ]] && command=$word
    done

    # Bash splits --flag=value into three words.
    [[ $current == = ]] && current=
    [[ $flag == = ]] && flag=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $flag == -o ]] && flag=--output

    local choices=FILE
    if [[ $flag == --source ]]; then
        choices='x11 raw: image: y4m: mjpeg: stream:'
        [[ $current == x* ]] || compopt -o nospace 2>/dev/null
    elif [[ $flag == --* && -n ${values_of[$flag]+set} ]]; then
        choices=${values_of[$flag]}
    elif [[ $current == -* ]]; then
        choices=${flags_of[${command:-serve}]}
    elif [[ $current == : || $flag == : ]]; then # the file of a source
        current=${current#:}
    elif [[ -z $command ]]; then
        choices=${!flags_of[*]}
    fi

    if [[ $choices == FILE ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current")
    else
        mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
    fi
}

complete -F _tilecast tilecast
