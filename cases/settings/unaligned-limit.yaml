about: A limit that is not a whole number of pages still lets two queues retain scratch.
env: {HSA_SCRATCH_SINGLE_LIMIT: 100000000}
steps:
  - {launch: {frame: 16, grid: 2, stream: a}, expect: primary}
  - {launch: {frame: 16, grid: 2, stream: b}, expect: primary}
