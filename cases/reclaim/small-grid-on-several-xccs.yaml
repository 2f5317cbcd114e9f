about: A reclaim waits for the last kernel, whichever XCC runs it and however far behind the others are.
tier: quick
needs: {several-xccs: true}
limits: {use-once: 1GiB}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: other, frame: 0}
  - measure: {min-reclaims: 3}
    steps:
      - repeat: 3
        steps:
          - set-async-limit: 1GiB
          - {launch: {frame: 256, grid: cus, stream: a}, expect: primary}
          # Leaves all XCCs but one at the launch before.
          - launch: {frame: 256, grid: 1, stream: a, hold-ms: 20, hold-from: reclaim}
            expect: reused
            steps:
              - set-async-limit: 16MiB
              # Takes the block if it was released too early.
              - {launch: {frame: 256, grid: cus, stream: other}, expect: use-once}
