about: Two processes on one GPU have separate scratch.
processes: 2
steps:
  - {launch: {frame: 128, grid: cus*2, hold-ms: 30}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges, hold-ms: 30}, expect: use-once}
