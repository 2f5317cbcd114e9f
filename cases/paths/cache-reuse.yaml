about: A block that a queue gave back serves a later request without taking more memory.
steps:
  - {launch: {frame: 128, grid: cus}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges}, expect: use-once}
  - measure: {max-memory-growth: 0}
    steps:
      - {launch: {frame: smallest-use-once, grid: cus/2, touch: edges}, expect: use-once}
      - {launch: {frame: 128, grid: cus}, expect: primary}
