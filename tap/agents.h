/* SPDX-License-Identifier: MIT */
/* The process's GPU agents. */
#ifndef TAP_AGENTS_H
#define TAP_AGENTS_H

#include "common/record.h"
#include "tap/api.h"

/* Writes an `agent` fact for each. */
void agents_record(void);
/* Makes hsa_agent_iterate_isas stop after an agent's first ISA. */
void agents_hide_later_isas(struct api *wrappers);

/* Its position among the GPU agents, by which facts name it. */
uint32_t agent_ordinal(hsa_agent_t agent);
/* Adds `free_bytes`, if the runtime can tell. */
void agent_add_free_bytes(hsa_agent_t agent, struct fact *fact, const char *key);
/* Adds `async_limit`, if the runtime reports it. */
void agent_add_async_limit(hsa_agent_t agent, struct fact *fact);

#endif
