about: A partial last group takes a whole group's slots, on each axis.
limits: {use-once: 0}
steps:
  - create-stream: {stream: bare, frame: 0}
  - {launch: {frame: 64, grid: engine-minimum+1, last-block: 1, stream: bare}, expect: use-once}
  - launch: {frame: 64, grid: [5, 4, 3], block: [6, 5, 4], last-block: [1, 2, 3], stream: bare}
    expect: use-once
