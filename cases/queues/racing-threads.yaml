about: Threads that create their queues and launch at the same moment each get working scratch.
reference: https://github.com/ROCm/ROCR-Runtime/commit/a1f3b619
steps:
  - spawn: {threads: 6}
    steps:
      - launch: {frame: 64, grid: engines*2}
      - launch: {frame: smallest-use-once, grid: engines, touch: edges}
      - launch: {frame: 96, grid: engines*2}
