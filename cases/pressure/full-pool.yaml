about: A pool that runs short gives up its cache, lowers occupancy, and loses none of its room.
tier: quick
# A small pool fills without filling the GPU. A queue's part of it is rounded, and 128 queues count.
env: {HSA_SCRATCH_MEM: 65, HSA_MAX_QUEUES: 200, HSA_ENABLE_SCRATCH_ALT: 0,
      HSA_NO_SCRATCH_THREAD_LIMITER: 0}
limits: {use-once: pool/16}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - {launch: &once {grid: all-slots/8, touch: edges, stream: a}, frame: pool-frame/4}
  - {launch: *once, frame: pool-frame*5/8}
  - {launch: *once, frame: pool-frame*11/4}
  # The trim leaves a gap above the held block, and a large enough one only below it.
  - launch: *once
    frame: pool-frame/2
    steps:
      - launch: {frame: pool-frame*9/2, grid: all-slots/8, touch: edges, stream: b}
        expect: use-once
  - &retained {launch: {frame: 16, grid: cus, stream: a}, expect: primary}
  - &small {launch: {frame: pool-frame, grid: cus, touch: edges, stream: a}, expect: use-once}
  - &larger {launch: {frame: pool-frame*2, grid: cus*2, touch: edges, stream: a}, expect: use-once}
  - *larger
  - *retained
  # Its waves per CU are no whole number of groups.
  - launch: {frame: pool-frame*3, grid: all-slots*7/16, block: 256, touch: edges, stream: b}
    expect: reduced
    # Its block is in use, and the retained one is to be unmapped.
    steps: [*small]
  - *retained
  # Less than a group for each CU, which takes engines that divide a group's waves. At either wave
  # width, an engine of two CUs still holds a group.
  - launch: {frame: 20KiB, grid: all-slots, block: 1024, touch: edges, stream: b}
    expect: [reduced, refused]
