about: Blocks that a queue gave back count as free memory, and serve later requests of any size.
steps:
  - {launch: {frame: 128, grid: cus}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges}, expect: use-once}
  - measure: {max-memory-growth: 0}
    steps:
      - {launch: {frame: smallest-use-once, grid: cus/2, touch: edges}, expect: use-once}
      - {launch: {frame: 128, grid: cus}, expect: primary}
      - {launch: {frame: smallest-use-once, grid: engines, touch: edges}, expect: use-once}
