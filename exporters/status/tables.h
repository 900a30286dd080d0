/* The status page's tables of trends. Each has only the columns that the host has figures for. */
#pragma once

#include "exporters/status/trends.h"

#define TABLE_START "<div class=scroll><table><thead><tr>"
#define TABLE_BODY "</tr></thead><tbody>\n"
#define TABLE_END "</tbody></table></div>\n"

/* The workloads in trouble, then the hardware's figures, the kernel's, and the neighbours. */
void tables_write_workloads(struct buffer *b, const struct metrics *m, const struct trends *trends,
                            bool is_hybrid);

void tables_write_uncore(struct buffer *b, const struct metrics *m, const struct trends *trends);
