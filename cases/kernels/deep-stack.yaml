about: A stack limit above 16 KiB that HIP accepted reaches the dispatch uncut.
reference: https://github.com/ROCm/clr/commit/c76223c4b
limits: {stack: 32KiB}
steps:
  # Shallow enough to be harmless if the stack is cut.
  - launch: {kernel: recursion, depth: 8, grid: 2}
