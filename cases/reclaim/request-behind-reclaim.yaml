about: A request that a reclaim has caused waits until that reclaim has ended.
tier: quick
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - create-stream: {stream: a, frame: 0}
  - repeat: 12
    steps:
      - set-async-limit: 1GiB
      - launch: {frame: 256, block: 1, stream: a, hold-ms: 2, hold-from: reclaim}
        expect: primary
        steps:
          - launch: {frame: 128, block: 1, stream: a, wait: no}
          # In a thread, so that the tap delays the runtime.
          - {spawn: 1, steps: [set-async-limit: slots*12288]}
          - join
