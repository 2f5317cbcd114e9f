about: A recursive kernel gets the stack that was asked for, as the limit goes up and down.
reference: https://github.com/llvm/llvm-project/pull/74080
steps:
  - launch: {kernel: recursion, depth: 1, grid: engines*2}
  - set-stack-limit: 8KiB
  - launch: {kernel: recursion, depth: 15, grid: engines*2}
  - set-stack-limit: 2KiB
  - launch: {kernel: recursion, depth: 3, grid: engines*2}
