# Completion for memstall. Commands and flags come from --help, so they match the binary.

# _memstall_offer WORD COMPGEN-OPTION...
_memstall_offer() {
	mapfile -t COMPREPLY < <(compgen "${@:2}" -- "$1")
}

_memstall() {
	local program=$1 word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
	local command=run help
	((COMP_CWORD < 2)) || [[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}
	# Bash makes three words of --flag=value.
	[[ $word != = ]] || word=
	[[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	help=$("$program" "$command" --help 2>/dev/null)

	COMPREPLY=()
	if [[ $previous == --* && $help =~ $'\n  '"$previous"\ ([A-Z]+) ]]; then
		case ${BASH_REMATCH[1]} in
		FILE) compopt -o default 2>/dev/null ;;
		DIR) compopt -o dirnames 2>/dev/null ;;
		LEVEL) _memstall_offer "$word" -W "error warn info debug" ;;
		esac
	elif [[ $word == -* ]]; then
		_memstall_offer "$word" -W "$(sed -n 's/^  \(--[^ ]*\).*/\1/p' <<<"$help")"
	elif ((COMP_CWORD == 1)); then
		_memstall_offer "$word" -W "$(sed -n 's/^  \([a-z][^ ]*\).*/\1/p' <<<"$help")"
	elif [[ $command == check-config ]]; then
		compopt -o default 2>/dev/null
	fi
	return 0
}

complete -F _memstall memstall
