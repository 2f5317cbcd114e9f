about: Every word of the large kernel is written and verified at full occupancy, a hundred times.
steps:
  - repeat: 100
    steps:
      - launch: {kernel: large, grid: all-slots, block: 256, touch: all, results: device}
