file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(common STATIC ${sources})
target_link_libraries(common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
