# Prints the quoted globs under a catalog file's `cpus` as a C string, with a NUL after each.
/^[a-z]/ { in_cpus = /^cpus:/ }

in_cpus {
    sub(/#.*/, "")
    n = split($0, parts, "\"")
    for (i = 2; i < n; i += 2) {
        gsub(/\?/, "\\?", parts[i])
        print "\"" parts[i] "\\0\""
    }
}
