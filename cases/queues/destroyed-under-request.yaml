about: A queue that is destroyed while its request is being answered loses no scratch.
disruptive: true
poison-heap: true
env: {HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: slots*8192}
steps:
  - create-stream: {stream: idle, frame: 0}
  - repeat: 16
    steps:
      - create-stream: {stream: bare, frame: 0}
      - launch: {frame: 0, block: 1, stream: idle}
        steps:
          # Until the join, the tap delays the runtime.
          - {spawn: 1, steps: [await: request]}
          - launch: {frame: smallest-use-once, block: 1, touch: edges, stream: bare, wait: no}
          - await: request
          - destroy-stream: bare
          - join
