about: One retained allocation serves a 2-word array from one group to beyond the device's slots.
steps:
  - {launch: {kernel: small, grid: 1}, expect: primary}
  - {launch: {kernel: small, grid: cus, results: device}, expect: reused}
  - {launch: {kernel: small, grid: all-slots}, expect: reused}
  - {launch: {kernel: small, grid: all-slots*3/2+1, results: device}, expect: reused}
