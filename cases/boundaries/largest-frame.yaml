about: The largest frame that a wave may have works from its first word to its last.
steps:
  - {launch: {frame: largest-frame, grid: 2, touch: edges}, expect: use-once}
