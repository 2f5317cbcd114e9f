about: The scratch of a destroyed queue counts as free memory, and serves the next queue.
steps:
  - create-stream: {stream: first, cus: cus/2}
  - {launch: {frame: 64, grid: 2, stream: first}, expect: primary}
  - destroy-stream: first
  - create-stream: {stream: second, cus: cus/2}
  - {launch: {frame: 64, grid: 2, stream: second}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: cus, touch: edges, stream: second}, expect: use-once}
  - destroy-stream: second
