about: Use-once scratch grows with the grid up to the device's slots, uneven engines included.
reference: https://github.com/ROCm/ROCR-Runtime/commit/552dcead
matrix: {wave: [32, 64]}
limits: {use-once: 0}
steps:
  - {launch: {frame: 32, grid: cus*31, wave: $wave}, expect: use-once}
  - {launch: {frame: 32, grid: all-slots-1, wave: $wave}, expect: use-once}
  - {launch: {frame: 32, grid: all-slots, wave: $wave}, expect: use-once}
  - {launch: {frame: 32, grid: all-slots+1, wave: $wave}, expect: use-once}
