about: Cooperative launches can follow each other on a stream that shares its hardware queue.
limits: {hardware-queues: 1}
steps:
  - launch: {frame: 0, stream: b}
  - repeat: 50
    steps:
      - launch: {frame: smallest-use-once, touch: edges, stream: a, cooperative: true, wait: no}
      - launch: {frame: smallest-use-once, touch: edges, stream: a, cooperative: true, wait: no}
      - launch: {frame: 0, stream: b}
      - launch: {frame: smallest-use-once, touch: edges, stream: a, cooperative: true}
