about: Partial waves and 2-D and 3-D grids get a frame for every lane, retained or use-once.
steps:
  - {launch: {frame: 128, grid: 7, block: 1}, expect: primary}
  - {launch: {frame: 128, grid: 7, block: 33}, expect: reused}
  - {launch: {frame: 128, grid: [5, 3], block: [9, 7]}, expect: reused}
  - {launch: {frame: 128, grid: [3, 2, 4], block: [5, 5, 3]}, expect: reused}
  - {launch: {frame: 128, grid: 3, block: 1023}, expect: reused}
  - {launch: {frame: smallest-use-once, grid: 7, block: 65, touch: edges}, expect: use-once}
  - {launch: {frame: smallest-use-once, grid: [5, 3], block: [9, 7], touch: edges}, expect: use-once}
  - launch: {frame: smallest-use-once, grid: [3, 2, 4], block: [5, 5, 3], touch: edges}
    expect: use-once
