target_sources(test-driver-stress-generate PRIVATE ../model/support_gpus.c ../case/support_case.c)
target_sources(test-driver-stress-shrink PRIVATE ../case/support_case.c)
