/* SPDX-License-Identifier: MIT */
/* Here an instruction completes before the next starts and there are no caches, so these are done.
 */
#include <string.h>

#include "sim/isa/ops/families.h"

static const char *const hints[] = {
    "s_nop",
    "v_nop",
    "s_clause",
    "s_delay_alu",
    "s_setprio",
    "s_inst_prefetch",
    "s_set_inst_prefetch_distance",
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
    "s_barrier_signal -1", /* the wave arrives at the s_barrier_wait that follows */

    /* HIP arms this before a cooperative launch. Only ds_gws_barrier, which is refused, would see.
     */
    "ds_gws_init",

    "s_waitcnt",
    "s_waitcnt_depctr",
    "s_waitcnt_vscnt",
    "s_wait_alu",
    "s_wait_bvhcnt",
    "s_wait_dscnt",
    "s_wait_expcnt",
    "s_wait_kmcnt",
    "s_wait_loadcnt",
    "s_wait_loadcnt_dscnt",
    "s_wait_samplecnt",
    "s_wait_storecnt",
    "s_wait_storecnt_dscnt",

    "buffer_gl0_inv",
    "buffer_gl1_inv",
    "buffer_inv",
    "buffer_invl2",
    "buffer_wbinvl1",
    "buffer_wbinvl1_vol",
    "buffer_wbl2",
    "global_inv",
    "global_wb",
    "global_wbinv",
    "s_dcache_inv",
    "s_dcache_wb",
    NULL,
};

bool hint_matches(const char *text)
{
    for (const char *const *hint = hints; *hint; hint++) {
        size_t length = strlen(*hint);
        if (strncmp(text, *hint, length) == 0 && (text[length] == '\0' || text[length] == ' '))
            return true;
    }
    return false;
}

void hint_execute(struct wave *wave, const struct instruction *instruction)
{
    (void)wave;
    (void)instruction;
}
