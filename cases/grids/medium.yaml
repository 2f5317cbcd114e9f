about: A 175-word array holds its data from one group to beyond the device's slots.
# Retained on some GPUs and use-once on others: the model says which.
steps:
  - launch: {kernel: medium, grid: 1}
  - launch: {kernel: medium, grid: cus, results: device}
  - launch: {kernel: medium, grid: all-slots+100, touch: edges}
