about: A first request for which there is no room at all ends in an error, not in a hang.
reference: https://github.com/ROCm/ROCR-Runtime/commit/6c556002
limits: {use-once: 1MiB}
steps:
  - {launch: {frame: 0}, expect: none}
  - fill-memory: {leave: 4MiB}
  - {launch: {frame: 32KiB, grid: cus*2, touch: edges}, expect: refused}
