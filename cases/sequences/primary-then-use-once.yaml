about: A medium kernel on every slot is retained, and a large one after it is use-once.
# Under the default limit the medium kernel is already use-once on the larger GPUs.
limits: {use-once: slots*49152}
steps:
  - {launch: {kernel: medium, grid: 10000, block: 1, touch: edges}, expect: primary}
  - {launch: {kernel: large, grid: 1100, block: 1, touch: edges}, expect: use-once}
