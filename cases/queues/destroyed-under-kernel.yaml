about: A queue that is destroyed under its kernel gives back its scratch once the kernel has stopped.
disruptive: true
poison-heap: true
steps:
  - create-stream: {stream: bare, frame: 0}
  - launch: {frame: 64, grid: engines, stream: bare}
    expect: primary
    steps: [destroy-stream: bare]
  - create-stream: {stream: bare, frame: 0}
  - launch: {frame: smallest-use-once, grid: engines, touch: edges, stream: bare}
    expect: use-once
    steps: [destroy-stream: bare]
  - {launch: {frame: 64, grid: engines}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: engines, touch: edges}, expect: use-once}
