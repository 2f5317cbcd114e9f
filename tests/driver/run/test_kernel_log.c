/* SPDX-License-Identifier: MIT */
#include "driver/run/kernel_log.h"
#include "tests/temporary_folder.h"

static void only_new_lines_about_the_gpu_are_kept(void **state)
{
    append_to_file("kmsg", "6,1,10,-;amdgpu: an earlier line\n");
    const int log = kernel_log_open("kmsg");
    append_to_file("kmsg", "3,2,20,-;amdgpu 0000:03:00.0: page fault; vmid 8\n"
                           " DEVICE=+pci;amdgpu\n"
                           "6,3,30,-;usb 1-1: new device\n"
                           "4,4,40,-;KFD: queue evicted\n");
    char *lines = kernel_log_close(log);
    assert_string_equal(lines, "amdgpu 0000:03:00.0: page fault; vmid 8\nKFD: queue evicted");
    free(lines);
}

static void an_unreadable_log_is_no_error(void **state)
{
    assert_null(kernel_log_close(kernel_log_open("absent")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_test_in_folder(only_new_lines_about_the_gpu_are_kept),
        unit_test_in_folder(an_unreadable_log_is_no_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
