about: Wave32 and wave64 kernels share one binding, which is sized in bytes per wave.
steps:
  - {launch: {frame: 256, grid: cus, wave: 32}, expect: primary}
  - {launch: {frame: 128, grid: cus, wave: 64}, expect: reused}
  - {launch: {frame: 256, grid: cus, wave: 64}, expect: primary}
  - {launch: {frame: 512, grid: cus, wave: 32}, expect: reused}
