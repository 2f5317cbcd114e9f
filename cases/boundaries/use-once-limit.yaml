about: The largest frame under the limit is retained, and one word more is use-once.
matrix: {wave: [32, 64]}
steps:
  - {launch: {frame: largest-primary, grid: cus, wave: $wave, touch: edges}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: cus, wave: $wave, touch: edges}, expect: use-once}
  - {launch: {frame: largest-primary-4, grid: 1, wave: $wave, touch: edges}, expect: primary}
