about: A launch whose scratch does not fit runs with fewer waves, in a count that engines can share.
limits: {use-once: 64MiB}
steps:
  - {launch: {frame: 0}, expect: none}
  # Room for three and a half waves of 64 on each CU.
  - fill-memory: {leave: slots*229376}
  - {launch: {frame: 32KiB, grid: all-slots, touch: edges}, expect: reduced}
  - free: fill
  - {launch: {frame: 64, grid: cus}, expect: primary}
