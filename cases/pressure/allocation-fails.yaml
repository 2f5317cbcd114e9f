about: When the driver denies memory for scratch, the launch completes or reports an error.
sim: {inject: fail-alloc}
steps:
  - launch: {frame: smallest-use-once*2, grid: all-slots, touch: edges}
    expect: [use-once, reduced, refused]
