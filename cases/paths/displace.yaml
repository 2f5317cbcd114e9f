about: A use-once launch displaces primary scratch, so the next small launch has to ask again.
tier: quick
steps:
  - {launch: {frame: 64, grid: 2}, expect: primary}
  - {launch: {kernel: small, grid: cus}, expect: reused}
  - {launch: {frame: smallest-use-once, grid: 100, touch: edges}, expect: use-once}
  - {launch: {frame: 64, grid: 2}, expect: primary}
  - {launch: {frame: smallest-use-once, grid: 2, touch: edges}, expect: use-once}
