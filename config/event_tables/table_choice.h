/* Which of the files are one CPU's. Another CPU's table has many of the same names with other
 * codes, and no file says whose it is. So a file is taken only on evidence: the mapfile's word; or
 * else its own name or its folder's; or else a signature, which table_signature.h checks
 * afterwards. */
#pragma once

#include "config/event_tables/table_files.h"

/* Marks the files, or says what is lacking. */
int table_choose_files(struct table_files *files, const struct table_cpu *cpu,
                       struct problem *problem);

int table_check_mapfile(const char *path, struct problem *problem);
