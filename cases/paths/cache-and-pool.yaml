about: Each request finds the cached block, the free range or the reserve that is meant for it.
tier: quick
needs: {async-reclaim: false, uneven-engines: false}
env: {HSA_SCRATCH_MEM: 16}
limits: {use-once: pool/16}
# Places and sizes below are in 64ths of the pool. The reserve has 0 to 4, and queues may retain 8.
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - create-stream: {stream: d, frame: 0}
  - {launch: {frame: pool-frame/64, stream: a}, expect: primary}
  - {launch: {frame: pool-frame/64, stream: b}, expect: primary}
  - {launch: {frame: pool-frame/64, stream: c}, expect: primary}
  - {launch: {frame: pool-frame*2/64, stream: b}, expect: primary}
  # Of the three blocks of its size, only the second is idle.
  - {launch: {frame: pool-frame/64, stream: d}, expect: primary}
  - launch: {frame: pool-frame*3/64, stream: c}
  # This makes exactly 8, and the next would go over.
  - launch: {frame: pool-frame*2/64, stream: a}
  - launch: {frame: pool-frame*2/64, stream: d}
  # 2, 2.5 and 3 from the top, since the larger blocks are in use.
  - {launch: &once {grid: all-slots/8, touch: edges}, frame: pool-frame*4/16, stream: d}
  - {launch: *once, frame: pool-frame*5/16, stream: d, expect: use-once}
  - {launch: *once, frame: pool-frame*6/16, stream: d, expect: use-once}
  # Past two blocks of its size that are in use.
  - {launch: *once, frame: pool-frame*4/16, stream: d, expect: use-once}
  # The smallest that fits; and then a retained request of the size of a use-once block.
  - {launch: *once, frame: pool-frame*2/16, stream: c, expect: use-once}
  - launch: {frame: pool-frame*2/64, stream: d}
  # It fills the pool, so the launch within has to trim.
  - launch: *once
    frame: pool-frame*81/16
    stream: c
    steps:
      - create-stream: {stream: e, frame: 0}
      - {launch: *once, frame: pool-frame*7/16, stream: e, expect: use-once}
  # The only gap of 4 is above use-once scratch, so it is not retained. One of 3 is below.
  - launch: {frame: pool-frame*4/64, stream: d}
  - launch: {frame: pool-frame*3/64, stream: c}
  # The idle blocks and the gaps between them join into just this much. Only the reserve is left.
  - launch: *once
    frame: pool-frame*100/16
    stream: d
    steps:
      - {launch: *once, frame: pool-frame*7/16, stream: e, expect: use-once}
  # What was in use then is unmapped when it comes back, in whichever way.
  - destroy-stream: a
  - {launch: *once, frame: pool-frame*2/16, stream: b, expect: use-once}
  - {launch: *once, frame: pool-frame*112/16, stream: c}
  - launch: {frame: pool-frame*4/64, stream: b}
  # No use-once scratch is left to wait for.
  - launch: {frame: pool-frame*9/4, grid: all-slots/2, block: 256, touch: edges, stream: c}
    expect: reduced
  # Room that use-once scratch has given up can be retained.
  - launch: {frame: pool-frame*3/64, stream: d}
