# Turns signals.yaml into C: with -v part=ids the enum's items, and else the table's rows.
# It takes only the plain form that the file has, and fails on any other line.

function print_signal() {
    if (name == "")
        return
    if (help == "")
        refuse(name " has no help")
    if (part == "ids")
        printf "SIGNAL_%s,\n", toupper(name)
    else
        printf "{\"%s\", SCOPE_%s, %s, \"%s\"},\n", name, toupper(scope), in_default, help
}

function refuse(why) {
    printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
    name = ""
    exit 1
}

{ sub(/[ \r]+$/, "") }

/^ *(#|$)/ { next }

/^[a-z][a-z0-9_]*:$/ {
    print_signal()
    name = substr($0, 1, length($0) - 1)
    help = ""
    scope = "cpu"
    in_default = "false"
    next
}

/^  help: [^"\\]+$/ { help = substr($0, length("  help: ") + 1); next }
/^  scope: (cpu|socket|cache)$/ { scope = $2; next }
/^  default: (true|false)$/ { in_default = $2; next }

{ refuse("expected a name, or its help, scope or default") }

END { print_signal() }
