about: The runtime shuts down cleanly while its cooperative queue still holds scratch.
# Whether glibc notices a double free here depends on the heap; --launcher valgrind always does.
steps:
  - {launch: {frame: 64, grid: 2, cooperative: true}, expect: primary}
