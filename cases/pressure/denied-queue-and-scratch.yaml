about: A queue that the driver denies gives back the scratch that it was to be created with.
env: {HSA_NO_SCRATCH_RECLAIM: 1}
sim: {inject: fail-queue}
steps:
  - create-stream: {stream: first, frame: 64}
  - {launch: {frame: 64, stream: first}, expect: reused}
  - create-stream: {stream: second, frame: 64, may-fail: true}
