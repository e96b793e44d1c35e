# Completion for galena, in bash. Galena itself is asked what fits.
_galena() {
    local words=("${COMP_WORDS[@]:0:COMP_CWORD+1}") offer
    words=("${words[@]/#\~/$HOME}")
    COMPREPLY=()
    while IFS= read -r offer; do
        COMPREPLY+=("$(printf %q "$offer")")
    done < <("${words[0]}" completion bash -- "${words[@]:1}" 2> /dev/null)
}
complete -o default -F _galena galena
