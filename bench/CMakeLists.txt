# The programs that scripts/bench times.
add_custom_target(bench)
foreach(name IN ITEMS bare_launch bare_plan judge_record native_fill)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE worker)
  add_dependencies(bench ${name})
endforeach()
target_compile_options(native_fill PRIVATE -O3)
