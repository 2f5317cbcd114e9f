about: Room that use-once scratch took and gave up can be retained, up to an eighth of the pool.
needs: {async-reclaim: false}
env: {HSA_SCRATCH_MEM: 16}
limits: {use-once: pool/16}
# Firmware without async reclaim, whose limit would not set the reserve.
sim: {firmware: 20}
steps:
  # It reaches down into the eighth that queues may retain.
  - {launch: {frame: pool-frame*9/10, grid: all-slots, touch: edges, stream: a}, expect: use-once}
  - {launch: {frame: pool-frame/20, grid: 2, stream: a}, expect: primary}
  - {launch: {frame: pool-frame/20, grid: 2, stream: b}, expect: primary}
  - {launch: {frame: pool-frame/20, grid: 2, stream: c}, expect: use-once}
