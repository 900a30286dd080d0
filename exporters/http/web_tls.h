/* The tls_server_config section of the web configuration. */
#pragma once

#include "config/yaml.h"
#include "exporters/http/web_config.h"

/* `tls` starts as zero, and needs web_tls_done() also after a failure. */
int web_tls_read(const struct yml_node *section, struct web_tls *tls, struct problem *problem);
void web_tls_done(struct web_tls *tls);
