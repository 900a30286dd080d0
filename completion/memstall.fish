# Completion for memstall. Commands and flags come from --help, so they match the binary.

function __memstall_flags
    set -l words (commandline -opc)
    set -l command (string match -v -- '-*' $words[2] run)[1]
    $words[1] $command --help 2>/dev/null | string replace -rf '^  (--\S+) (?:[A-Z]+ )? *' '$1\t'
end

function __memstall_commands
    set -l words (commandline -opc)
    test (count $words) = 1
    and $words[1] --help | string replace -rf '^  ([a-z]\S+)(?: [A-Z]+)? +' '$1\t'
end

complete -c memstall -f -a '(__memstall_commands) (__memstall_flags)'
complete -c memstall -F -n '__fish_seen_subcommand_from check-config'
complete -c memstall -F -n 'string match -qr -- "^--(.*\.file|path\.)" (commandline -opc)[-1] (commandline -ct)'
complete -c memstall -l log.level -x -a 'error warn info debug'
