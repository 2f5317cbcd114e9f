# Instruments all host code: the program, the worker, the tap, the simulator and the tests.
set(SCRATCHCHECK_SANITIZERS "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
if(SCRATCHCHECK_SANITIZERS)
  add_compile_options(-fsanitize=${SCRATCHCHECK_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SCRATCHCHECK_SANITIZERS})

  add_library(sanitizer_defaults INTERFACE)
  target_sources(sanitizer_defaults INTERFACE tests/sanitizer_defaults.c)
  link_libraries(sanitizer_defaults)

  # ROCr finds the tap by a name in its string table. The linker would store that name only as the
  # tail of the one that ASan derives from it, where ROCr does not look.
  file(CONFIGURE OUTPUT hide-asan-names.map CONTENT "{ local: __odr_asan*; };\n")
  add_link_options("LINKER:--version-script=${PROJECT_BINARY_DIR}/hide-asan-names.map")

  # A sanitizer loads libstdc++ before the runtime can, and the machine's may be too old for that.
  if(EXISTS "${SCRATCHCHECK_ROCM}/lib/libstdc++.so.6")
    bundle_library("${SCRATCHCHECK_ROCM}/lib/libstdc++.so.6" copy)
    link_libraries(-Wl,--push-state,--no-as-needed "${copy}" -Wl,--pop-state)
  endif()
endif()
