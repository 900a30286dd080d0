/* The Authorization header: none is granted but one that holds the right user and password. */
#include <gnutls/gnutls.h>

#include "exporters/http/passwords.h"
#include "tests/fuzz/fuzz.h"

#define USERS                                                                                      \
    "basic_auth_users: {alice: $2y$04$Qm9uZHlTYWx0Rm9yVGVzd.kFhyqToZcSGK.6yTos77248D3ozPXQ.}"
#define RIGHT "alice:first secret"

/* `plain` is what the header stands for, if it is Basic. */
static void check_password(const char *header, const gnutls_datum_t *plain) {
    static struct passwords *passwords;
    static struct web_config *config;
    if (!config) {
        REQUIRE(web_config_parse("file", USERS, strlen(USERS), &config, NULL) == 0);
        REQUIRE(passwords_new(&passwords) == 0);
        REQUIRE(passwords_check(passwords, config, "Basic YWxpY2U6Zmlyc3Qgc2VjcmV0", true) ==
                VERDICT_GRANTED);
    }
    bool is_right = plain->size == strlen(RIGHT) && memcmp(plain->data, RIGHT, plain->size) == 0;
    REQUIRE((passwords_check(passwords, config, header, false) == VERDICT_GRANTED) == is_right);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    _cleanup_free_ char *header = fuzz_string(data, size);
    gnutls_datum_t plain = {0}, encoded = {0};
    if (strncasecmp(header, "Basic ", 6) != 0 ||
        gnutls_base64_decode2(&(gnutls_datum_t){(unsigned char *)header + 6, strlen(header + 6)},
                              &plain) < 0)
        plain = (gnutls_datum_t){0};
    check_password(header, &plain);
    gnutls_free(plain.data);

    /* Random bytes seldom decode, so the input also stands for the credentials themselves. */
    _cleanup_free_ char *wrapped = NULL;
    plain = (gnutls_datum_t){(unsigned char *)data, size};
    if (size > 0) {
        REQUIRE(gnutls_base64_encode2(&plain, &encoded) == 0);
        REQUIRE(asprintf(&wrapped, "Basic %.*s", (int)encoded.size, encoded.data) > 0);
        check_password(wrapped, &plain);
    }
    gnutls_free(encoded.data);
    return 0;
}
