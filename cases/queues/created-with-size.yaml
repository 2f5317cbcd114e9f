about: A queue that is created with a private size has that much scratch in every slot.
env: {HSA_NO_SCRATCH_RECLAIM: 1}
steps:
  - {launch: {frame: 0}, expect: none}
  - measure: {min-queues-destroyed: 2, max-memory-growth: 0}
    steps:
      - cycle-queue: {frame: 64}
      - cycle-queue: {frame: 208}
  - create-stream: {stream: bare, frame: 208}
  - {launch: {frame: 208, grid: cus, stream: bare}, expect: reused}
  - {launch: {frame: 420, grid: cus, stream: bare}, expect: primary}
