about: The runtime shuts down cleanly while a stream that was never destroyed still holds scratch.
steps:
  - create-stream: {stream: own, cus: cus}
  - {launch: {frame: 64, grid: 2, stream: own}, expect: primary}
