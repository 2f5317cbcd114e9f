about: Byte, short and 16-byte accesses reach the same lane's frame as word accesses do.
matrix: {wave: [32, 64]}
steps:
  - launch: {kernel: byte, grid: engines*2, block: 96, wave: $wave}
  - launch: {kernel: short, grid: engines*2, block: 96, wave: $wave}
  - launch: {kernel: vector, grid: engines*2, block: 96, wave: $wave}
