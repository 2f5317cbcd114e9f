about: A few small groups get as many slots as one engine is fed before the next is used.
reference: https://github.com/ROCm/ROCR-Runtime/commit/2eedf953
matrix: {wave: [32, 64]}
limits: {use-once: 0}
steps:
  - {launch: {frame: 64, grid: 1, block: 1, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: engine-minimum, block: 1, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: engine-minimum+1, block: 1, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: engine-minimum, block: 64, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: engine-minimum+1, block: 64, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: 2, block: 255, wave: $wave}, expect: use-once}
  - {launch: {frame: 64, grid: 2, block: 256, wave: $wave}, expect: use-once}
