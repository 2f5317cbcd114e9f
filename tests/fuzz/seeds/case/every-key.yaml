format: 1
about: Every part of the case language, as format 1 has it, stays readable.
reference: https://example.org/fix
tier: comprehensive
disruptive: true
poison-heap: true
processes: 2
timeout-seconds: 90
matrix: {block: [64, 256]}
needs: {target: gfx942, cus: 304, gpus: 2, async-reclaim: true, alternate: false, events: true,
        several-xccs: true}
limits: {use-once: 64MiB, stack: 4KiB, hardware-queues: 2}
env: {HSA_NO_SCRATCH_THREAD_LIMITER: 1}
sim: {firmware: 1000, vram: 8GiB, bar: small, inject: fail-alloc}
steps:
  - {launch: {frame: 64, grid: [4, 2], block: $block}, expect: primary, expect-bytes: 40MiB}
  - launch: {kernel: recursion, depth: 3, wave: 64, results: device, cooperative: true}
  - launch: {frame: smallest-use-once*2+4, grid: all-slots/2-1, touch: edges, stream: a,
             wait: started, hold-ms: 10, expect: [use-once, reduced]}
  - sync: a
  - create-stream: {stream: b, cus: cus/2, peer: true, may-fail: true}
  - destroy-stream: b
  - cycle-queue: {frame: granule}
  - allocate: {buffer: p, bytes: use-once-limit}
  - fill-memory: {buffer: q, leave: pool/2}
  - overallocate
  - free: q
  - copy: 4KiB
  - set-async-limit: 1GiB
  - set-stack-limit: 2KiB
  - capture: g
    steps:
      - launch: {frame: largest-primary, grid: engines}
  - replay: {graph: g, stream: a}
  - measure: {max-allocations: 9, min-reclaims: 0, max-wrong-dispatch-ids: 0,
              max-memory-growth: 1MiB, max-stall-percent: 500}
    steps:
      - repeat: {times: 2, seconds: 5}
        steps:
          - spawn: {threads: 2}
            steps:
              - launch: {frame: largest-frame, grid: engine-minimum}
              - launch: {frame: pool-frame/8, grid: cus}
          - join
