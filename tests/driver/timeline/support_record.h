/* SPDX-License-Identifier: MIT */
/* Records written as string literals, with ' standing for ". */
#ifndef TESTS_DRIVER_TIMELINE_SUPPORT_RECORD_H
#define TESTS_DRIVER_TIMELINE_SUPPORT_RECORD_H

#include "driver/timeline/timeline.h"

#define HEADER "{'fact':'header','format':1,'origin':'trace'}\n"
#define CLEAN_END "{'fact':'end','exit_code':0}\n"

/* A process with a GPU of 3328 slots. `more` holds further members, each after a comma. */
#define PROCESS(more)                                                                              \
    "{'fact':'runtime','library':'hsa','version':'1.14.0','has_events':true" more "}\n"            \
    "{'fact':'agent','agent':0,'target':'gfx90a','cus':104,'engines':8,'xccs':1,"                  \
    "'slots_per_cu':32,'waves_per_cu':32,'wave':64,'vram_bytes':68702699520" more "}\n"
#define QUEUE(id, more) "{'fact':'queue-created','queue':" #id ",'agent':0" more "}\n"
#define ONE_QUEUE HEADER PROCESS("") QUEUE(1, ",'address':4096")

#define PACKET(index, frame, more)                                                                 \
    "{'fact':'packet','queue':1,'index':" #index ",'frame':" #frame                                \
    ",'grid':[128,1,1],'block':[64,1,1],'wave':64" more "}\n"
#define EVENT(operation, edge, more)                                                               \
    "{'fact':'event','queue':1,'operation':'" #operation "','edge':'" #edge "'" more "}\n"
#define ALLOC(index, bytes, more)                                                                  \
    EVENT(alloc, start, ",'index':" #index)                                                        \
    EVENT(alloc, end, ",'index':" #index ",'bytes':" #bytes ",'slots':8" more)
#define USE_ONCE ",'use_once':true"
#define RETURN EVENT(free, start, USE_ONCE) EVENT(free, end, USE_ONCE)
#define PROGRESS(index) "{'fact':'queue-progress','queue':1,'read_index':" #index "}\n"

/* The record is called "record" in errors. */
struct timeline *try_read_text(const char *text, struct error *error);
/* Fails the test if the record is refused. */
struct timeline *read_text(const char *text);
/* The same for the parts before the first NULL, joined. */
struct timeline *read_parts(const char *const *parts, size_t max_count);

#endif
