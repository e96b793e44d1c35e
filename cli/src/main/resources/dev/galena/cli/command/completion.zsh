# Completion for galena, in zsh; source it after compinit. Galena itself is asked what fits.
_galena() {
    local -a typed offers
    typed=("${(@)words[1,CURRENT]/#\~/$HOME}")
    offers=(${(f)"$("${(Q)typed[1]}" completion zsh -- "${(@)typed[2,-1]}" 2> /dev/null)"})
    if (( $#offers )); then
        compadd -a offers
    else
        _files
    fi
}
compdef _galena galena
