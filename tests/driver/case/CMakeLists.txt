target_sources(test-driver-case-resolve PRIVATE ../model/support_gpus.c)
