about: A kernel that fits the private size that its queue was created with has scratch to run on.
# What a card does with a kernel that has no slots is unknown, and may take a reset.
needs: {simulated: true}
steps:
  - create-stream: {stream: bare, frame: smallest-use-once*2}
  - launch: {frame: 64, grid: cus, stream: bare}
