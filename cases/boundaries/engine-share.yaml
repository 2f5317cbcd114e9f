about: Every shader engine gets slots for whole groups, though the groups do not divide evenly.
reference: https://github.com/ROCm/ROCR-Runtime/commit/7bc6aac5
limits: {use-once: 0}
steps:
  - {launch: {frame: 64, grid: 1, block: 1024}, expect: use-once}
  - {launch: {frame: 64, grid: engines*2-1, block: 320}, expect: use-once}
  - {launch: {frame: 64, grid: engines, block: 320}, expect: use-once}
  - {launch: {frame: 64, grid: engines+1, block: 320}, expect: use-once}
  - {launch: {frame: 64, grid: cus-1, block: 192}, expect: use-once}
  - {launch: {frame: 64, grid: cus+1, block: 192}, expect: use-once}
