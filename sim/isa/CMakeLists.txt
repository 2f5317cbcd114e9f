file(GLOB sources CONFIGURE_DEPENDS *.c *.h)
add_library(sim_isa STATIC ${sources})
set_target_properties(sim_isa PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(sim_isa PUBLIC common)
