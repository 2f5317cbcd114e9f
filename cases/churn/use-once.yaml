about: A use-once launch costs one allocation, and stalls for under 100 scratch-free launches.
reference: https://github.com/ROCm/rocm-systems/pull/8657
steps:
  - &churning {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
  - measure: {max-allocations: 50, max-stall-percent: 10000}
    steps:
      - repeat: 50
        steps:
          - {launch: {frame: 0, grid: 2}, expect: none}
          - *churning
