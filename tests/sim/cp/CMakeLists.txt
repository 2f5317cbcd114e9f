# Some guards need a running kernel, and so the runtime's disassembler.
target_sources(test-sim-cp-guard PRIVATE ../isa/support_machine.c)
target_compile_definitions(test-sim-cp-guard PRIVATE DEFAULT_ROCM="${SCRATCHCHECK_ROCM}")
