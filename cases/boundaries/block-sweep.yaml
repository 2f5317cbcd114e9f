about: Use-once scratch fits groups of any size, on both sides of a full device.
tier: comprehensive
matrix: {wave: [32, 64], block: [1, 65, 200, 1024]}
limits: {use-once: 0}
steps:
  - {launch: {frame: 48, grid: cus+1, block: $block, wave: $wave}, expect: use-once}
  - {launch: {frame: 48, grid: all-slots-1, block: $block, wave: $wave}, expect: use-once}
  - {launch: {frame: 48, grid: all-slots+1, block: $block, wave: $wave}, expect: use-once}
