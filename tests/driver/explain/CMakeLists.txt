target_sources(test-driver-explain-causes PRIVATE ../timeline/support_record.c)
