# Says where scripts/setup puts things. Read before project(), since that may include the compiler.
if(DEFINED ENV{SCRATCHCHECK_TOOLCHAIN})
  set(SCRATCHCHECK_TOOLCHAIN "$ENV{SCRATCHCHECK_TOOLCHAIN}")
else()
  set(SCRATCHCHECK_TOOLCHAIN "${CMAKE_CURRENT_SOURCE_DIR}/.toolchain")
endif()
set(SCRATCHCHECK_TOOLS "${SCRATCHCHECK_TOOLCHAIN}/tools")

# Set-up makes this compiler only on a machine that has none.
if(NOT CMAKE_C_COMPILER AND NOT DEFINED ENV{CC} AND EXISTS "${SCRATCHCHECK_TOOLS}/bin/host-clang")
  set(CMAKE_C_COMPILER "${SCRATCHCHECK_TOOLS}/bin/host-clang")
endif()
