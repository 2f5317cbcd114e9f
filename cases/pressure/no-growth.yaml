about: Many launches that swap primary and use-once scratch take no more memory than the first few.
steps:
  - &small {launch: {frame: 64, grid: 2}, expect: primary}
  - &large {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
  - measure: {max-memory-growth: 0}
    steps:
      - {repeat: 100, steps: [*small, *large]}
