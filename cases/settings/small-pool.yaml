about: A small HSA_SCRATCH_MEM shrinks the pool, and with it the share that queues may retain.
needs: {async-reclaim: false}
limits: {use-once: pool/2}
env: {HSA_SCRATCH_MEM: 16}
# Firmware without async reclaim, which would lift the rule.
sim: {firmware: 20}
steps:
  - {launch: {frame: largest-primary, grid: 2, touch: edges}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
