# Finds the libraries and the device compiler.
set(tools "${PROJECT_SOURCE_DIR}/.toolchain/tools")
set(SCRATCHCHECK_ROCM "${PROJECT_SOURCE_DIR}/.toolchain/rocm-6.3.3" CACHE PATH "Default ROCm prefix")
set(SCRATCHCHECK_DEVICE_COMPILER "${tools}/bin/clang" CACHE FILEPATH "clang with the AMDGPU target")
set(GPU_TARGETS "gfx90a;gfx1100" CACHE STRING "GPU targets to build kernels for")

find_package(Threads REQUIRED)
foreach(name IN ITEMS jansson yaml elf cmocka)
  add_library(deps::${name} INTERFACE IMPORTED)
  target_link_libraries(deps::${name} INTERFACE "${tools}/lib/lib${name}.so")
  target_include_directories(deps::${name} INTERFACE "${tools}/include")
endforeach()
add_library(deps::rocm_headers INTERFACE IMPORTED)
target_include_directories(deps::rocm_headers INTERFACE "${SCRATCHCHECK_ROCM}/include")
