about: The launch that bare_launch makes, as a case.
steps:
  - {launch: {kernel: large, grid: 1, results: device}, expect: use-once}
