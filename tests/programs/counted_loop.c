/* counted_loop INSTRUCTIONS: retires that many, rounded down to a multiple of 500. */
#include <stdio.h>
#include <stdlib.h>

/* With its decrement and branch, a round is 500 instructions. An emulator counts no-ops but spends
 * no time on them, so seconds of the guest's time take seconds of ours. */
#define ROUND "1: .rept 498; nop; .endr; "

int main(int argc, char **argv) {
    unsigned long long rounds = argc == 2 ? strtoull(argv[1], NULL, 10) / 500 : 0;
    if (rounds == 0) {
        fputs("usage: counted_loop INSTRUCTIONS\n", stderr);
        return 2;
    }
#if defined(__aarch64__)
    __asm__ volatile(ROUND "subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile(ROUND "sub $1, %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
    return 0;
}
