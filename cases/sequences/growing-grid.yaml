about: A larger grid needs no new request from retained scratch, and resizes every use-once one.
limits: {use-once: slots*49152}
steps:
  - {launch: {kernel: medium, grid: 1000, block: 1}, expect: primary}
  - {launch: {kernel: medium, grid: 1500, block: 1}, expect: reused}
  - {launch: {kernel: large, grid: 100, block: 1, touch: edges}, expect: use-once}
  - {launch: {kernel: large, grid: 150, block: 1, touch: edges}, expect: use-once}
