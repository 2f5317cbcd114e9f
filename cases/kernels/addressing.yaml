about: Generic pointers, lane-divergent indices, callee frames and spills all stay in their lane.
reference: https://github.com/ROCm/legacy-rocm-build/issues/6030
matrix: {wave: [32, 64]}
steps:
  - launch: {kernel: generic, grid: engines*2, block: 96, wave: $wave}
  - launch: {kernel: divergent, grid: engines*2, block: 96, wave: $wave}
  - launch: {kernel: call, grid: engines*2, block: 96, wave: $wave}
  - launch: {kernel: spill, grid: engines*2, block: 96, wave: $wave}
