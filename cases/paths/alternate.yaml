about: A grid that does not fill the device gets alternate scratch and leaves the main binding alone.
reference: https://github.com/ROCm/rocm-systems/commit/9a950ab78
needs: {alternate: true}
limits: {use-once: 1GiB}
sim: {firmware: 1000}
steps:
  - {launch: {frame: 64, grid: all-slots}, expect: primary}
  - {launch: {frame: 1024, grid: 32}, expect: alternate}
  - {launch: {frame: 1024, grid: 16}, expect: reused}
  - {launch: {frame: 64, grid: all-slots}, expect: reused}
  - {launch: {frame: 1024, grid: 64}, expect: alternate}
  - {launch: {frame: 1280, grid: all-slots, touch: edges}, expect: primary}
