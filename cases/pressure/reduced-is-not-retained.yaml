about: Scratch that was to be retained, and fits only with fewer waves, is returned after its launch.
env: {HSA_ENABLE_SCRATCH_ALT: 0}
limits: {use-once: slots*32768}
steps:
  - create-stream: {stream: a, frame: 0}
  - create-stream: {stream: b, frame: 0}
  - fill-memory: {leave: slots*22000}
  # It takes the reserve, which with async reclaim may be too small for either launch.
  - {launch: {frame: largest-primary, grid: 2, stream: a}, expect: [primary, use-once]}
  - launch: {frame: largest-primary, grid: all-slots, block: 256, touch: edges, stream: b,
             results: device}
    expect: reduced
  - free: fill
  - {launch: {frame: largest-primary, grid: 2, stream: b}, expect: primary}
