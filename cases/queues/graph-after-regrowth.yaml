about: A graph that is replayed after scratch has moved uses the new block, not the freed one.
reference: https://github.com/tinygrad/tinygrad/pull/18024
steps:
  - capture: pair
    steps:
      - launch: {frame: 64, grid: cus}
      - launch: {frame: 96, grid: cus}
  - replay: pair
  - {launch: {frame: 192, grid: cus}, expect: primary}
  - replay: pair
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges}, expect: use-once}
  - replay: pair
