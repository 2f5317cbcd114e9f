about: Every word of a 4000-word array holds its data on every slot of the device.
tier: full
timeout-seconds: 600
steps:
  - launch: {kernel: large, grid: all-slots, results: device}
