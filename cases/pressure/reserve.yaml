about: With device memory full, a small frame still gets scratch from the reserve.
reference: https://github.com/ROCm/ROCR-Runtime/commit/8ebf5f9c
steps:
  - {launch: {frame: 0}, expect: none}
  - fill-memory: {leave: 0}
  - {launch: {frame: 64, grid: cus}, expect: [primary, use-once]}
