about: A queue can be destroyed just as its packet asks for scratch.
timeout-seconds: 10
steps:
  - repeat: 100
    steps:
      - create-stream: {stream: a, frame: 0}
      - launch: {frame: 16, stream: a, wait: no}
      - destroy-stream: a
