about: Memory that the driver denies, at once or only when it is mapped, leaves nothing behind.
sim: {inject: fail-alloc}
env: {HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: slots*8192}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  # From the reserve, which leaves nothing for the second.
  - {launch: {frame: 64, stream: a}, expect: primary}
  - {launch: {frame: 64, stream: b}, expect: refused}
