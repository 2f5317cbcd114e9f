about: Fills and copies move the right bytes between scratch launches, and shutdown is clean.
reference: https://github.com/ROCm/ROCR-Runtime/commit/24633c7a
poison-heap: true
steps:
  - {launch: {frame: 64, grid: cus}, expect: primary}
  - copy: 4099
  - copy: 1MiB
  - {launch: {frame: 64, grid: cus}, expect: reused}
