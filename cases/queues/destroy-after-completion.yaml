about: Streams can be destroyed while the completion of their last launch is being handled.
poison-heap: true
steps:
  - repeat: 60
    steps:
      - spawn: 4
        steps:
          - launch: {frame: 16, wait: no}
          - launch: {frame: 0, wait: no}
      - launch: {frame: 16, stream: d, wait: no}
      - destroy-stream: d
      - join
