/* counted_loop INSTRUCTIONS: retires that many, in a loop of two. */
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    unsigned long long rounds = argc == 2 ? strtoull(argv[1], NULL, 10) / 2 : 0;
    if (rounds == 0) {
        fputs("usage: counted_loop INSTRUCTIONS\n", stderr);
        return 2;
    }
#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: sub $1, %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
    return 0;
}
