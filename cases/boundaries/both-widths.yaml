about: Each wave width has its own rounding, slots and largest frame, and the two share a binding.
tier: quick
limits: {use-once: slots*16384}
steps:
  - create-stream: {stream: a, frame: 0}
  - {launch: {frame: granule*3+4, grid: cus, wave: 64, stream: a}, expect: primary}
  - {launch: {frame: granule*4, grid: cus, wave: 32, stream: a}, expect: reused}
  - {launch: {frame: granule*4+4, grid: cus, wave: 32, stream: a}, expect: primary}
  - {launch: {frame: granule*5+4, grid: cus, wave: 64, stream: a}, expect: primary}
  - {launch: &once {frame: smallest-use-once, wave: 64, touch: edges, stream: a}, expect: use-once}
  - {launch: *once, grid: engines*3+1, block: 160, expect: use-once}
  - launch: {frame: largest-frame*15/32, grid: 2, wave: 64, touch: edges, stream: a}
    expect: use-once
