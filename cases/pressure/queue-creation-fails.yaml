about: When the driver denies a queue, the stream works or reports an error, and nothing crashes.
sim: {inject: fail-queue}
steps:
  - {launch: {frame: 64, grid: 2}, expect: primary}
  - launch: {frame: 64, grid: 2, stream: second}
