about: A cooperative launch has a slot for every one of its waves, retained or use-once.
steps:
  - {launch: {frame: 64, grid: cus, cooperative: true}, expect: primary}
  - launch: {frame: smallest-use-once, grid: cus, touch: edges, cooperative: true}
    expect: use-once
