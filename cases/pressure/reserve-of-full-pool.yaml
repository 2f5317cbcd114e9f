about: With the pool full of retained scratch, the reserve serves one queue at a time.
tier: quick
needs: {async-reclaim: false}
env: {HSA_SCRATCH_MEM: 16, HSA_NO_SCRATCH_RECLAIM: 1}
# About a sixteenth of the pool.
limits: {use-once: slots*8192}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  # These leave blocks in the cache, which have to go first.
  - cycle-queue: {frame: 6}
  - create-stream: {stream: sized, frame: 128}
  - {launch: {frame: 128, grid: cus, stream: sized}, expect: reused}
  - destroy-stream: sized
  - {launch: {frame: pool-frame*29/32, grid: 2, touch: edges, stream: a}, expect: primary}
  - {launch: {frame: pool-frame/28, grid: 2, stream: b}, expect: primary}
  # At wave64 it is all of the reserve.
  - launch: {frame: 128, grid: 2, stream: b}
  # There is room for half the waves, but such scratch could not be retained.
  - {launch: {frame: pool-frame/22, grid: 2, stream: c}, expect: refused}
  - destroy-stream: b
  - create-stream: {stream: d, frame: 0}
  - {launch: {frame: pool-frame/22, grid: 2, stream: d}, expect: primary}
