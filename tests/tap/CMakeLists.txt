# With the device compiler, which is the only one that every set-up has for C++.
add_test(NAME unit/tap/layout
         COMMAND "${SCRATCHCHECK_DEVICE_COMPILER}" -x c++ -std=c++20 -fsyntax-only
                 "-I${PROJECT_SOURCE_DIR}" "-I${SCRATCHCHECK_ROCM}/include"
                 "${CMAKE_CURRENT_SOURCE_DIR}/layout.cpp")
set_tests_properties(unit/tap/layout PROPERTIES LABELS unit TIMEOUT 300)

target_sources(test-tap-delays PRIVATE "${PROJECT_SOURCE_DIR}/tap/delays.c")
