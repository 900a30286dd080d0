/* Prints libpfm4's code for each event named, or "none". Only its Arm build has Arm's tables. */
#include <dlfcn.h>
#include <inttypes.h>
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <stdlib.h>

#define LOOK_UP(library, name) ((__typeof__(name) *)dlsym(library, #name))

int main(int argc, char **argv) {
    void *library = dlopen("libpfm.so.4", RTLD_NOW);

    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);
    if (!library || LOOK_UP(library, pfm_initialize)() != PFM_SUCCESS)
        return EXIT_FAILURE;
    for (int i = 1; i < argc; i++) {
        uint64_t codes[4];
        pfm_pmu_encode_arg_t result = {.codes = codes, .count = 4, .size = sizeof(result)};

        if (LOOK_UP(library, pfm_get_os_event_encoding)(argv[i], PFM_PLM0 | PFM_PLM3, PFM_OS_NONE,
                                                        &result) == PFM_SUCCESS)
            printf("%s %#" PRIx64 "\n", argv[i], codes[0]);
        else
            printf("%s none\n", argv[i]);
    }
    return EXIT_SUCCESS;
}
