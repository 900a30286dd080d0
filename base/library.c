#include "base/library.h"

#include <dlfcn.h>

int library_load(const char *soname, const char *package, const struct library_symbol *symbols,
                 struct problem *problem) {
    void *library = dlopen(soname, RTLD_NOW | RTLD_LOCAL);
    const struct library_symbol *symbol = symbols;
    for (; library && symbol->name; symbol++) {
        void *address = dlsym(library, symbol->name);
        if (!address)
            break;
        memcpy(symbol->pointer, &address, sizeof(address));
    }
    if (library && !symbol->name)
        return 0;
    return problem_set(problem, -ELIBACC, "cannot load %s; install it (on Debian, as %s)",
                       dlerror(), package);
}
