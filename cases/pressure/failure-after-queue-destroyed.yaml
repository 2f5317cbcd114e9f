about: An allocation that fails after a queue was destroyed does not touch that queue.
poison-heap: true
steps:
  - {launch: {frame: 64, grid: 2}, expect: primary}
  - cycle-queue
  - overallocate
  - launch: {frame: 64, grid: 2}
