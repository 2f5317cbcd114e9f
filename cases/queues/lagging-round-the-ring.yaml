about: A request finds its packet behind others that need no scratch, anywhere in the ring.
tier: quick
sim: {inject: lag-read-index}
# Decimal, and over 31 bits.
env: {HSA_SCRATCH_SINGLE_LIMIT: "03221225472"}
timeout-seconds: 10
steps:
  - create-stream: {stream: a, frame: 0}
  - repeat: 48
    steps:
      - {launch: {frame: 0, block: 1, stream: a, wait: no}, expect: none}
      - {launch: {frame: 0, block: 1, stream: a, wait: no}, expect: none}
      - {launch: {frame: smallest-use-once, block: 2, touch: edges, stream: a}, expect: use-once}
  - set-async-limit: {bytes: 1MiB, may-fail: true}
