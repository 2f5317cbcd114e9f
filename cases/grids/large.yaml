about: A 4000-word array holds its data from one group to beyond the device's slots.
tier: quick
steps:
  - launch: {kernel: large, grid: 1}
  - launch: {kernel: large, grid: engines+1, results: device}
  - launch: {kernel: large, grid: all-slots+100, touch: edges}
