about: Its record is the pattern for the long records that the judge is timed on.
steps:
  - repeat: 4
    steps:
      - {launch: {kernel: large, grid: 1, touch: edges}, expect: use-once}
