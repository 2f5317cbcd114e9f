about: A queue that is created with little memory free takes no reserve, and still gets scratch.
reference: https://github.com/ROCm/ROCR-Runtime/commit/389cd356
sim: {vram: 1GiB}
steps:
  - measure: {max-memory-growth: 128MiB}
    steps:
      - {launch: {frame: 16, grid: cus}, expect: primary}
