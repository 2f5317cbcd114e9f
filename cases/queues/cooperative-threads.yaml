about: Threads that make the first cooperative launches of a process at once all get their scratch.
poison-heap: true
# Use-once, so that the cooperative queue holds nothing at exit.
steps:
  - launch: {frame: smallest-use-once, touch: edges}
  - spawn: 8
    steps:
      - launch: {frame: 0}
      - await: others
      - launch: {frame: smallest-use-once, touch: edges, cooperative: true, expect: use-once}
