# Instruments all host code: the program, the worker, the tap, the simulator and the tests.
set(SCRATCHCHECK_SANITIZERS "" CACHE STRING "Value for -fsanitize=, such as address,undefined")
if(SCRATCHCHECK_SANITIZERS)
  add_compile_options(-fsanitize=${SCRATCHCHECK_SANITIZERS} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SCRATCHCHECK_SANITIZERS})
endif()
