about: Each change of the async limit reaches every queue, and takes only what is over it.
tier: quick
# Decimal, and its low 32 bits are one page.
env: {HSA_SCRATCH_SINGLE_LIMIT_ASYNC: "04294971392", HSA_ENABLE_SCRATCH_ALT: 0}
sim: {firmware: 1000}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: unused, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - create-stream: {stream: c, frame: 0}
  - &a {launch: {frame: 256, wave: 64, stream: a}, expect: primary}
  - {launch: {frame: 128, stream: b}, expect: primary}
  - &c {launch: {frame: 256, stream: c}, expect: primary}
  - set-async-limit: slots*16384
  - {launch: {frame: 256, stream: a}, expect: reused}
  - set-async-limit: slots*16384-1
  - {launch: {frame: 128, stream: b}, expect: reused}
  - create-stream: {stream: late, frame: 0}
  - {launch: {frame: 256, stream: late}, expect: use-once}
  - {launch: {frame: 256, stream: c}, expect: use-once}
  - set-async-limit: 0
  - set-async-limit: {bytes: pool+1, may-fail: true}
  - {launch: {frame: 16, stream: b}, expect: use-once}
  - set-async-limit: pool
  - *a
  - set-async-limit: {bytes: 4294971392, may-fail: true}
  - {launch: {frame: 256, stream: a}, expect: reused}
  - *c
