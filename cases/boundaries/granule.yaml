about: A frame is rounded up to the chip's own granule, no further and no less.
reference: https://github.com/ROCm/ROCR-Runtime/commit/c2a60a4d
matrix: {wave: [32, 64]}
steps:
  - {launch: {frame: granule*5, grid: cus, wave: $wave}, expect: primary}
  - {launch: {frame: granule*5+4, grid: cus, wave: $wave}, expect: primary}
  - {launch: {frame: granule*6, grid: cus, wave: $wave}, expect: reused}
  - {launch: {frame: granule*6+4, grid: cus, wave: $wave}, expect: primary}
